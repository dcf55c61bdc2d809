"""Taking a project's documents to another instance. Added nodes move as records."""

from margent_daemon.sources.docs import followed, nodes, writer
from margent_daemon.sources.docs.model import Chunk, Reference, Section
from margent_daemon.store.database import Db

_COLUMNS = "project, path, root, stamp, indexed, title"


def copy_project(source: Db, target: Db, project: str) -> None:
    followed.copy_project(source, target, project)
    query = f"SELECT n, {_COLUMNS} FROM docs_files WHERE project = ?"
    for old, *row in list(source.execute(query, (project,))):
        path, title = row[1], row[-1]
        writer.remove(target, project, path)
        target.execute(f"INSERT INTO docs_files ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)", row)
        file = target.last_insert_rowid()
        for node in nodes.select(source, "d.file = ?", old):
            place = writer.Position(node.id, project, file, node.parent)
            name = writer.name_of(path, title)
            writer.add_node(target, place, _section(source, node), node.given, name)


def _section(db: Db, node: nodes.Node) -> Section:
    chunks = "SELECT line, text FROM docs_chunks WHERE node = ? ORDER BY n"
    anchors = "SELECT anchor FROM docs_anchors WHERE node = ?"
    references = "SELECT kind, target, line FROM docs_references WHERE node = ?"
    return Section(
        tuple(node.trail),
        node.line,
        [Chunk(*row) for row in db.execute(chunks, (node.n,))],
        [anchor for (anchor,) in db.execute(anchors, (node.n,))],
        [Reference(*row) for row in db.execute(references, (node.n,))],
    )
