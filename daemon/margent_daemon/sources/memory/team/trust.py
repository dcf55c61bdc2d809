"""`trust` and `shared`, and muting a memory that is the team's."""

from collections.abc import Iterable, Mapping

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.memory import edit, ids, permissions, secrets, view
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.sources.memory.team import folder, marks, mirror, notices
from margent_daemon.sources.memory.team.folder import File
from margent_daemon.sources.memory.team.marks import EVERYTHING, Mark
from margent_daemon.store.stores import is_mirror
from margent_daemon.text.layout import columns, counted, one_line
from margent_protocol.errors import InputError
from margent_protocol.operations import hooks
from margent_protocol.operations import team as ops
from margent_protocol.operations.memory import Memory
from margent_protocol.operations.rules import Remark


def trust(op: ops.Trust, call: Call) -> Reply[ops.SharedFiles]:
    root = call.checkout.root
    if why := folder.why_none(call, root):
        raise InputError(f"{why}; run this in the repository to trust")
    if op.undo and op.dry_run:
        raise InputError("give --undo or --dry-run, not both")
    if op.undo:
        permissions.refuse_agent(call, "end the team's rules", "trust", "--undo")
        marks.remove(call, Mark.TRUSTED)
        marks.add(call, Mark.TOLD, notices.WAITING)
        return Reply(_result(False, [], {}), f"The memories in {root}/{folder.NAME} are not used.")
    listing = folder.listing(root)
    read = [folder.read(call.checkout, name) for name in sorted(listing.stamps)]
    files = [
        file._replace(body=secrets.readable(call, MEMORIES.redacted(file.body)))
        for file in read
        if file.body
    ]
    skipped = {file.name: file.problem for file in read if file.problem}
    skipped |= {folder.NAME: listing.refusal} if listing.refusal else {}
    amount = f"{counted(len(files), 'memory', 'memories')} in {root}/{folder.NAME}"
    if op.dry_run:
        outcome = f"`margent trust` would let agents use {amount}."
    else:
        call.claim()
        marks.add(call, Mark.TRUSTED, EVERYTHING)
        outcome = f"Trusted {amount}, and what later commits bring. `margent trust --undo` ends it."
    is_trusted = EVERYTHING in marks.subjects(call, call.checkout, Mark.TRUSTED)
    lines = [*map(_in_full, files), *notices.skipped_lines(skipped), outcome]
    return Reply(_result(is_trusted, files, skipped), "\n".join(lines))


def shared(_: ops.Shared, call: Call) -> Reply[ops.SharedFiles]:
    state = mirror.state_of(call, call.checkout)
    is_trusted = EVERYTHING in marks.subjects(call, call.checkout, Mark.TRUSTED)
    result = _result(is_trusted, sorted(state.used.values()), state.skipped, state.waiting)
    table = columns([(f.id, f.kind, f.file, one_line(f.term)) for f in result.files])
    text = "\n".join(filter(None, [table, *notices.remarks(state)]))
    return Reply(
        result,
        text or "Nothing is shared here. `margent share ID` shares a memory.",
        int(bool(state.skipped)),
    )


def mute(op: hooks.Mute | hooks.Unmute, call: Call) -> Reply[Memory]:
    """Mutes or unmutes a memory. For a team's, that is for this user only."""
    found = ids.by_id(call, op.id)
    if not is_mirror(found.instance):
        return edit.mute(op, call)
    muted = isinstance(op, hooks.Mute)
    permissions.protect(call, found.record.body, "mute" if muted else "unmute", found.record.id)
    (marks.add if muted else marks.remove)(call, Mark.MUTED, found.record.id)
    memory = view.shown(call, found)
    memory.muted = muted
    return Reply(memory, f"{'Muted' if muted else 'Unmuted'} {view.named(memory)}, for you only.")


def _in_full(file: File) -> str:
    """Shows a file uncut, since the end of a long text could say anything."""
    body = file.body
    assert body
    details = {
        "source": body.source,
        "paths": ", ".join(body.paths),
        "commands": ", ".join(body.commands),
        "holds": "the first uninformed edit or command" if body.hold else None,
        "forbids": body.forbid,
    }
    lines = [f"{file.name}: [{body.kind}] {one_line(body.term)}", *body.value.split("\n")]
    lines += [f"({name}: {one_line(text)})" for name, text in details.items() if text]
    return "\n    ".join(lines)


def _result(
    is_trusted: bool, files: Iterable[File], skipped: Mapping[str, str], waiting: int = 0
) -> ops.SharedFiles:
    listed = [ops.SharedFile(f.id, f.name, f.body.kind, f.body.term) for f in files if f.body]
    return ops.SharedFiles(is_trusted, listed, [Remark(*row) for row in skipped.items()], waiting)
