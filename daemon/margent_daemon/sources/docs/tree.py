"""The hierarchy of folders, documents, sections and added nodes."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.docs import nodes, tags
from margent_daemon.sources.docs.keywords import MOST_TAGS, MOST_TRIGGERS, Keywords
from margent_daemon.sources.docs.nodes import Node
from margent_daemon.text.layout import listing, one_line
from margent_protocol.operations import docs as ops

EMPTY = "No documents are indexed. `margent index-docs DIR` reads a folder."


def tree(op: ops.DocsTree, call: Call) -> Reply[ops.Tree]:
    tags.refresh(call)
    project = call.narrowed_to(op.project)
    branches: list[ops.Branch] = []
    for _, db in call.stores():
        projects = defaultdict(list)
        for node in nodes.of_project(db, project):
            projects[node.project].append(node)
        words = tags.stored(db)
        for id_, own in projects.items():
            grown = list(_grown(own, words, depth=int(len(projects) > 1)))
            if len(projects) > 1:
                grown.insert(0, _folder(call.project_name(id_) or "", None, 0))
            branches += grown
    _inherit(branches)
    if op.under is not None:
        branches = _below(call, branches, op.under)
    if op.depth is not None:
        branches = [branch for branch in branches if branch.depth < op.depth]
    shown = branches[: op.limit]
    text = listing([_line(branch) for branch in shown], len(branches), EMPTY)
    return Reply(ops.Tree(len(branches), shown), text)


def _grown(own: Sequence[Node], words: dict[int, Keywords], depth: int) -> Iterator[ops.Branch]:
    """Orders nodes, each after its parent. One whose parent is gone stands at the top."""
    ids = {node.id for node in own}
    children = defaultdict[str | None, list[Node]](list)
    for node in sorted(own, key=lambda node: (not node.file, node.n)):
        children[node.parent if node.parent in ids else None].append(node)
    folders = set()
    for top in sorted(children[None], key=lambda n: (not n.file, (n.file or "").split("/"))):
        parts = (top.file or "").split("/")[:-1]
        for level, part in enumerate(parts):
            if (folder := "/".join(parts[: level + 1])) not in folders:
                folders.add(folder)
                yield _folder(f"{part}/", folder, depth + level)
        waiting = [(top, depth + len(parts))]
        while waiting:
            node, level = waiting.pop()
            kind = "added" if not node.file else "section" if node.trail else "document"
            tags, triggers = words.get(node.n, ([], []))
            line = node.line if node.file else None
            yield ops.Branch(node.id, kind, node.title, level, node.file, line, tags, triggers)
            waiting += [(child, level + 1) for child in reversed(children[node.id])]


def _folder(title: str, path: str | None, depth: int) -> ops.Branch:
    return ops.Branch(None, "folder", title, depth, path, None, [], [])


def _inherit(branches: Sequence[ops.Branch]) -> None:
    """Gives each node that has no text of its own its children's words."""
    waiting = defaultdict[int, list[ops.Branch]](list)
    for branch in reversed(branches):
        children = waiting.pop(branch.depth + 1, [])[::-1]
        tags = Counter(tag for child in children for tag in child.tags)
        triggers = dict.fromkeys(word for child in children for word in child.triggers[:1])
        branch.tags = branch.tags or [tag for tag, _ in tags.most_common(MOST_TAGS)]
        branch.triggers = branch.triggers or list(triggers)[:MOST_TRIGGERS]
        waiting[branch.depth].append(branch)


def _below(call: Call, branches: list[ops.Branch], typed: str) -> list[ops.Branch]:
    if (path := call.checkout.relative(call.path(typed))) == "":
        return branches
    paths = (path, posixpath.normpath(typed))
    tops = [at for at, b in enumerate(branches) if not b.id and b.file and b.file in paths]
    if not tops:
        wanted = nodes.named(call, typed)[1].id
        tops = [at for at, branch in enumerate(branches) if branch.id == wanted]
    if not tops:
        return []
    top, *rest = branches[tops[0] :]
    end = next((at for at, branch in enumerate(rest) if branch.depth <= top.depth), len(rest))
    kept, base = [top, *rest[:end]], top.depth
    for branch in kept:
        branch.depth -= base
    return kept


def _line(branch: ops.Branch) -> str:
    parts = [
        branch.title,
        f"[{branch.id}]" if branch.id else "",
        f"tags: {', '.join(branch.tags)}" if branch.tags else "",
        f"triggers: {', '.join(branch.triggers)}" if branch.triggers else "",
    ]
    return "  " * branch.depth + "  ".join(one_line(part) for part in parts if part)
