"""`docs list` and `docs read`. The text is the index's, so it is redacted whatever the format."""

from collections import defaultdict

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.docs import nodes, references
from margent_daemon.sources.docs.nodes import Node
from margent_daemon.sources.docs.readers.formats import format_of
from margent_daemon.sources.docs.tree import EMPTY
from margent_daemon.store.database import Db
from margent_daemon.text.layout import listing, one_line, printable
from margent_protocol.operations import browse as ops
from margent_protocol.operations.docs import End


def list_(op: ops.DocsList, call: Call) -> Reply[ops.Documents]:
    tops = "(d.trail = '[]' OR d.file IS NULL) AND (?1 IS NULL OR d.project = ?1)"
    found = nodes.matching(call, tops, call.narrowed_to(op.project))
    found.sort(key=lambda each: (each[1].project or "", not each[1].file, each[1].file or ""))
    shown = [_listed(call, source.db, node) for source, node in found[: op.limit]]
    lines = [one_line(f"{each.file or '(added)'}: {each.title} [{each.id}]") for each in shown]
    return Reply(ops.Documents(len(found), shown), listing(lines, len(found), EMPTY))


def read(op: ops.DocsRead, call: Call) -> Reply[ops.Document]:
    (_, db), node = nodes.named(call, op.node, call.narrowed_to(op.project))
    everything = nodes.of_project(db, node.project) if node.file else []
    own = [each for each in everything if each.file == node.file] or [node]
    links = defaultdict[int, dict[str, End]](dict)
    linked_from: dict[str | None, End] = {}
    for source, reference, target, _ in references.references(db, everything):
        if target and source.file == node.file:
            links[source.n][reference.target] = target.end
        elif target and target.file == node.file:
            linked_from.setdefault(source.file, source.end)
    format_ = format_of(node.file or "")
    is_paged = bool(format_ and format_.is_paged)
    sections = [
        ops.Section(each.id, each.trail, each.line, text, links[each.n])
        for each in own
        for text in [_rejoined(db, each) if node.file and not is_paged else nodes.text_of(db, each)]
        if text or each.trail
    ]
    result = ops.Document(
        _listed(call, db, own[0]),
        format_.name if format_ else "text" if node.file else "Markdown",
        node.updated,
        sections,
        list(linked_from.values()),
    )
    parts = [part for section in sections for part in (_heading(section), printable(section.text))]
    return Reply(result, "\n\n".join(filter(None, parts)))


def _listed(call: Call, db: Db, node: Node) -> ops.Listed:
    query = "SELECT title FROM docs_files WHERE project = ? AND path = ?"
    title = db.execute(query, (node.project, node.file)).get or node.title
    return ops.Listed(node.id, title, node.file, call.project_name(node.project), node.project)


def _rejoined(db: Db, node: Node) -> str:
    """Joins a node's chunks again, as their line numbers say they stood."""
    parts, end = list[str](), 0
    chunks = db.execute("SELECT line, text FROM docs_chunks WHERE node = ? ORDER BY n", (node.n,))
    for line, text in chunks:
        between = {0: "" if text[:1].isspace() else " ", 1: "\n"}.get(line - end, "\n\n")
        parts += [between, text]
        end = line + text.count("\n")
    return "".join(parts[1:])


def _heading(section: ops.Section) -> str:
    return one_line(" ".join(["#" * len(section.trail), *section.trail[-1:]]))
