"""Rule files that are not used until the user imports them, and telling the user so."""

import os
from collections.abc import Collection, Iterator

from margent_daemon.runtime.call import Call
from margent_daemon.store.stores import REGISTRY
from margent_daemon.text.layout import counted, gist
from margent_protocol.operations.health import Check

_FOLLOWED = "rules_waiting JOIN rules_followed USING (project, top)"
_MOST_NAMED = 5
_NAME_CHARS = 100


def files(call: Call, project: str, top: str) -> set[str]:
    """The files that wait in a followed folder."""
    query = f"SELECT file FROM {_FOLLOWED} WHERE project = ? AND top = ?"
    return {file for (file,) in call.registry().execute(query, (project, top))}


def save(call: Call, project: str, top: str, waiting: Collection[str]) -> None:
    """Replaces a folder's list. A file that stays on it is not told of again."""
    db, before = call.write(REGISTRY), files(call, project, top)
    db.executemany(
        "DELETE FROM rules_waiting WHERE project = ? AND top = ? AND file = ?",
        [(project, top, file) for file in before.difference(waiting)],
    )
    db.executemany(
        "INSERT OR IGNORE INTO rules_waiting (project, top, file) VALUES (?, ?, ?)",
        [(project, top, file) for file in waiting],
    )


def release(call: Call, project: str, accepted: Collection[str]) -> None:
    """Takes files off every list of a project."""
    query = "DELETE FROM rules_waiting WHERE project = ? AND file = ?"
    call.write(REGISTRY).executemany(query, [(project, file) for file in accepted])


def news(call: Call) -> list[str]:
    """What the user has not been told yet of the caller's project."""
    project = (call.checkout.project.id,)
    query = f"SELECT DISTINCT top, file FROM {_FOLLOWED} WHERE project = ? AND NOT is_told"
    rows = list(call.registry().execute(query, project))
    if rows:
        call.write(REGISTRY).execute(
            "UPDATE rules_waiting SET is_told = 1 WHERE project = ?", project
        )
    return [
        f"Not in use: {_named(names)}. "
        f"Read what is new; then `margent rules import` in {top} lets agents use it."
        for top, names in _by_folder(rows).items()
    ]


def checks(call: Call) -> Iterator[Check]:
    """A note for each folder in which files wait."""
    query = f"SELECT top, file FROM {_FOLLOWED} WHERE project IN (SELECT id FROM projects)"
    rows = list(call.registry().execute(query)) if call.read(REGISTRY) else []
    for top, names in _by_folder(rows).items():
        if os.path.isdir(top):
            summary = f"not in use: {_named(names)}"
            yield Check(
                "rule files",
                "note",
                summary,
                f"Read them, then run `margent rules import` in {top}",
            )


def _by_folder(rows: list[tuple[str, str]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for top, file in sorted(rows):
        found.setdefault(top, []).append(file)
    return found


def _named(names: list[str]) -> str:
    listed = [gist(name, _NAME_CHARS) for name in names[:_MOST_NAMED]]
    rest = f" and {len(names) - len(listed):,} more" if len(names) > len(listed) else ""
    return f"{counted(len(names), 'new or changed rule file')} ({', '.join(listed)}{rest})"
