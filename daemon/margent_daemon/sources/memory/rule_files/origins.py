"""Finding the memories that were imported from files, without reading their long bodies."""

from typing import NamedTuple

from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.store.database import Db
from margent_daemon.store.records import Record

_FILE = "body ->> '$.source'"
_FORMAT = "body ->> '$.imported.format'"
_ALWAYS = "body ->> '$.imported.always'"


class Origin(NamedTuple):
    file: str
    format: str
    always: bool


def origins(db: Db, project: str) -> dict[int, Origin]:
    """Returns the files of imported memories by number, forgotten ones included."""
    rows = db.execute(
        f"SELECT n, {_FILE}, {_FORMAT}, {_ALWAYS} FROM records"
        f" WHERE project = ? AND {_FORMAT} IS NOT NULL AND {_FILE} IS NOT NULL",
        (project,),
    )
    return {n: Origin(*origin) for n, *origin in rows}


def from_file(db: Db, project: str, file: str) -> Record[MemoryBody] | None:
    """Finds the memory that was imported from a file, live or forgotten."""
    condition = f"project = ? AND {_FILE} = ? AND {_FORMAT} IS NOT NULL"
    return next(iter(MEMORIES.select(db, condition, (project, file))), None)
