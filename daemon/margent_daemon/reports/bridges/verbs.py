"""`bridges`, `bridges add` and `bridges remove`."""

from margent_daemon.reports.bridges import records, strength
from margent_daemon.reports.bridges.records import BRIDGES, BridgeBody, Worn
from margent_daemon.runtime import lookup
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.concepts import graph
from margent_daemon.sources.docs import nodes, search
from margent_daemon.store.records import State
from margent_daemon.text.clock import timestamp
from margent_daemon.text.layout import counted, gist, listing, one_line
from margent_protocol.errors import InputError
from margent_protocol.operations import pulse as ops
from margent_protocol.operations.docs import Passage

_TEXT_CHARS = 600
_NONE = "No bridges. They form as `margent pulse` is used, or with `margent bridges add`."


def shown(call: Call, bridge: Worn) -> ops.Bridge | None:
    """Returns a bridge as a result, or None while either of its ends is missing."""
    body = bridge.record.body
    concept, passage = graph.of(call).find(body.concept), search.node(call, body.node)
    if concept is None or passage is None:
        return None
    return ops.Bridge(
        id=bridge.record.id,
        concept=concept.name,
        concept_id=body.concept,
        node=passage.node,
        file=passage.file,
        line=passage.line,
        trail=passage.trail,
        text=gist(passage.text, _TEXT_CHARS),
        rationale=body.rationale,
        strength=round(bridge.strength, 3),
        uses=bridge.uses,
        last_used=timestamp(bridge.at),
    )


def place_of(end: Passage | ops.Bridge) -> str:
    return f"{end.file}:{end.line}" if end.file else "added"


def list_(op: ops.Bridges, call: Call) -> Reply[ops.BridgeList]:
    found = [bridge for each in records.every(call) if (bridge := shown(call, each))]
    page = found[: op.limit]
    return Reply(ops.BridgeList(len(found), page), listing([*map(line, page)], len(found), _NONE))


def add(op: ops.BridgesAdd, call: Call) -> Reply[ops.Bridge]:
    if not (rationale := one_line(call.redacted(op.rationale))):
        raise InputError("the rationale is empty; say why the two belong together")
    call.claim()
    db, now = call.write(call.instance), call.core.clock()
    concept, (_, node) = records.concept_named(call, op.concept), nodes.named(call, op.node)
    body = BridgeBody(concept.id, node.id, rationale)
    if (record := records.find(db, body)) is None:
        record = records.create(call, body)
    elif (record.body, record.state) != (body, State.LIVE):
        record = BRIDGES.revise(db, record, "edited", call.stamp(), body, State.LIVE)
    bridge = records.worn(db, record, now)
    bridge = bridge._replace(
        strength=max(bridge.strength, strength.at_first(is_by_hand=True)), at=now
    )
    records.keep(db, bridge)
    made = shown(call, bridge)
    assert made
    return Reply(made, line(made))


def remove(op: ops.BridgesRemove, call: Call) -> Reply[ops.Unbridged]:
    db, found = lookup.for_change(call, BRIDGES, op.id)
    if found.record.state == State.LIVE:
        BRIDGES.revise(db, found.record, "removed", call.stamp(), state=State.FORGOTTEN)
    return Reply(ops.Unbridged(found.record.id), f"Removed the bridge {found.record.id}.")


def line(bridge: ops.Bridge) -> str:
    section = " ".join([place_of(bridge), *bridge.trail[-1:]])
    wear = f"strength {bridge.strength:.2f}, {counted(bridge.uses, 'use')}"
    why = bridge.rationale or "they kept appearing together"
    return f"{bridge.id}  " + one_line(f"{bridge.concept} <-> {section} [{wear}] {why}")
