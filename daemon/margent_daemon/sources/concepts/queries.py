"""The verbs that read the graph."""

import dataclasses
from collections import Counter
from pathlib import Path

import msgspec

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.concepts import extraction, graph, strength, usage, view
from margent_daemon.sources.concepts.bodies import DEFAULT_CONTEXT, LEARNT, concept_id
from margent_daemon.text.layout import counted, listing
from margent_protocol.errors import InputError
from margent_protocol.files import replace_file
from margent_protocol.operations import concepts as ops

_TOP = 10
_MOST_LINKS = 50


def context(op: ops.ConceptsContext, call: Call) -> Reply[ops.Concepts]:
    here = graph.of(call, op.session)
    concepts = here.about(op.text, op.limit)
    ids = [concept.id for concept in concepts]
    links = here.links(ids)[:_MOST_LINKS]

    def note_use(own: Call) -> None:
        usage.note_use(own.write(own.instance, durable=False), ids, here.now)

    if ids:
        call.bookkeeping(note_use)
    reply = view.listed(here, concepts, op.limit, "No concept bears on that", links)
    return dataclasses.replace(reply, status=int(not ids))


def extract(op: ops.ConceptsExtract, call: Call) -> Reply[ops.Extraction]:
    found = extraction.extract(call.redacted(op.text))
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for name, times in found.names.most_common():
        counts[spellings.setdefault(concept_id(DEFAULT_CONTEXT, name), name)] += times
    concepts = [ops.Extracted(*each) for each in counts.most_common(op.limit)]
    links = [ops.ExtractedLink(*link) for link in found.links]
    lines = [each.name + (f" ({each.count} times)" if each.count > 1 else "") for each in concepts]
    text = listing(lines, len(counts), "That text names no concept.")
    return Reply(ops.Extraction(concepts, links), "\n".join([text, *view.link_lines(links)]))


def show(op: ops.ConceptsShow, call: Call) -> Reply[ops.ConceptDetail]:
    here = graph.of(call, op.session)
    return view.detailed(here, view.required(here, op.name))


def list_(op: ops.ConceptsList, call: Call) -> Reply[ops.Concepts]:
    here = graph.of(call, op.session)
    return view.listed(here, here.everything(), op.limit, "No concepts yet")


def faded(op: ops.ConceptsFaded, call: Call) -> Reply[ops.Concepts]:
    here = graph.of(call, op.session)
    faint = [c for c in reversed(here.everything()) if c.salience < strength.FADED]
    return view.listed(here, faint, op.limit, "Nothing has faded")


def summary(op: ops.ConceptsSummary, call: Call) -> Reply[ops.ConceptSummary]:
    here = graph.of(call, op.session)
    concepts = here.everything()
    result = ops.ConceptSummary(
        here.context,
        len(concepts),
        links=len(here.links(concept.id for concept in concepts)),
        by_hand=sum(concept.origin != LEARNT for concept in concepts),
        confirmed=sum(concept.confirmations > 0 for concept in concepts),
        faded=sum(concept.salience < strength.FADED for concept in concepts),
        top=concepts[:_TOP],
    )
    head = (
        f"{counted(result.concepts, 'concept')} and {counted(result.links, 'link')}"
        f"{view.where(here)}: {result.by_hand:,} written by hand,"
        f" {result.confirmed:,} confirmed, {result.faded:,} faded."
    )
    return Reply(result, "\n".join([head, *(f"  {view.line(c)}" for c in result.top)]))


def export(op: ops.ConceptsExport, call: Call) -> Reply[ops.Concepts]:
    here = graph.of(call, op.session)
    concepts = here.everything()
    result = ops.Concepts(here.context, len(concepts), concepts, here.links(c.id for c in concepts))
    text = msgspec.json.format(msgspec.json.encode(result)).decode()
    if op.file is None:
        return Reply(result, text)
    path = Path(call.path(op.file))
    try:
        if op.file.endswith("/") or (path.exists() and not path.is_file()):
            raise InputError(f"{op.file} is a folder or a device; give the name of a file")
        if path.exists() and not op.force:
            raise InputError(f"{op.file} exists; add --force to replace it")
        replace_file(path, f"{text}\n".encode())
    except OSError as error:
        raise InputError(f"{op.file} cannot be written: {error.strerror}") from None
    what = f"{counted(len(concepts), 'concept')} and {counted(len(result.links), 'link')}"
    return Reply(result, f"Wrote {what} to {op.file}.")


def count(call: Call) -> dict[str, int]:
    db = call.read(call.instance)
    query = "SELECT count(*), (SELECT count(*) FROM concept_links) FROM concepts"
    concepts, links = db.execute(f"{query} WHERE merged_into IS NULL").get if db else (0, 0)
    return {"concepts": concepts, "concept links": links}
