"""Names that tell an instance's projects apart: `work/api` and `play/api`, where both are `api`."""

from pathlib import PurePath

from margent_daemon.store.database import Db

_NAMESAKES = """
SELECT other.id, other.name, (
    SELECT root FROM checkouts WHERE project = other.id ORDER BY length(root), root LIMIT 1
)
FROM projects AS own JOIN projects AS other USING (instance, name)
WHERE own.id = ?1 AND (other.claimed OR other.id = ?1)
"""


def name_of(db: Db, project_id: str) -> str | None:
    """A project's name, after as many of the folders above it as set it apart, or else its id."""
    rows = list(db.execute(_NAMESAKES, (project_id,)))
    if len(rows) < 2:
        return rows[0][1] if rows else None
    name, above = rows[0][1], {id_: PurePath(root or "").parts[1:-1] for id_, _, root in rows}
    own = above.pop(project_id)
    for depth in range(1, len(own) + 1):
        if all(other[-depth:] != own[-depth:] for other in above.values()):
            return "/".join([*own[-depth:], name])
    return f"{project_id}/{name}"
