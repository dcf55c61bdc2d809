"""The folders and files that are followed, and the files among them that could not be read."""

from typing import NamedTuple

from margent_daemon.sources.docs import writer
from margent_daemon.store.database import Db


class Followed(NamedTuple):
    """A project's followed paths, in the checkout that `index-docs` was last given."""

    project: str
    root: str
    paths: list[str]  # relative to it; the empty one is the root itself


class Failure(NamedTuple):
    stamp: str
    reason: str


def of_project(db: Db | None, project: str) -> Followed | None:
    return next((one for one in every(db) if one.project == project), None)


def every(db: Db | None) -> list[Followed]:
    found: dict[str, Followed] = {}
    query = "SELECT project, root, path FROM docs_followed ORDER BY root, path"
    for project, root, path in db.execute(query) if db else ():
        found.setdefault(project, Followed(project, root, [])).paths.append(path)
    return list(found.values())


def follow(db: Db, project: str, root: str, path: str) -> None:
    db.execute("REPLACE INTO docs_followed VALUES (?, ?, ?)", (project, path, root))
    move(db, project, root)


def move(db: Db, project: str, root: str) -> None:
    for table in ("docs_followed", "docs_files"):
        db.execute(f"UPDATE {table} SET root = ? WHERE project = ?", (root, project))


def unfollow(db: Db, project: str, path: str) -> None:
    db.execute("DELETE FROM docs_followed WHERE project = ? AND path = ?", (project, path))


def covers(path: str, file: str) -> bool:
    return not path or file == path or file.startswith(f"{path}/")


def failures(db: Db, project: str) -> dict[str, Failure]:
    query = "SELECT path, stamp, reason FROM docs_failures WHERE project = ? ORDER BY path"
    return {path: Failure(*rest) for path, *rest in db.execute(query, (project,))}


def note_failure(db: Db, project: str, file: str, failure: Failure) -> None:
    db.execute("REPLACE INTO docs_failures VALUES (?, ?, ?, ?)", (project, file, *failure))


def drop(db: Db, project: str, file: str) -> None:
    """Deletes all that is known of a file."""
    writer.remove(db, project, file)
    db.execute("DELETE FROM docs_failures WHERE project = ? AND path = ?", (project, file))


def copy_project(source: Db, target: Db, project: str) -> None:
    if found := of_project(source, project):
        for path in found.paths:
            follow(target, project, found.root, path)


def erase_project(db: Db, project: str) -> None:
    writer.erase_project(db, project)
    for table in ("docs_followed", "docs_failures"):
        db.execute(f"DELETE FROM {table} WHERE project = ?", (project,))
