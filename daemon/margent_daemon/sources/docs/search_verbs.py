"""What `docs search` and `docs show` say."""

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.search import questions
from margent_daemon.search.embeddings import background
from margent_daemon.sources.docs import nodes
from margent_daemon.sources.docs import search as docs_search
from margent_daemon.sources.docs.tree import EMPTY
from margent_daemon.sources.docs.vectors import VECTORS
from margent_daemon.text.layout import gist, one_line, printable
from margent_daemon.text.words import stems_of, telling_terms
from margent_protocol.operations import docs as ops

_EXCERPT = 240


def search(op: ops.DocsSearch, call: Call) -> Reply[ops.Hits]:
    text, project = questions.question(op.text), call.narrowed_to(op.project)
    if not (sources := docs_search.stocked(call)):
        return Reply(ops.Hits([]), EMPTY, 1)
    for name, _ in sources:
        background.top_up(call, VECTORS, name)
    hits = docs_search.search(
        call, text, op.limit, project, docs_search.PLAUSIBLE, is_thorough=True
    )
    if not hits:
        return Reply(ops.Hits([]), "The documents have nothing on that.", 1)
    has_several = len({hit.project for hit in hits}) > 1
    lines = [
        f"{hit.project}: {entry}" if has_several else entry
        for hit in hits
        for entry in [f"{_heading(hit)}\n  {excerpt(hit.text, text, _EXCERPT)}"]
    ]
    return Reply(ops.Hits(hits), "\n".join([*lines, f"Next: margent docs show {hits[0].node}"]))


def show(op: ops.DocsShow, call: Call) -> Reply[ops.Shown]:
    source, node = nodes.named(call, op.node)
    whole = nodes.passage(call, source, node, node.line, nodes.text_of(source.db, node))
    children = nodes.select(source.db, "d.parent = ? AND d.project IS ?", node.id, node.project)
    below = "".join(f"\n  {one_line(child.title)} [{child.id}]" for child in children)
    parts = [_heading(whole), printable(whole.text), below and f"Below it:{below}"]
    return Reply(ops.Shown(whole, [c.id for c in children]), "\n\n".join(filter(None, parts)))


def excerpt(text: str, question: str, limit: int) -> str:
    """One line, from the paragraph that has most of the question's words."""
    asked = {term.stem for term in telling_terms(question)}
    paragraphs = text.split("\n\n")
    shared = [len(asked.intersection(stems_of(paragraph))) for paragraph in paragraphs]
    start = shared.index(max(shared)) if len(text) > limit else 0
    return ("… " if start else "") + gist(" ".join(paragraphs[start:]), limit)


def _heading(passage: ops.Passage) -> str:
    return f"{nodes.label(passage.file, passage.line, passage.trail)} [{passage.node}]"
