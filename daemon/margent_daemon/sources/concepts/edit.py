"""The verbs that add to the graph."""

from msgspec.structs import replace

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.concepts import evidence, graph, usage, view
from margent_daemon.sources.concepts.bodies import (
    CONCEPTS,
    LEARNT,
    LINKS,
    ConceptBody,
    LinkBody,
    concept_id,
    with_aliases,
)
from margent_daemon.sources.concepts.graph import Graph
from margent_daemon.store.records import State, id_for
from margent_daemon.text.layout import one_line
from margent_daemon.text.words import key_of, terms_of
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.operations import concepts as ops

_LONGEST_NAME = 100


def for_change(call: Call, session: str | None) -> Graph:
    """The graph as it is now that nobody else can write."""
    call.claim()
    call.write(call.instance)
    return graph.of(call, session)


def store(op: ops.ConceptsStore, call: Call) -> Reply[ops.Concepts]:
    text = call.redacted(op.text)
    if not text.strip():
        raise InputError("the turn is empty")
    here = for_change(call, op.session)
    source = evidence.TURN + id_for(here.context, text, call.now())
    turn = evidence.Passage(source, text, here.now, call.claim().id, context=here.context)
    concepts = here.by_ids(evidence.learn(call.write(call.instance), turn, call.stamp()))
    names = {concept.name for concept in concepts}
    links = [k for k in here.links(c.id for c in concepts) if {k.source, k.target} <= names]
    return view.listed(here, concepts, len(concepts), "That turn names no concept", links)


def add(op: ops.ConceptsAdd, call: Call) -> Reply[ops.Concept]:
    here = for_change(call, op.session)
    description = op.description and one_line(call.redacted(op.description))
    concept = view.required(here, _written(call, here, op.name, description))
    return Reply(concept, f"Kept {view.line(concept)}")


def confirm(op: ops.ConceptsConfirm, call: Call) -> Reply[ops.Concept]:
    here = for_change(call, op.session)
    usage.confirm(call, view.required(here, op.name).id)
    concept = view.required(here, op.name)
    return Reply(concept, f"Confirmed {view.line(concept)}")


def link(op: ops.ConceptsLink, call: Call) -> Reply[ops.ConceptLink]:
    type_ = "_".join(key_of(op.type.replace("-", " ")).split())
    if type_ not in ops.LINK_TYPES:
        raise InputError(f"there is no link type {op.type!r}. Use: {', '.join(ops.LINK_TYPES)}")
    here = for_change(call, op.session)
    if op.remove:
        return _unlink(call, here, op.source, type_, op.target)
    source, target = (view.required(here, _written(call, here, n)) for n in (op.source, op.target))
    if source.id == target.id:
        raise InputError(f"{source.name!r} cannot be linked to itself")
    db, body = call.write(call.instance), LinkBody(source.id, type_, target.id, call.caller.author)
    if not (earlier := LINKS.select(db, "id = ?", (body.id,))):
        LINKS.create(db, call.claim().id, body, call.stamp(), body.id)
    elif earlier[0].state != State.LIVE or earlier[0].body.origin == LEARNT:
        LINKS.revise(db, earlier[0], "stated", call.stamp(), body, State.LIVE)
    result = ops.ConceptLink(body.id, source.name, type_, target.name, body.origin)
    return Reply(result, f"Linked: {view.sentence(result)}.")


def merge(op: ops.ConceptsMerge, call: Call) -> Reply[ops.ConceptDetail]:
    here = for_change(call, op.session)
    source, target = view.required(here, op.source), view.required(here, op.target)
    if source.id == target.id:
        raise InputError(f"both name the concept {target.name!r}")
    db, stamp = call.write(call.instance), call.stamp()
    for record in with_aliases(db, source.id):
        CONCEPTS.revise(db, record, "merged", stamp, replace(record.body, merged_into=target.id))
    [kept] = CONCEPTS.select(db, "id = ?", (target.id,))
    descriptions = dict.fromkeys(filter(None, [target.description, source.description]))
    body = replace(
        kept.body,
        origin=_foremost(source.origin, target.origin),
        description="; ".join(descriptions) or None,
        confirmations=source.confirmations + target.confirmations,
    )
    CONCEPTS.revise(db, kept, "merged", stamp, body)
    db.execute(
        "UPDATE concept_uses SET salience = ?, at = ?, uses = uses + ? WHERE concept = ?",
        (max(source.salience, target.salience), here.now, source.uses, target.id),
    )
    shown = view.detailed(here, view.required(here, target.id))
    return Reply(shown.result, f"Merged {source.name} into {shown.text}")


def _unlink(
    call: Call, here: Graph, source: str, type_: str, target: str
) -> Reply[ops.ConceptLink]:
    start, end = view.required(here, source), view.required(here, target)
    wanted, db, removed = (start.name, type_, end.name), call.write(call.instance), None
    # After a merge, several stored links may read as this one.
    while found := [k for k in here.links([start.id]) if (k.source, k.type, k.target) == wanted]:
        removed = found[0]
        [record] = LINKS.select(db, "id = ?", (removed.id,))
        LINKS.revise(db, record, "removed", call.stamp(), state=State.FORGOTTEN)
    if not removed:
        raise NotFoundError(f"there is no {type_} link from {start.name!r} to {end.name!r}")
    return Reply(removed, f"Removed the link: {view.sentence(removed)}.")


def _written(call: Call, here: Graph, typed: str, description: str | None = None) -> str:
    """The id of the concept, which from now on counts as written by hand."""
    name = one_line(call.redacted(typed))
    if not terms_of(name) or len(name) > _LONGEST_NAME:
        raise InputError(f"a concept's name needs a word, and {_LONGEST_NAME} characters at most")
    db, known = call.write(call.instance), here.find(name)
    id_ = known.id if known else concept_id(here.context, name)
    if not (earlier := CONCEPTS.select(db, "id = ?", (id_,))):
        body = ConceptBody(name, here.context, call.caller.author, description)
        return CONCEPTS.create(db, call.claim().id, body, call.stamp(), id_).id
    old = earlier[0].body
    origin = _foremost(old.origin, call.caller.author)
    body = replace(old, origin=origin, description=description or old.description, merged_into=None)
    if body != old or not known:
        CONCEPTS.revise(db, earlier[0], "written", call.stamp(), body, State.LIVE)
    usage.note_use(db, [id_], here.now)
    return id_


def _foremost(*origins: str) -> str:
    return next((origin for origin in ("person", "agent") if origin in origins), LEARNT)
