"""What the stores hold, and whose each row is, so that rows can follow a project or an instance."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from margent_daemon.store.database import Db
from margent_daemon.store.migrations import Migration
from margent_daemon.store.portable import Portable
from margent_daemon.store.records import RecordType
from margent_daemon.store.snapshots import Format

BY_PROJECT = "project = ?1"


class Linked(NamedTuple):
    """Copies and erases a project's rows where other tables refer to them by a local number."""

    copy: Callable[[Db, Db, str], None]  # given the source, the target and the project's id
    erase: Callable[[Db, str], None]


class Table(NamedTuple):
    name: str
    is_rebuilt: bool = False  # then backups leave it empty
    # In a store: the condition that picks the rows of project ?1.
    project: str | Linked | None = None
    # In the registry: the column that names an instance or, if rows may collide, what moves them.
    instance: str | Callable[[Db, str, str | None], None] | None = None


def kept(*names: str) -> list[Table]:
    return [Table(name) for name in names]


def rebuilt(*names: str) -> list[Table]:
    return [Table(name, is_rebuilt=True) for name in names]


class Schema:
    """The tables, record types and formats of all areas together."""

    def __init__(
        self,
        tables: Sequence[Table],
        records: Sequence[RecordType[Any]],
        portables: Sequence[Portable[Any]],
        migrations: Sequence[Migration],
        registry_migrations: Sequence[Migration],
    ) -> None:
        self.tables = tables
        self.kinds = {kind.name: kind for kind in records}
        self.portables = portables
        indexes = {table.name for table in tables if table.is_rebuilt}
        self.formats = Format(migrations, indexes), Format(registry_migrations, indexes)

    def copy_project(self, source: Db, target: Db, project: str) -> None:
        """Copies a project's rows, but for its records, to another store."""
        for table in self.tables:
            if isinstance(table.project, Linked):
                table.project.copy(source, target, project)
            elif table.project:
                query = "SELECT name FROM pragma_table_info(?) WHERE name != 'n'"
                names = [name for (name,) in source.execute(query, (table.name,))]
                columns, marks = ", ".join(names), ", ".join("?" for _ in names)
                rows = f"SELECT {columns} FROM {table.name} WHERE {table.project}"
                target.executemany(
                    f"REPLACE INTO {table.name} ({columns}) VALUES ({marks})",
                    source.execute(rows, (project,)),
                )

    def erase_project(self, db: Db, project: str) -> None:
        """Erases a project's rows, but for its records. Call it while those are still there."""
        for table in self.tables:
            if isinstance(table.project, Linked):
                table.project.erase(db, project)
            elif table.project:
                db.execute(f"DELETE FROM {table.name} WHERE {table.project}", (project,))

    def move_instance(self, registry: Db, old: str, new: str | None) -> None:
        """Gives an instance's rows in the registry to its successor, or deletes them."""
        for name, _, _, column in self.tables:
            if callable(column):
                column(registry, old, new)
            elif column and new:
                registry.execute(f"UPDATE {name} SET {column} = ? WHERE {column} = ?", (new, old))
            elif column:
                registry.execute(f"DELETE FROM {name} WHERE {column} = ?", (old,))
