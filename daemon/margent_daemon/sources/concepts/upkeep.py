"""The verbs that take from the graph, and those for named contexts."""

import json
import re

from margent_daemon.runtime import plans
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.concepts import erasure, graph, strength, view
from margent_daemon.sources.concepts.bodies import CONCEPTS, DEFAULT_CONTEXT, LEARNT, with_aliases
from margent_daemon.sources.concepts.edit import for_change
from margent_daemon.store.database import AMONG
from margent_daemon.store.records import State
from margent_daemon.text.layout import columns, counted, plan
from margent_daemon.text.words import key_of
from margent_protocol.errors import InputError
from margent_protocol.operations import concepts as ops

_NAMED = 20
_CONTEXT_NAME = re.compile(r"\w[\w ./-]{0,63}")


def prune(op: ops.ConceptsPrune, call: Call) -> Reply[ops.ConceptsRemoved]:
    here = for_change(call, op.session) if op.yes else graph.of(call, op.session)
    faint = {c.id: c.name for c in here.everything() if c.salience < strength.FADED}
    doomed = erasure.prunable(here.db, [*faint]) if here.db else set()
    plans.settle(call, call.instance, doomed)
    if op.yes:
        db, ids = call.write(call.instance), sorted(doomed)
        erasure.purge(db, ids, call.stamp())
        db.execute(f"DELETE FROM concept_evidence WHERE subject {AMONG}", (json.dumps(ids),))
    kept = len(faint) - len(doomed)
    note = f" Kept though faded, as written or confirmed by hand: {kept:,}." if kept else ""
    return _removed([faint[id_] for id_ in doomed], op.yes, note)


def remove(op: ops.ConceptsRemove, call: Call) -> Reply[ops.ConceptsRemoved]:
    here = for_change(call, op.session) if op.yes else graph.of(call, op.session)
    concept = view.required(here, op.name)
    names = [concept.name, *here.aliases(concept.id)]
    plans.settle(call, call.instance, concept.id, set(names))
    if op.yes:
        db = call.write(call.instance)
        for record in with_aliases(db, concept.id):
            CONCEPTS.revise(db, record, "removed", call.stamp(), state=State.FORGOTTEN)
    return _removed(names, op.yes)


def reset(op: ops.ConceptsReset, call: Call) -> Reply[ops.ConceptsRemoved]:
    here = graph.of(call, op.session)
    concepts = here.everything()
    names = [concept.name for concept in concepts]
    by_hand = {each.id for each in concepts if each.origin != LEARNT or each.confirmations}
    plans.settle(call, call.instance, here.context, by_hand)
    if not (op.yes and here.db):
        return _removed(names, op.yes)
    call.commit()
    db = call.write(call.instance)
    records = CONCEPTS.select(db, "type = 'concept'")
    erasure.purge(db, [r.id for r in records if r.body.context == here.context], call.stamp())
    db.execute("DELETE FROM concept_evidence WHERE context = ?", (here.context,))
    return _removed(names, True)


def contexts(op: ops.ConceptsContexts, call: Call) -> Reply[ops.NamedContexts]:
    result = _contexts(graph.of(call, op.session))
    rows = [
        ("*" if each.name == result.current else " ", each.name, counted(each.concepts, "concept"))
        for each in result.contexts
    ]
    return Reply(result, columns(rows))


def switch(op: ops.ConceptsSwitch, call: Call) -> Reply[ops.NamedContexts]:
    if not _CONTEXT_NAME.fullmatch(name := key_of(call.redacted(op.name))):
        raise InputError("a context's name is up to 64 letters, digits, spaces and . / - _")
    call.claim()
    session = graph.session_of(call, op.session)
    query = "INSERT OR REPLACE INTO concept_sessions VALUES (?, ?)"
    call.write(call.instance).execute(query, (session, name))
    who = f"Session {session} now uses" if session else "Commands outside a session now use"
    return Reply(_contexts(graph.of(call, op.session)), f"{who} the context {name}.")


def _contexts(here: graph.Graph) -> ops.NamedContexts:
    query = (
        "SELECT context, 0 FROM concept_sessions UNION ALL"
        " SELECT context, count(*) FROM concepts WHERE merged_into IS NULL GROUP BY context"
    )
    sizes = {DEFAULT_CONTEXT: 0} | dict(here.db.execute(query) if here.db else ())
    return ops.NamedContexts(here.context, [ops.NamedContext(*each) for each in sizes.items()])


def _removed(names: list[str], done: bool, note: str = "") -> Reply[ops.ConceptsRemoved]:
    result = ops.ConceptsRemoved(done, len(names), sorted(names))
    some = ", ".join(result.names[:_NAMED]) + (", ..." if len(names) > _NAMED else "")
    what = f"{counted(len(names), 'concept')} ({some})"
    text = f"Deleted {what}." if done else plan(f"delete {what}")
    return Reply(result, (text if names else "There is nothing to delete.") + note)
