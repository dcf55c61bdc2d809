"""Keeps imported rules in step with their files.

Before an answer, the places where rule files are or would be are compared with how they last
looked, which also covers the time when no daemon ran. A first rule file in some other folder is
found by a watch, or by the walk at the start of a session.
"""

import contextlib
import functools
import os
import time

from margent_daemon.indexing import refresher
from margent_daemon.indexing.watch import stamp_of
from margent_daemon.projects import git, registry
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call, Caller
from margent_daemon.sources.memory.rule_files import followed, formats, importer
from margent_daemon.sources.memory.rule_files.followed import Followed
from margent_protocol.errors import InputError

_PATIENCE_SECONDS = 5.0  # for an update, before answering from what is stored so far
_HOOKS_PATIENCE_SECONDS = 0.5
_MOST_FOLDERS_WATCHED = 2_000


class _RulesRefresher(refresher.Refresher):
    """Refreshes the rules of one imported folder."""

    def __init__(self, one: Followed) -> None:
        super().__init__(f"rules {one.project} {one.top}", formats.may_be_rule)
        self.one = one
        self.has_run = False

    def start(self, call: Call, one: Followed) -> None:
        """Catches up in the background, with the settings of the import and not the caller's."""
        variables = {"HOME": call.caller.variables.get("HOME", ""), "CLAUDE_CONFIG_DIR": one.config}
        self.in_background(Call(call.core, Caller(one.top, variables, one.instance)))

    def catch_up(self, call: Call) -> None:
        self.has_run = True
        self.take_changes(call)
        rows = followed.of_project(call, self.one.project)
        one = next((row for row in rows if row.top == self.one.top), None)
        if not (one and (checkout := _checkout(call, one))):
            self.stop_watching()
            return
        began, folders = time.time(), importer.import_changes(call, checkout, one.top, one.stamps)
        call.commit()
        if len(folders) > _MOST_FOLDERS_WATCHED:
            self.stop_watching()
        else:
            self.note_walk(call, began, checkout.root, folders)


def refresh(call: Call, *_: object) -> None:
    """Brings the caller's imported rules up to date. It commits the call if a file has changed."""
    is_hook = call.caller.channel == "hook"
    deadline = time.monotonic() + (_HOOKS_PATIENCE_SECONDS if is_hook else _PATIENCE_SECONDS)
    for one in _followed(call):
        rules = refresher.shared(call, _RulesRefresher(one))
        is_broken = bool((watched := rules.watch) and watched.is_broken)
        has_changed = _has_changed(one, is_watched=is_hook and bool(watched) and not is_broken)
        if has_changed or is_broken or not rules.has_run:
            rules.start(call, one)
        if has_changed:
            call.commit()
            instance = one.instance or call.checkout.project.instance
            rules.wait(call, instance, deadline - time.monotonic())


def on_session_start(call: Call, *_: object) -> None:
    for one in _followed(call):
        if not (rules := refresher.shared(call, _RulesRefresher(one))).watch:
            rules.start(call, one)


def _followed(call: Call) -> list[Followed]:
    with contextlib.suppress(InputError):  # an operation may need no project
        return followed.of_project(call, call.checkout.project.id)
    return []


def _has_changed(one: Followed, *, is_watched: bool) -> bool:
    """Whether a followed file differs. Of many, a watch vouches for those in the checkout."""
    paths = tuple(one.stamps)
    if is_watched and len(paths) > refresher.LOOKED_AT_BY_HOOKS + len(formats.USUAL_PLACES):
        paths = _unwatched(one.top, paths)
    return any(stamp_of(path) != one.stamps[path] for path in paths)


@functools.lru_cache(maxsize=16)
def _unwatched(top: str, paths: tuple[bytes, ...]) -> tuple[bytes, ...]:
    below = os.fsencode(os.path.join(top, ""))
    return tuple(p for p in paths if not (p.startswith(below) and p.endswith((b".md", b".mdc"))))


def _checkout(call: Call, one: Followed) -> Checkout | None:
    """Returns a followed folder's checkout, unless it is away, ignored or replaced."""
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
