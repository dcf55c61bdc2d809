"""What this user has decided about one repository's shared memories, on this machine.

A project is recognised by its remote and its root commit, which any repository can claim. So these
belong to the git directory itself, and with that to its worktrees.
"""

import enum
import os
from pathlib import Path

from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_daemon.store.stores import REGISTRY

EVERYTHING = "*"


class Mark(enum.StrEnum):
    TRUSTED = "trusted"  # everything, or the id of a memory that the user shared here
    WROTE = "wrote"  # the digest of what `share` put in a file
    MUTED = "muted"  # an id
    TOLD = "told"  # a notice's key


def subjects(call: Call, checkout: Checkout, mark: Mark) -> frozenset[str]:
    query = "SELECT subject FROM sharing_marks WHERE repository = ? AND mark = ?"
    return frozenset(one for (one,) in call.registry().execute(query, (_key(checkout), mark)))


def add(call: Call, mark: Mark, subject: str) -> None:
    call.write(REGISTRY).execute(
        "INSERT OR IGNORE INTO sharing_marks VALUES (?, ?, ?)", (_key(call.checkout), mark, subject)
    )


def remove(call: Call, mark: Mark, subject: str | None = None) -> None:
    call.write(REGISTRY).execute(
        "DELETE FROM sharing_marks WHERE repository = ? AND mark = ? AND coalesce(subject = ?, 1)",
        (_key(call.checkout), mark, subject),
    )


def _key(checkout: Checkout) -> str:
    is_own = checkout.common and _owns_its_git_directory(checkout.root, checkout.common)
    return f"{checkout.birthmark or ''} {checkout.common if is_own else checkout.root}"


def _owns_its_git_directory(root: str, common: str) -> bool:
    """Whether a `.git` leads to its own directory. An unpacked archive's may not."""
    link = Path(root, ".git")
    if common == str(link):
        return True
    try:
        own = Path(root, os.fsdecode(link.read_bytes()).removeprefix("gitdir:").strip()).resolve()
        back = Path(own, os.fsdecode((own / "gitdir").read_bytes()).strip()).resolve()
    except OSError:
        return False
    return own.parent == Path(common, "worktrees") and back == link
