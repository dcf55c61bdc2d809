"""A run from start to end, asked for or in the background, and what a session hears of it."""

import contextlib
from collections.abc import Iterator

from msgspec.structs import replace

from margent_daemon.indexing import throttle
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code.scan import instance_for
from margent_daemon.workflow.test_alerts import records, report, view
from margent_daemon.workflow.test_alerts.history import History
from margent_protocol.operations.alerts import Alert, ProjectAlerts


@contextlib.contextmanager
def locked(call: Call, checkout: Checkout) -> Iterator[None]:
    """Holds the lock on a project's run, and commits before it lets go."""
    with throttle.held(call, call.core.lock(f"test-map {checkout.project.id}")):
        yield
        call.commit()


def current(call: Call, checkout: Checkout) -> tuple[ProjectAlerts, list[Alert]]:
    """Returns the alerts as the last run left them."""
    project, db = checkout.project, call.read(instance_for(call, checkout))
    shown = ProjectAlerts(project.name, records.options_of(db, project.id).enabled)
    if not (db and (run := records.last_run(db, project.id))):
        return shown, []
    state = {"audited": run.audited, "shallow": run.shallow, "report": run.report}
    shown = replace(shown, checked=run.at, head=run.head or None, **state)
    return shown, records.alerts_of(db, project.id, run)


def check(call: Call, checkout: Checkout, *, audit: bool, is_seen: bool) -> records.Run:
    """Audits a checkout again. The caller is within `locked`."""
    from margent_daemon.workflow.test_alerts.audit import examine

    instance, project = instance_for(call, checkout), checkout.project.id
    db = call.read(instance)
    options, last = records.options_of(db, project), records.last_run(db, project)
    run, renames = examine(call, checkout, options, last, audit=audit)
    stamp, db = call.stamp(), call.write(instance)
    for one in records.dismissals_of(db, project):
        if file := renames.get(one.body.file):
            records.DISMISSALS.revise(db, one, "renamed", stamp, replace(one.body, file=file))
    publish(call, checkout, run, is_seen=is_seen)
    return run


def publish(call: Call, checkout: Checkout, run: records.Run, *, is_seen: bool) -> None:
    """Stores the run, and then writes its report. What a person has seen is no session's news."""
    instance, project = instance_for(call, checkout), checkout.project.id
    db = call.write(instance)
    open_ = [alert for alert in records.alerts_of(db, project, run) if not alert.dismissed]
    if is_seen:
        run.told = {alert.id for alert in open_}
    news, run.report = view.news(open_, run.told), None
    records.save(db, project, run, news)
    call.commit()
    run.report = report.write(call, checkout, *current(call, checkout))
    records.save(call.write(instance), project, run, news)


def on_session_start(call: Call, *_: object) -> None:
    def work(job: Call) -> None:
        checkout = job.checkout
        with locked(job, checkout):
            db = job.read(job.instance)
            options = records.options_of(db, checkout.project.id)
            last = records.last_run(db, checkout.project.id)
            if not last or (last.head, last.options) != (History(checkout.root).head, options):
                check(job, checkout, audit=False, is_seen=False)

    if records.options_of(call.read(call.instance), call.checkout.project.id).enabled:
        call.in_background(f"test-map {call.instance} {call.checkout.root}", work)


def news(call: Call) -> str:
    """What a background run found that no session has been told."""
    db, project = call.read(call.instance), call.checkout.project.id
    text = records.news_of(db, project) if db else ""
    return text if text and records.options_of(db, project).enabled else ""


def mark_told(call: Call, text: str) -> None:
    """Notes that a session has the news, in a job, since no hook waits for a writer."""

    def work(job: Call) -> None:
        project = job.checkout.project.id
        with locked(job, job.checkout):
            db = job.write(job.instance)
            if records.news_of(db, project) == text and (run := records.last_run(db, project)):
                run.told = {a.id for a in records.alerts_of(db, project, run) if not a.dismissed}
                records.save(db, project, run)

    call.in_background(f"test-map told {call.instance} {call.checkout.root}", work)
