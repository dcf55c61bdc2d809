"""Which folders were imported on this machine, and how their rule files last looked.

Only the checkout that was imported is followed. Another clone of the project changes no rule.
"""

import functools
from typing import NamedTuple

import msgspec

from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_daemon.store.stores import REGISTRY

_decode_stamps = functools.lru_cache(maxsize=16)(msgspec.msgpack.Decoder(dict[bytes, str]).decode)


class Followed(NamedTuple):
    project: str
    top: str
    instance: str | None
    birthmark: str | None
    config: str
    stamps: dict[bytes, str]


def of_project(call: Call, project: str) -> list[Followed]:
    rows = call.registry().execute("SELECT * FROM rules_followed WHERE project = ?", (project,))
    return [Followed._make((*row, _decode_stamps(stamps))) for *row, stamps in rows]


def save(call: Call, checkout: Checkout, top: str, config: str, stamps: dict[bytes, str]) -> None:
    """Follows a folder. A project keeps one checkout, or two branches would take turns."""
    db, project = call.write(REGISTRY), checkout.project.id
    for other in of_project(call, project):
        if checkout.relative(other.top) is None or other.birthmark != checkout.birthmark:
            db.execute("DELETE FROM rules_followed WHERE project = ? AND top = ?", other[:2])
    is_chosen = call.chosen_instance != checkout.project.instance
    row = (project, top, call.chosen_instance if is_chosen else None, checkout.birthmark, config)
    db.execute(
        "INSERT OR REPLACE INTO rules_followed VALUES (?, ?, ?, ?, ?, ?)",
        (*row, msgspec.msgpack.encode(stamps)),
    )
