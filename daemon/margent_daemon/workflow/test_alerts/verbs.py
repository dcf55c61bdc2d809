"""The `test-map` verbs."""

import os

from msgspec.structs import replace

from margent_daemon.projects import registry
from margent_daemon.projects.registry import Checkout, Project
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.code.scan import instance_for
from margent_daemon.store.records import State
from margent_daemon.text import globs
from margent_daemon.text.id_prefix import the_one
from margent_daemon.text.layout import one_line
from margent_daemon.workflow.test_alerts import records, runs, todos, view
from margent_daemon.workflow.test_alerts.audit import repository_of
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.operations import alerts as ops

_Listed = tuple[ops.ProjectAlerts, list[ops.Alert]]
_NONE_ENABLED = "Test alerts are on for no project. Run `margent test-map enable` in one."


def run(op: ops.TestMap, call: Call) -> Reply[ops.Alerts]:
    listed: list[_Listed] = []
    for checkout in _chosen(call, op):
        try:
            listed.append(_run_one(op, call, checkout))
        except InputError as error:
            if not op.all:
                raise
            listed.append((ops.ProjectAlerts(checkout.project.name, True, error=str(error)), []))
    reply = _reply(listed, op.limit, with_dismissed=False)
    has_found = reply.result.total or any(shown.error for shown, _ in listed)
    return Reply(reply.result, reply.text, int(has_found != 0))


def list_(op: ops.TestMapList, call: Call) -> Reply[ops.Alerts]:
    listed = [runs.current(call, checkout) for checkout in _chosen(call, op)]
    return _reply(listed, op.limit, with_dismissed=op.dismissed)


def switch(op: ops.TestMapEnable | ops.TestMapDisable, call: Call) -> Reply[ops.AlertOptions]:
    checkout = _named(call, op.project)
    instance, project = instance_for(call, checkout), checkout.project
    options = replace(records.options_of(call.read(instance), project.id), enabled=False)
    text = f"Test alerts are off for {project.name}."
    if isinstance(op, ops.TestMapEnable):
        repository_of(checkout)
        ignore = tuple(filter(None, map(str.strip, op.ignore))) if op.ignore else options.ignore
        for glob in ignore:
            globs.check(glob)
        indirect = options.indirect if op.indirect is None else op.indirect
        options = records.Options(True, ignore, indirect)
        text = (
            f"Test alerts are on for {project.name}, from the next session or `margent test-map`."
        )
        text += f"\nLeft out: {', '.join(ignore)}" if ignore else ""
        text += "\nTests that reach a source through other files count." if indirect else ""
        call.core.projects.claim(checkout)
    if options != records.options_of(call.read(instance), project.id):
        records.set_options(call.write(instance), project.id, options, call.stamp())
    result = ops.AlertOptions(project.name, options.enabled, [*options.ignore], options.indirect)
    return Reply(result, text)


def dismiss(op: ops.TestMapDismiss | ops.TestMapRestore, call: Call) -> Reply[ops.Alert]:
    checkout = _named(call, op.project)
    instance, project = instance_for(call, checkout), checkout.project.id
    with runs.locked(call, checkout):
        if not (last := records.last_run(call.read(instance), project)):
            raise NotFoundError(
                f"{checkout.project.name} has not been checked. Run `margent test-map`."
            )
        finding = _finding(call, checkout, last, op.finding)
        alert, stamp, db = finding.alert, call.stamp(), call.write(instance)
        for old in records.dismissals_of(db, project):
            if (old.body.kind, old.body.file) == (alert.kind, alert.file):
                records.DISMISSALS.revise(db, old, "removed", stamp, state=State.FORGOTTEN)
        text = f"Restored {alert.kind} {one_line(alert.file)}."
        if isinstance(op, ops.TestMapDismiss):
            reason = one_line(call.redacted(op.reason or "")) or None
            body = records.Dismissal(alert.kind, alert.file, finding.code, reason)
            records.DISMISSALS.create(db, project, body, stamp)
            alert = replace(alert, dismissed=True, reason=reason)
            until = ", until its code changes again" if alert.kind == "stale_pair" else ""
            text = f"Dismissed {alert.kind} {one_line(alert.file)}{until}."
            last.told.discard(alert.id)
        else:
            last.told.add(alert.id)
        runs.publish(call, checkout, last, is_seen=False)
    return Reply(alert, text)


def _run_one(op: ops.TestMap, call: Call, checkout: Checkout) -> _Listed:
    added = closed = 0
    with runs.locked(call, checkout):
        done = runs.check(call, checkout, audit=op.audit, is_seen=True)
        if op.todos:
            db = call.write(instance_for(call, checkout))
            added, closed = todos.keep_in_step(db, checkout.project.id, done, call.stamp())
    shown, alerts = runs.current(call, checkout)
    return replace(shown, todos_added=added, todos_closed=closed), alerts


def _reply(listed: list[_Listed], limit: int, *, with_dismissed: bool) -> Reply[ops.Alerts]:
    for shown, alerts in listed:
        wanted = [alert for alert in alerts if with_dismissed or not alert.dismissed]
        shown.total, shown.findings = len(wanted), wanted[:limit]
    projects = [shown for shown, _ in listed]
    text = "\n\n".join(view.told(*each) for each in listed) or _NONE_ENABLED
    return Reply(ops.Alerts(sum(shown.total for shown in projects), projects), text)


def _chosen(call: Call, op: ops.TestMap | ops.TestMapList) -> list[Checkout]:
    if not op.all:
        return [_named(call, op.project)]
    if op.project is not None:
        raise InputError("give --all or --project, not both")
    return [
        _checkout_of(call, project)
        for project in registry.projects(call.registry())
        if records.options_of(
            call.read(call.chosen_instance or project.instance), project.id
        ).enabled
    ]


def _named(call: Call, typed: str | None) -> Checkout:
    if typed is None:
        return call.checkout
    project = call.project_named(typed)
    if os.path.isdir(folder := call.path(typed)):
        checkout = call.checkout_at(folder)
        if checkout.project.id == project.id:
            return checkout
    return _checkout_of(call, project)


def _checkout_of(call: Call, project: Project) -> Checkout:
    """Returns the caller's checkout of a project, or else its main one."""

    def preference(one: Checkout) -> tuple[bool, bool, bool]:
        is_there = os.path.isdir(one.root)
        is_own = is_there and registry.is_within(call.caller.folder, one.root)
        return is_own, os.path.isdir(f"{one.root}/.git"), is_there

    known = registry.checkouts(call.registry(), "id = ?", project.id)
    return max(known, key=preference, default=Checkout(project, ""))


def _finding(call: Call, checkout: Checkout, last: records.Run, typed: str) -> records.Finding:
    for file in (checkout.relative(call.path(typed)), typed.strip()):
        if found := [one for one in last.findings if one.alert.file == file]:
            return found[0]
    missing = f"no finding has the file or id {typed!r}; see `margent test-map list`"
    return the_one(typed, ((one.alert.id, one) for one in last.findings), missing)
