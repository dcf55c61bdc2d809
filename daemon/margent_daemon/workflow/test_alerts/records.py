"""What is kept: a project's options and dismissals as records, and its last run as a row."""

import msgspec

from margent_daemon.store.database import Db
from margent_daemon.store.records import Record, RecordType, Stamp, State, id_for
from margent_protocol.operations.alerts import Alert, Kind


class Options(msgspec.Struct, frozen=True, omit_defaults=True):
    enabled: bool = False
    ignore: tuple[str, ...] = ()
    indirect: bool = False


class Dismissal(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: Kind
    file: str
    code: str = ""
    reason: str | None = None


class Finding(msgspec.Struct, frozen=True):
    alert: Alert
    code: str = ""  # of a stale pair, the source's fingerprint, which a rebase leaves alone


class Run(msgspec.Struct):
    root: str
    at: str
    head: str
    options: Options
    audited: bool
    shallow: bool
    pairs: dict[str, str]  # a digest of each source's tests
    findings: list[Finding]
    told: set[str] = set()  # the ids that were open when someone last looked
    report: str | None = None
    basis: str = ""  # a digest of all that the findings follow from


OPTIONS = RecordType("test alerts", Options, patterns=["ignore"])
DISMISSALS = RecordType("test dismissal", Dismissal, patterns=["file", "code"])


def options_of(db: Db | None, project: str) -> Options:
    """Joins a project's options, of which machines may each have a record."""
    found = [record.body for record in _stored_options(db, project)] if db else []
    return Options(
        enabled=any(each.enabled for each in found),
        ignore=tuple(dict.fromkeys(glob for each in found for glob in each.ignore)),
        indirect=any(each.indirect for each in found),
    )


def _stored_options(db: Db, project: str) -> list[Record[Options]]:
    """Finds a project's option records by project, since other machines' ids differ."""
    values = (OPTIONS.name, project)
    return OPTIONS.select(db, "type = ? AND project = ?", values, "ORDER BY id")


def set_options(db: Db, project: str, options: Options, stamp: Stamp) -> None:
    id_ = id_for(OPTIONS.name, project)
    if not (found := _stored_options(db, project)):
        OPTIONS.create(db, project, options, stamp, id_)
    for record in found:
        if record.body != options:
            OPTIONS.revise(db, record, "edited", stamp, options)


def dismissals_of(db: Db, project: str) -> list[Record[Dismissal]]:
    values = (DISMISSALS.name, State.LIVE, project)
    return DISMISSALS.select(db, "type = ? AND state = ? AND project = ?", values)


def alerts_of(db: Db, project: str, run: Run) -> list[Alert]:
    """The run's findings, with those marked that are dismissed."""
    reasons = {
        (one.body.kind, one.body.file, one.body.code): one.body.reason
        for one in dismissals_of(db, project)
    }
    return [
        msgspec.structs.replace(found.alert, dismissed=True, reason=reasons[key])
        if (key := (found.alert.kind, found.alert.file, found.code)) in reasons
        else found.alert
        for found in run.findings
    ]


def last_run(db: Db | None, project: str) -> Run | None:
    blob = db and db.execute("SELECT run FROM test_maps WHERE project = ?", (project,)).get
    return msgspec.msgpack.decode(blob, type=Run) if blob else None


def save(db: Db, project: str, run: Run, news: str = "") -> None:
    row = (project, news, msgspec.msgpack.encode(run))
    db.execute("INSERT OR REPLACE INTO test_maps VALUES (?, ?, ?)", row)


def news_of(db: Db, project: str) -> str:
    return db.execute("SELECT news FROM test_maps WHERE project = ?", (project,)).get or ""
