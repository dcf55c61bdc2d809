"""What state a store's file is in."""

import enum
from typing import NamedTuple

import apsw

from margent_daemon.admin.health import damage
from margent_daemon.runtime.call import Call
from margent_daemon.store.database import DAMAGE
from margent_daemon.store.failure_causes import obstacle
from margent_daemon.store.stores import REGISTRY
from margent_protocol.errors import DamagedError, StoreError


class Condition(enum.Enum):
    """A store's state, in words that follow "a store"."""

    SOUND = "is sound"
    BAD_WORDS = "has a damaged search index"
    DAMAGED = "is damaged"
    NEWER = "was written by a newer Margent"
    UNUSABLE = "cannot be opened"
    HINDERED = "cannot be used for now"


class Examined(NamedTuple):
    name: str
    condition: Condition
    cause: str = ""
    format: int = 0

    @property
    def is_readable(self) -> bool:
        return self.condition in (Condition.SOUND, Condition.BAD_WORDS)


def examine_all(call: Call) -> list[Examined]:
    """Examines every store, and first the registry, which the others' indexes need."""
    stores = call.core.stores
    names = [*filter(stores.exists, dict.fromkeys([REGISTRY, *stores.names(), *stores.aside()]))]
    examined = []
    for done, name in enumerate(names):
        call.progress("Checking the stores", done, len(names))
        examined.append(_examine(call, name))
    return examined


def _examine(call: Call, name: str) -> Examined:
    try:
        with (store := call.core.stores.open(name)).reading() as db:
            format_ = db.pragma("user_version")
        found = damage.findings(store.path)
    except DamagedError as error:
        return Examined(name, Condition.DAMAGED, str(error))
    except StoreError as error:
        if error.__cause__ is None:
            return Examined(name, Condition.NEWER, str(error))
        return _unopened(call, name, error.__cause__)
    except (apsw.Error, OSError) as error:
        return _unopened(call, name, error)
    if not found:
        return Examined(name, Condition.SOUND, format=format_)
    condition = Condition.BAD_WORDS if damage.is_only_in_search_index(found) else Condition.DAMAGED
    return Examined(name, condition, " ".join(found[0].split())[:200], format_)


def _unopened(call: Call, name: str, error: BaseException) -> Examined:
    if cause := obstacle(error, call.core.data):
        return Examined(name, Condition.HINDERED, cause)
    condition = Condition.DAMAGED if isinstance(error, DAMAGE) else Condition.UNUSABLE
    return Examined(name, condition, str(error))
