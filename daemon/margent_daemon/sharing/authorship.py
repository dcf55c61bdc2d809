"""Whether a file that the user shared still says what they wrote. If not, it needs `trust`.

Anybody can put a name on a commit, so this goes by the reflog, which no pull can write to.
"""

import hashlib

import msgspec

from margent_daemon.memory.body import MemoryBody
from margent_daemon.places import git
from margent_daemon.places.registry import Checkout


def digest(body: MemoryBody | None) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(body)).hexdigest()


def was_written_here(checkout: Checkout, name: str) -> bool:
    """It is an edit that is not committed yet, or that was committed in this repository."""
    if not checkout.common:
        return True

    def ask(*words: str) -> str:
        return (git.run(checkout.root, "--literal-pathspecs", *words) or "").strip()

    if not (blob := ask("hash-object", "--", name)):
        return False
    last = ask("ls-tree", "HEAD", "--", name)
    if last and blob not in last and not ask("rev-parse", "--verify", "--quiet", "MERGE_HEAD"):
        return True
    return git.was_committed_here(checkout.root, name, blob)
