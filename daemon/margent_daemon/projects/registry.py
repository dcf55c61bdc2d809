"""The registry's map of folders to projects and of projects to instances."""

import enum
import os
from typing import Any, NamedTuple

from margent_daemon.store.database import Db
from margent_protocol.system import paths
from margent_protocol.system.paths import is_within as is_within


class Use(enum.IntEnum):
    """The most that was done in a checkout."""

    VISITED = 0
    CONVERSED = 1
    FILLED = 2  # on purpose; then a plain folder takes in its subfolders
    ALONE = 3  # a plain folder that was told not to


class Project(NamedTuple):
    id: str
    name: str
    instance: str
    remote: str | None
    root_commit: str | None
    claimed: bool  # something was stored for it; until then it was only visited


class Checkout(NamedTuple):
    """A worktree, a clone or a plain folder. A plain folder has only a root and a use."""

    project: Project
    root: str
    common: str | None = None
    birthmark: str | None = None
    identity_mark: str | None = None
    use: int = Use.VISITED
    remote: str | None = None  # its own, as of `config_mark`
    config_mark: str | None = None
    trail: str | None = None

    def relative(self, path: str) -> str | None:
        """A real path as it is stored, or None if it lies outside."""
        return paths.below(path, self.root)


def machine(db: Db) -> str:
    id_: str = db.execute("SELECT id FROM machine").get
    return id_


def checkouts(db: Db, condition: str = "1", *values: Any) -> list[Checkout]:
    rows = db.execute(
        "SELECT id, name, instance, projects.remote, root_commit, claimed,"
        " root, common, birthmark, identity_mark, use, checkouts.remote, config_mark, trail"
        f" FROM checkouts JOIN projects ON id = project WHERE {condition} ORDER BY root",
        values,
    )
    return [Checkout(Project(*row[:6]), *row[6:]) for row in rows]


def projects(db: Db) -> list[Project]:
    return [Project(*row) for row in db.execute("SELECT * FROM projects ORDER BY instance, name")]


def without_checkout(db: Db) -> list[Checkout]:
    """Lists the projects whose last folder another repository took, with empty roots."""
    rows = db.execute("SELECT * FROM projects WHERE id NOT IN (SELECT project FROM checkouts)")
    waiting = [Project(*row) for row in rows]
    return [Checkout(p, "", use=Use.FILLED if p.claimed else Use.VISITED) for p in waiting]


def save(db: Db, checkout: Checkout) -> None:
    db.execute("INSERT OR REPLACE INTO projects VALUES (?, ?, ?, ?, ?, ?)", checkout.project)
    db.execute(
        "INSERT OR REPLACE INTO checkouts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (checkout.root, checkout.project.id, *checkout[2:]),
    )


def add_project(db: Db, project: Project) -> None:
    """Adds a project that has no folder on this machine yet."""
    db.execute("INSERT OR IGNORE INTO projects VALUES (?, ?, ?, ?, ?, ?)", project)


def bind(db: Db, project_id: str, instance: str) -> None:
    db.execute("UPDATE projects SET instance = ?, claimed = 1 WHERE id = ?", (instance, project_id))
    db.execute(
        "UPDATE checkouts SET use = ?1 WHERE project = ?2"
        " AND NOT EXISTS (SELECT 1 FROM checkouts WHERE project = ?2 AND use >= ?1)",
        (Use.FILLED, project_id),
    )


def claim(db: Db, checkout: Checkout, use: Use) -> None:
    """Notes that something is stored from a checkout, and so from its repository's worktrees."""
    db.execute("UPDATE projects SET claimed = 1 WHERE id = ?", (checkout.project.id,))
    db.execute(
        "UPDATE checkouts SET use = max(use, ?) WHERE project = ? AND (root = ? OR common = ?)",
        (use, checkout.project.id, checkout.root, checkout.common),
    )


def note_parting(db: Db, root: str, former: str, *, is_told: bool) -> None:
    """Notes that a folder has left a project, which may still hold its conversations."""
    db.execute("INSERT OR REPLACE INTO partings VALUES (?, ?, ?, 0)", (root, former, is_told))


def set_use(db: Db, root: str, use: Use) -> None:
    db.execute("UPDATE checkouts SET use = ? WHERE root = ?", (use, root))


def move_instance(db: Db, old: str, new: str | None) -> None:
    """Rebinds an instance's projects to its successor, or drops them if it has none."""
    if new:
        db.execute("UPDATE projects SET instance = ? WHERE instance = ?", (new, old))
    for project in projects(db):
        if project.instance == old:
            drop_project(db, project.id)


def drop_checkout(db: Db, root: str) -> None:
    db.execute("DELETE FROM checkouts WHERE root = ?", (root,))


def drop_project(db: Db, project_id: str) -> None:
    db.execute("DELETE FROM checkouts WHERE project = ?", (project_id,))
    db.execute("DELETE FROM projects WHERE id = ?", (project_id,))


def ignored(db: Db) -> list[str]:
    return [folder for (folder,) in db.execute("SELECT folder FROM ignored")]


def set_ignored(db: Db, folder: str, is_ignored: bool) -> None:
    add, remove = "INSERT OR IGNORE INTO ignored VALUES (?)", "DELETE FROM ignored WHERE folder = ?"
    db.execute(add if is_ignored else remove, (folder,))


def main_checkout(db: Db, project: str) -> Checkout | None:
    """Returns a project's main checkout or, if that is gone, any that is still there."""
    known = checkouts(db, "project = ?", project)
    main_first = sorted(known, key=lambda each: os.path.dirname(each.common or "") != each.root)
    return next((each for each in main_first if os.path.isdir(each.root)), None)
