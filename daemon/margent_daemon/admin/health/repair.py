"""`health rebuild`: salvage damaged stores, if allowed, and rebuild every area's indexes."""

from collections.abc import Iterator

from margent_daemon.admin.health.salvage import salvage
from margent_daemon.admin.health.store_condition import Condition, Examined, examine_all
from margent_daemon.admin.indexes import INDEXES, rebuild_all
from margent_daemon.indexing.rebuild import FAILURES
from margent_daemon.runtime import plans
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.store.stores import REGISTRY
from margent_daemon.text.layout import columns
from margent_protocol.operations.health import HealthRebuild, Step, Steps

_RISK = "Damaged rows come from the newest backup, or go missing. The damaged file is kept."


def rebuild(op: HealthRebuild, call: Call) -> Reply[Steps]:
    stores = [*examine_all(call)]
    plans.settle(call, {store.name for store in stores if store.condition is Condition.DAMAGED})
    steps = [step for store in stores for step in _mend(op, call, store)]
    text = columns([(step.outcome, step.what, step.detail) for step in steps]) or "Nothing to do."
    is_left = any(step.outcome in ("failed", "withheld") for step in steps)
    return Reply(Steps(steps), text, int(is_left))


def _mend(op: HealthRebuild, call: Call, store: Examined) -> Iterator[Step]:
    if store.condition is Condition.DAMAGED:
        yield (step := _salvage(op, call, store.name))
        if step.outcome in ("withheld", "failed"):
            return
    elif not store.is_readable:
        yield Step(f"open the store {store.name}", "failed", store.cause)
        return
    if store.name == REGISTRY:
        return
    what = f"rebuild the indexes of {store.name}"
    if op.dry_run:
        yield Step(what, "planned", ", ".join(index.name for index in INDEXES))
    elif failures := rebuild_all(call, store.name):
        yield Step(what, "failed", "; ".join(failures))
    else:
        yield Step(what, "done", ", ".join(index.name for index in INDEXES))


def _salvage(op: HealthRebuild, call: Call, name: str) -> Step:
    what = f"salvage the damaged store {name}"
    if op.dry_run or not op.yes:
        return Step(what, "planned" if op.yes else "withheld", _RISK)
    try:
        return Step(what, "done", salvage(call, name))
    except FAILURES as error:
        return Step(what, "failed", str(error))
