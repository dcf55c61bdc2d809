"""`share` and `unshare`: between a record of the user's and a file of the repository's.

The record stays behind, set aside and with its history, so no branch can take the only copy.
"""

import itertools
import os
import re
import unicodedata
from pathlib import Path

from msgspec.structs import replace

from margent_daemon.projects import git
from margent_daemon.projects.permissions import make_folders, open_like
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.memory import ids, permissions, scope, view
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.sources.memory.team import file_format, folder, marks, mirror, privacy
from margent_daemon.sources.memory.team.marks import Mark
from margent_daemon.store.records import State
from margent_daemon.store.stores import GLOBAL
from margent_protocol.errors import InputError
from margent_protocol.operations import team as ops

_LONGEST_STEM = 50


def share(op: ops.Share, call: Call) -> Reply[ops.SharedFile]:
    _refuse_place(call)
    found = ids.by_id(call, op.id)
    state, named = mirror.state_of(call, call.checkout), view.named(view.shown(call, found))
    if file := state.used.get(found.record.id):
        return Reply(_result(file.id, file.name, found.record.body), f"Already in {file.name}.")
    project = call.claim().id
    db = call.write(found.instance)
    record = MEMORIES.select(db, "id = ?", (found.record.id,))[0]
    if record.state != State.LIVE and not record.body.shared:
        raise InputError(f"it is forgotten; `margent unforget {record.id}` brings it back")
    if record.project not in (None, project):
        raise InputError(f"it belongs to {call.project_name(record.project)}; share it from there")
    if record.body.shared and os.path.lexists(f"{call.checkout.root}/{record.body.shared}"):
        raise InputError(f"it is in {record.body.shared} already; `margent shared` says its state")
    if why := privacy.objection(call, record.body):
        raise InputError(f"{named} is not shared: {why}")
    permissions.protect(call, record.body, "share", record.id)
    if not op.anyway and (why := privacy.doubt(call, record.body)):
        raise InputError(f"{named} is not shared: {why}. Edit it first, or add --anyway.")
    name = _former_name(call, record.body) or _free_name(call, record.body.term)
    text = _checked_text(record.id, record.body, project)
    if found.instance != GLOBAL and record.state == State.LIVE:
        body = replace(record.body, shared=name)
        permissions.revise(call, db, record, "shared", body, State.FORGOTTEN)
    marks.add(call, Mark.TRUSTED, record.id)
    if record.body.muted:
        marks.add(call, Mark.MUTED, record.id)
    _write(Path(call.checkout.root), name, text)
    if written := folder.read(call.checkout, name).body:
        marks.add(call, Mark.WROTE, folder.digest(MEMORIES.redacted(written)))
    lines = [f"Wrote {named} to {name}. Commit it; teammates then run `margent trust` once."]
    if found.instance == GLOBAL:
        lines.append("Your own copy stays, for your other projects.")
    else:
        lines.append(
            "The file is now the memory: edit it there. It applies on branches that have it."
        )
    if call.checkout.common and git.run(call.checkout.root, "check-ignore", name):
        lines.append(f"Git ignores {name}, so take {folder.NAME} out of your ignore list.")
    return Reply(_result(record.id, name, record.body), "\n".join(lines))


def unshare(op: ops.Unshare, call: Call) -> Reply[ops.SharedFile]:
    found = ids.by_id(call, op.id)
    id_, file = found.record.id, mirror.state_of(call, call.checkout).used.get(found.record.id)
    if not (name := file.name if file else found.record.body.shared):
        raise InputError(f"{view.named(view.shown(call, found))} is not shared")
    path = Path(call.checkout.root, name)
    if not file and os.path.lexists(path):
        raise InputError(f"{name} is not in use; `margent shared` says why")
    permissions.protect(call, found.record.body, "unshare", id_)
    body = replace(found.record.body, shared=None)
    _keep(call, id_, body)
    marks.remove(call, Mark.TRUSTED, id_)
    if file:
        call.after_commit(path.unlink)
    deleted = f"Deleted {name}; commit that. " if file else ""
    return Reply(_result(id_, name, body), f"{deleted}The memory {id_} is yours alone now.")


def _write(root: Path, name: str, text: str) -> None:
    path = root / name
    try:
        make_folders(path.parent)
        with path.open("x", encoding="utf-8", newline="\n") as opened:
            opened.write(text)
    except OSError as error:
        raise InputError(f"{name} cannot be written: {error.strerror}") from None
    open_like(root, path)


def _keep(call: Call, id_: str, body: MemoryBody) -> None:
    """As the file last had it."""
    held = [name for name, db in call.stores() if MEMORIES.select(db, "id = ?", (id_,))]
    project = call.claim().id
    db = call.write(held[0] if held else call.instance)
    old = next(iter(MEMORIES.select(db, "id = ?", (id_,))), None)
    for twin in scope.twins(db, old.project if old else project, body):
        if twin.id != id_:
            raise InputError(f"your {body.kind} {twin.id} has that term; forget or rename it first")
    if old is None:
        MEMORIES.create(db, project, replace(body, origin=call.caller.author), call.stamp(), id_)
    elif (old.state, old.body) != (State.LIVE, body):
        body = replace(body, origin=old.body.origin)
        permissions.revise(call, db, old, "unshared", body, State.LIVE)


def _refuse_place(call: Call) -> None:
    if call.instance == GLOBAL:
        raise InputError("a memory is shared with one project; leave out --instance global")
    if why := folder.why_none(call, call.checkout.root):
        raise InputError(f"{why}; run this in the project to share it with")
    listing = folder.listing(call.checkout.root)
    if listing.refusal or len(listing.stamps) >= folder.MOST_FILES:
        raise InputError(f"{folder.NAME} takes no file: {listing.refusal or 'it is full'}")


def _checked_text(id_: str, body: MemoryBody, project: str) -> str:
    text = file_format.written(id_, body)
    try:
        if len(text.encode()) > folder.LARGEST_BYTES:
            raise InputError(f"it is over the limit of {folder.LARGEST_BYTES:,} bytes")
        file_format.parsed(text, "", project)
    except InputError as problem:
        raise InputError(f"its file would be skipped: {problem}") from None
    return text


def _former_name(call: Call, body: MemoryBody) -> str | None:
    """Returns the file that a memory was once shared as, if that lies in the folder."""
    name, root = body.shared or "", call.checkout.root
    is_plain = name.isprintable() and call.checkout.relative(call.path(f"{root}/{name}")) == name
    is_ours = name.startswith(f"{folder.NAME}/") and folder.is_memory(os.path.basename(name))
    return name if is_plain and is_ours else None


def _free_name(call: Call, term: str) -> str:
    words = re.findall(r"\w+", unicodedata.normalize("NFC", term).lower())
    stem = "-".join(words)[:_LONGEST_STEM].rstrip("-") or "memory"
    names = itertools.chain([f"{stem}.md"], (f"{stem}-{n}.md" for n in itertools.count(2)))
    root = f"{call.checkout.root}/{folder.NAME}"
    free = next(n for n in names if folder.is_memory(n) and not os.path.lexists(f"{root}/{n}"))
    return f"{folder.NAME}/{free}"


def _result(id_: str, name: str, body: MemoryBody) -> ops.SharedFile:
    return ops.SharedFile(id_, name, body.kind, body.term)
