"""`health check`: the settings, every store, and each area's indexes and own checks."""

import contextlib
import shlex
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import apsw

from margent_daemon.admin import embed, redaction_pass
from margent_daemon.admin.backups import daily
from margent_daemon.admin.health import host_use
from margent_daemon.admin.health.store_condition import Condition, Examined, examine_all
from margent_daemon.admin.indexes import INDEXES
from margent_daemon.indexing.rebuild import Index
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.runtime.log import describe
from margent_daemon.sources.conversations.rebuild import check_capture
from margent_daemon.sources.memory.rule_files import pending
from margent_daemon.sources.memory.team import notices
from margent_daemon.store.stores import REGISTRY
from margent_daemon.text.layout import columns, counted
from margent_daemon.transfer.sync import verbs as sync
from margent_protocol.errors import CancelledError, StoreError
from margent_protocol.operations.health import REPAIR, Check, Checks, HealthCheck

# None changes anything or resolves the caller's project.
_CHECKS = (
    daily.check,
    pending.checks,
    notices.checks,
    check_capture,
    redaction_pass.check,
    sync.check,
)
_FIXES = {
    Condition.NEWER: "margent upgrade",
    Condition.DAMAGED: f"{REPAIR} --yes",
    Condition.HINDERED: "margent doctor",
}


def check(_: HealthCheck, call: Call) -> Reply[Checks]:
    stores = examine_all(call)
    checks = [*_settings(call), *_stores(call, stores)]
    starts: dict[str, float] = {}
    readable = [store.name for store in stores if store.is_readable]
    if all(store.is_readable for store in stores if store.name == REGISTRY):
        instances = [name for name in readable if name != REGISTRY]
        for index in INDEXES if instances else ():
            checks += _guarded(call, partial(_index, index, instances))
        for own in _CHECKS:
            checks += _guarded(call, own)
        checks += _guarded(call, partial(embed.check, instances))
        with contextlib.suppress(StoreError, apsw.Error):  # the checks above tell of it
            starts = host_use.latest_starts(call)
    text = columns([(each.state, each.name, each.summary) for each in checks])
    return Reply(Checks(checks, starts), text, int(any(each.state == "fault" for each in checks)))


def _guarded(call: Call, run: Callable[[Call], Iterable[Check]]) -> list[Check]:
    try:
        with call.transaction():
            return list(run(call))
    except CancelledError:
        raise
    except Exception as error:  # noqa: BLE001 - one check's failure must not hide the others
        return [Check("check", "fault", f"could not run: {describe(error)}", str(error), REPAIR)]


def _settings(call: Call) -> Iterator[Check]:
    file = call.core.settings
    problems = file.load().problems
    edit = f"${{EDITOR:-vi}} {shlex.quote(str(file.path))}"
    for problem in problems:
        yield Check("settings", "fault", "a mistake in config.toml is passed over", problem, edit)
    if not problems:
        yield Check("settings", "ok", "valid" if file.path.exists() else "the defaults")


def _stores(call: Call, stores: list[Examined]) -> Iterator[Check]:
    sound = [store for store in stores if store.condition is Condition.SOUND]
    for store in stores:
        if store not in sound:
            path = call.core.stores.path_of(store.name)
            fix = _FIXES.get(store.condition, REPAIR)
            if store.condition is Condition.UNUSABLE:
                fix = f"chmod -R u+rwX {shlex.quote(str(path.parent))}"
            which = "the registry" if store.name == REGISTRY else "a store"
            summary = f"{which} {store.condition.value}"
            detail = store.cause if str(path) in store.cause else f"{path}: {store.cause}"
            yield Check("stores", "fault", summary, detail, fix)
    if formats := [store.format for store in sound if store.name != REGISTRY]:
        summary = f"{counted(len(formats), 'sound store')} of format {max(formats)}"
        yield Check("stores", "ok", summary)
    elif sound == stores:
        yield Check("stores", "ok", "nothing is stored yet")


def _index(index: Index, instances: list[str], call: Call) -> Iterator[Check]:
    name = f"index of {index.name}"
    stores = {instance: db for instance in instances if (db := call.read(instance))}
    if broken := [instance for instance, db in stores.items() if not index.is_whole(db)]:
        yield Check(name, "fault", "does not match what is stored", ", ".join(broken), REPAIR)
    elif index.files_behind and (
        count := sum(index.files_behind(call, d) for d in stores.values())
    ):
        yield Check(name, "ok", f"whole; the next question reads {counted(count, 'changed file')}")
    else:
        yield Check(name, "ok", "whole and current")
