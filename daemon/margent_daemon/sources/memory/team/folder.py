"""The files in a checkout's `.margent` folder. No link is followed."""

import hashlib
import os
import stat
from typing import NamedTuple

import msgspec

from margent_daemon.indexing.watch import stamp_of
from margent_daemon.projects import git
from margent_daemon.projects.registry import Checkout, is_within
from margent_daemon.projects.resolver import holds_unrelated_folders
from margent_daemon.runtime.call import Call
from margent_daemon.sources.memory.anchors import freshness
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.team import file_format
from margent_daemon.store.records import id_for
from margent_protocol.errors import InputError

NAME = ".margent"
MOST_FILES = 1_000
LARGEST_BYTES = 100_000

_MOST_ENTRIES = 5 * MOST_FILES  # of any kind


class Listing(NamedTuple):
    stamps: dict[str, str]  # by the file's name from the checkout's root
    folders: list[str]
    refusal: str | None = None  # why the whole folder is skipped


class File(NamedTuple):
    """A team file as it was read: with a body, or else with a problem."""

    name: str
    stamp: str
    id: str
    body: MemoryBody | None
    problem: str | None = None


def why_none(call: Call, root: str) -> str | None:
    """Why this checkout can have no shared folder."""
    if holds_unrelated_folders(root, call.home):
        return f"{root} is no project"
    path, data = f"{root}/{NAME}", str(call.core.data)
    if is_within(path, data) or is_within(data, path):
        return f"{path} is Margent's data folder"
    return None


def is_in(call: Call, root: str) -> bool:
    return os.path.lexists(f"{root}/{NAME}") and not why_none(call, root)


def listing(root: str) -> Listing:
    if os.path.islink(f"{root}/{NAME}"):
        return Listing({}, [], "it is a symlink, and those are not followed")
    found, waiting, seen = Listing({}, []), [NAME], 0
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(f"{root}/{folder}") as entries:
                found.folders.append(folder)
                for entry in entries:
                    seen += 1
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(f"{folder}/{entry.name}")
                    elif is_memory(entry.name):
                        found.stamps[f"{folder}/{entry.name}"] = stamp_of(entry.path)
                    if len(found.stamps) > MOST_FILES or seen > _MOST_ENTRIES:
                        return Listing({}, [], f"it is over the limit of {MOST_FILES:,} files")
        except FileNotFoundError:
            continue
        except OSError as error:
            return Listing({}, [], f"it cannot be read ({error.strerror})")
    return found


def is_memory(name: str) -> bool:
    return name.lower().endswith(".md") and not name.startswith(".") and name.lower() != "readme.md"


def read(checkout: Checkout, name: str, stamp: str = "") -> File:
    shown = os.fsencode(name).decode(errors="replace")
    try:
        if not name.isprintable():
            raise InputError("its name is not printable UTF-8")
        text, stem = _text(f"{checkout.root}/{name}"), os.path.basename(name)[: -len(".md")]
        id_, body = file_format.parsed(text, stem, checkout.project.id)
    except InputError as problem:
        return File(shown, stamp, "", None, str(problem))
    return File(name, stamp, id_ or id_by_name(name), body)


def id_by_name(name: str) -> str:
    return id_for("shared", name)


def _text(path: str) -> str:
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            raise InputError("it is a symlink, and those are not followed")
        if status.st_size > LARGEST_BYTES:
            raise InputError(f"it is over the limit of {LARGEST_BYTES:,} bytes")
        return freshness.read(path)
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror})") from None
    except freshness.Unreadable as why:
        raise InputError(f"it {why}") from None


def digest(body: MemoryBody | None) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(body)).hexdigest()


def was_written_here(checkout: Checkout, name: str) -> bool:
    """Whether a file's content is uncommitted, or was committed in this repository."""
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
