"""Nodes that have no file. They cannot be rebuilt, so each is a record with a history."""

from collections.abc import Sequence

import msgspec

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.runtime.lookup import for_change
from margent_daemon.sources.docs import nodes, writer
from margent_daemon.sources.docs.model import Chunk, Section
from margent_daemon.sources.docs.nodes import Node
from margent_daemon.store.database import Db
from margent_daemon.store.records import Record, RecordType, State
from margent_daemon.text.layout import counted, one_line
from margent_protocol.errors import InputError
from margent_protocol.operations import docs as ops

_NOTES = "Notes"  # the title of what is added to a file's section


class NodeBody(msgspec.Struct, frozen=True, omit_defaults=True):
    title: str
    chunks: tuple[str, ...] = ()
    parent: str | None = None
    within: tuple[str, ...] = ()  # its parent's trail, which it keeps if the parent goes
    tags: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()


def _index(db: Db, record: Record[NodeBody]) -> None:
    body = record.body
    chunks = [Chunk(1, text) for text in body.chunks or [body.title]]
    writer.add_node(
        db,
        writer.Position(record.id, record.project, None, body.parent),
        Section((*body.within, body.title), 1, chunks),
        writer.Given(body.tags, body.triggers),
    )


def _unindex(db: Db, record: Record[NodeBody]) -> None:
    for node in nodes.select(db, "d.id = ?", record.id):
        writer.remove_node(db, node.n)


NODES = RecordType("node", NodeBody, _index, _unindex)


def add_node(op: ops.DocsAddNode, call: Call) -> Reply[ops.Added]:
    if not (title := one_line(call.redacted(op.title))):
        raise InputError("the title is empty")
    chunks, tags, triggers = (_clean(call, texts) for texts in ([op.text], op.tags, op.triggers))
    parent = None if op.parent is None else nodes.named(call, op.parent)[1]
    return _create(call, NodeBody(title, chunks, tags=tags, triggers=triggers), parent)


def add_chunks(op: ops.DocsAddChunks, call: Call) -> Reply[ops.Added]:
    if not (chunks := _clean(call, op.chunks)):
        raise InputError("there is no text to add")
    source, node = nodes.named(call, op.node)
    if node.file:
        below = nodes.select(source.db, "d.file IS NULL AND d.parent = ?", node.id)
        if not (notes := [child for child in below if child.title == _NOTES]):
            return _create(call, NodeBody(_NOTES, chunks), node)
        node = notes[0]
    db, found = for_change(call, NODES, node.id)
    record = found.record
    if new := [chunk for chunk in chunks if chunk not in record.body.chunks]:
        body = msgspec.structs.replace(record.body, chunks=(*record.body.chunks, *new))
        record = NODES.revise(db, record, "extended", call.stamp(), body)
    return _reply(record, f"Added {counted(len(new), 'chunk')} to")


def remove_node(op: ops.DocsRemoveNode, call: Call) -> Reply[ops.Added]:
    if (node := nodes.named(call, op.node)[1]).file:
        raise InputError(f"that node comes from {node.file}; change the file instead")
    db, found = for_change(call, NODES, node.id)
    record = NODES.revise(db, found.record, "forgotten", call.stamp(), state=State.FORGOTTEN)
    return _reply(record, "Removed", f"\n`margent docs restore-node {record.id}` brings it back.")


def restore_node(op: ops.DocsRestoreNode, call: Call) -> Reply[ops.Added]:
    db, found = for_change(call, NODES, op.id)
    if found.record.state == State.LIVE:
        return _reply(found.record, "Nothing had removed")
    record = NODES.revise(db, found.record, "restored", call.stamp(), state=State.LIVE)
    return _reply(record, "Restored")


def _create(call: Call, body: NodeBody, parent: Node | None) -> Reply[ops.Added]:
    project = call.claim().id
    if parent:
        body = msgspec.structs.replace(body, parent=parent.id, within=tuple(parent.trail))
        project = parent.project or project
    return _reply(NODES.create(call.write(call.instance), project, body, call.stamp()), "Added")


def _clean(call: Call, texts: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(call.redacted(text.strip()) for text in texts if text.strip()))


def _reply(record: Record[NodeBody], deed: str, advice: str = "") -> Reply[ops.Added]:
    added = ops.Added(record.id, record.body.title, len(record.body.chunks))
    return Reply(added, f"{deed} node {added.id}: {added.title}{advice}")
