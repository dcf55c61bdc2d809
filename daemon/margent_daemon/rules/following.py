"""Keeps imported rules in step with their files.

Before an answer, the places where rule files are or would be are compared with how they last
looked, which also covers the time when no daemon ran. A first rule file in some other folder is
found by a watch, or by the walk at the start of a session.
"""

import contextlib
import dataclasses
import functools
import os
import weakref
from typing import Any

from margent_daemon.area import Area
from margent_daemon.call import READS_PATIENCE, Call, Caller, Handler, Reply
from margent_daemon.core import Core
from margent_daemon.places import git, registry
from margent_daemon.places.registry import Checkout
from margent_daemon.project_files import watching
from margent_daemon.project_files.watching import Watch
from margent_daemon.rules import followed, formats, importing
from margent_daemon.rules.followed import Followed
from margent_daemon.store.database import BusyError
from margent_protocol.declaration import Effect
from margent_protocol.errors import InputError

_JOB = "rules"
_QUEUED_JOB = "rules-queued"  # behind another writer; nothing waits for it
_PATIENCE_SECONDS = 5.0  # for an update, before answering from what is stored so far
_HOOKS_PATIENCE_SECONDS = 0.5
_MOST_FOLDERS_WATCHED = 2_000

_watches = weakref.WeakKeyDictionary[Core, dict[str, Watch | None]]()  # by top


def refresh(call: Call, *_: object) -> None:
    """It ends the call's transactions and snapshots if there is anything to wait for."""
    is_behind, is_hook = False, call.caller.channel == "hook"
    for one in followed.of_project(call, call.checkout.project.id):
        if call.core.jobs.is_running(_key(_QUEUED_JOB, one)):
            continue
        watch = _watches.setdefault(call.core, {}).get(one.top)
        has_changed = _has_changed(one, is_watched=is_hook and bool(watch and not watch.is_broken))
        if has_changed or one.top not in _watches[call.core] or (watch and watch.is_broken):
            _start(call.core, call.caller, one)
        is_behind |= has_changed
    if is_behind:
        call.settle()
        call.core.jobs.wait_for(_JOB, _HOOKS_PATIENCE_SECONDS if is_hook else _PATIENCE_SECONDS)


def on_session_start(call: Call, *_: object) -> None:
    for one in followed.of_project(call, call.checkout.project.id):
        if not _watches.setdefault(call.core, {}).get(one.top):
            _start(call.core, call.caller, one)


def caught_up(area: Area) -> Area:
    """The area, with rules brought up to date before each of its reads."""

    def after_refresh(handler: Handler) -> Handler:
        def handle(op: Any, call: Call) -> Reply[Any]:
            with contextlib.suppress(InputError):  # the handler may need no place
                refresh(call)
            return handler(op, call)

        return handle

    handlers = {
        op: after_refresh(handler) if op.declared.effect is Effect.READS else handler
        for op, handler in area.handlers.items()
    }
    return dataclasses.replace(area, handlers=handlers)


def _has_changed(one: Followed, *, is_watched: bool) -> bool:
    """Of many files, those in the checkout are left to the watch, and their folders looked at."""
    paths = tuple(one.stamps)
    if is_watched and len(paths) > watching.LOOKED_AT_BY_HOOKS + len(formats.USUAL_PLACES):
        paths = _unwatched(one.top, paths)
    return any(watching.stamp_of(path) != one.stamps[path] for path in paths)


@functools.lru_cache(maxsize=16)
def _unwatched(top: str, paths: tuple[bytes, ...]) -> tuple[bytes, ...]:
    below = os.fsencode(os.path.join(top, ""))
    return tuple(p for p in paths if not (p.startswith(below) and p.endswith((b".md", b".mdc"))))


def _start(core: Core, caller: Caller, one: Followed) -> None:
    """As the import was made, whoever asks now."""
    variables = {"HOME": caller.variables.get("HOME", ""), "CLAUDE_CONFIG_DIR": one.config}
    call = Call(core, Caller(one.top, variables, one.instance))
    call.in_background(_key(_JOB, one), lambda job: _catch_up_or_queue(job, one))


def _key(job: str, one: Followed) -> str:
    return f"{job} {one.project} {one.top}"


def _catch_up_or_queue(call: Call, one: Followed) -> None:
    """Reads and hooks wait for this job, so it must not wait for the store's writer."""
    call.patience = READS_PATIENCE
    try:
        with call.running():
            _catch_up(call, one)
    except BusyError:
        call.in_background(_key(_QUEUED_JOB, one), lambda job: _start_when_free(job, one))


def _start_when_free(call: Call, one: Followed) -> None:
    while not call.core.jobs.stopping.is_set():
        with contextlib.suppress(BusyError), call.running():
            call.write(call.instance, durable=False)
            break
    _start(call.core, call.caller, one)


def _catch_up(call: Call, wanted: Followed) -> None:
    watches = _watches.setdefault(call.core, {})
    if watch := watches.setdefault(wanted.top, None):
        watch.take()
    rows = followed.of_project(call, wanted.project)
    one = next((row for row in rows if row.top == wanted.top), None)
    checkout = one and _checkout(call, one)
    if not (one and checkout):
        if watch:
            watch.close()
        watches[wanted.top] = None
        return
    folders = importing.import_changes(call, checkout, one.top, one.stamps)
    if watch and watch.covers(checkout.root, folders):
        return
    if watch:
        watch.close()
    watches[one.top] = None
    if len(folders) > _MOST_FOLDERS_WATCHED:
        return
    peers, stopping = [*watches.values()], call.core.jobs.stopping
    on_news = functools.partial(_start, call.core, call.caller, one)
    watch = watching.start(checkout.root, folders, formats.may_be_rule, peers, stopping, on_news)
    watches[one.top] = watch
    if watch:
        importing.import_changes(call, checkout, one.top, _stamps(call, one))  # came meanwhile


def _stamps(call: Call, one: Followed) -> dict[bytes, str]:
    call.settle()
    rows = followed.of_project(call, one.project)
    return next((row.stamps for row in rows if row.top == one.top), {})


def _checkout(call: Call, one: Followed) -> Checkout | None:
    """Rules stay as they are while their checkout is away, or another has taken its place."""
    if any(registry.is_within(one.top, folder) for folder in registry.ignored(call.registry())):
        return None
    known = registry.checkouts(call.registry(), "project = ?", one.project)
    holding = [each for each in known if each.relative(one.top) is not None]
    checkout = max(holding, key=lambda each: len(each.root), default=None)
    if not (checkout and os.path.isdir(checkout.root)):
        return None
    repository = git.at(checkout.root)
    is_same = one.birthmark is None or (repository and git.birthmark(repository) == one.birthmark)
    return checkout if is_same else None
