"""Starting scans: by `scan`, by a session's start, and by an edit."""

import itertools
import os

from margent_daemon.indexing.project_files import Excluded, ProjectFiles
from margent_daemon.projects import git
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.code import rows
from margent_daemon.sources.code.discovery import all_languages, is_scanned, language_of
from margent_daemon.sources.code.parser import PARSER_FAULT
from margent_daemon.sources.code.refresh import refresher_of
from margent_daemon.text.layout import counted
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.operations import scan as ops

_FAILED = f"""
SELECT count(*) FROM code_files JOIN code_parses ON n = parse
WHERE has_errors = {PARSER_FAULT} AND checkout IN (SELECT n FROM code_checkouts WHERE root = ?)
"""


def scan(op: ops.Scan, call: Call) -> Reply[ops.ScanDone]:
    folder = call.folder(op.dir)
    checkout = call.checkout_at(folder)
    files = ProjectFiles(call, checkout)
    if reason := files.refusal or files.why_excluded(checkout.relative(folder) or ""):
        raise Excluded(folder, reason)
    instance = instance_for(call, checkout)
    _enrol(call, instance, checkout)
    refresher = refresher_of(call, instance, checkout)
    with refresher.held(call):
        parsed = refresher.catch_up(call, walk=True)
    _drop_removed(call, instance, checkout)
    totals = _totals(call, instance, "root = ?", checkout.root)
    result = ops.ScanDone(checkout.project.name, *totals, parsed)
    lines = [_told(result)]
    if (db := call.read(instance)) and (failed := db.execute(_FAILED, (checkout.root,)).get):
        lines.append(f"Margent's parser failed on {counted(failed, 'file')}; see `margent logs`.")
    return Reply(result, " ".join(lines))


def excluded(op: ops.CodeExcluded, call: Call) -> Reply[ops.Exclusion]:
    if not os.path.lexists(os.path.join(call.caller.folder, op.file)) and not os.path.exists(
        call.path(op.file)
    ):
        raise NotFoundError(f"there is no file {op.file}")
    # Links are judged where they lie, not where they lead.
    typed = os.path.normpath(os.path.join(call.caller.folder, op.file))
    checkout: Checkout | None = call.checkout
    if (file := call.checkout.relative(typed)) is None:
        checkout = call.checkout_of_file(real := call.path(op.file))
        file = checkout.relative(real) if checkout else None
    if checkout is None or file is None:
        file, reason = op.file, "it lies outside every known project"
    else:
        reason = ProjectFiles(call, checkout).why_excluded(file) or ""
        if not (reason or is_scanned(file) or os.path.isdir(f"{checkout.root}/{file}")):
            text = f"{file} is not left out, but its language is not one that is scanned."
            return Reply(ops.Exclusion(file, False, None), text)
    text = f"{file} is left out: {reason}." if reason else f"{file or '.'} is not left out."
    return Reply(ops.Exclusion(file, bool(reason), reason or None), text)


def count(call: Call) -> dict[str, int]:
    """Counts files and definitions, in one checkout of each project."""
    first = "c.n IN (SELECT min(n) FROM code_checkouts GROUP BY project)"
    files, definitions, _, _ = _totals(call, call.instance, first)
    return {"code_files": files, "code_definitions": definitions}


def on_session_start(call: Call, *_: object) -> None:
    def work(job: Call) -> None:
        if instance := instance_with(job, job.checkout):
            refresher_of(job, instance, job.checkout).in_background(job)
        else:
            start_unasked(job, job.checkout)
        _drop_removed(job, job.instance, job.checkout)

    call.in_background(f"scan for {call.checkout.root}", work)


def on_edit(call: Call, typed: str) -> None:
    if not is_scanned(typed):
        return

    def work(job: Call) -> None:
        try:
            checkout = job.checkout_of_file(path := job.path(typed))
        except InputError:
            return
        if checkout and (instance := instance_with(job, checkout)):
            refresher = refresher_of(job, instance, checkout)
            refresher.note_edit(checkout.relative(path) or "")
            refresher.in_background(job)

    call.in_background(f"scan after {call.caller.folder} {typed}", work)


def instance_for(call: Call, checkout: Checkout) -> str:
    return call.chosen_instance or checkout.project.instance


def instance_with(call: Call, checkout: Checkout) -> str | None:
    """Returns the instance that keeps a checkout's scan, if it has one."""
    names = call.instances_of(checkout)
    return next((name for name in names if rows.find(call.read(name), checkout)), None)


def start_unasked(call: Call, checkout: Checkout) -> bool:
    """Starts a first scan if the repository is small, or another checkout has one."""
    files, instance = ProjectFiles(call, checkout), instance_for(call, checkout)
    if files.refusal or not checkout.common:
        return False
    db = call.read(instance)
    if not (db and rows.checkouts(db, "project = ?", checkout.project.id)):
        most = call.settings.auto_scan_files
        if not 0 < sum(1 for _ in itertools.islice(files.walk(language_of), most + 1)) <= most:
            return False
    _enrol(call, instance, checkout)
    refresher_of(call, instance, checkout).in_background(call)
    return True


def _enrol(call: Call, instance: str, checkout: Checkout) -> None:
    call.core.projects.claim(checkout)
    db = call.write(instance, durable=False)
    if not rows.find(db, checkout):
        rows.add(db, checkout.root, checkout.project.id)
    call.commit()


def _drop_removed(call: Call, instance: str, checkout: Checkout) -> None:
    """Drops the scans of the project's worktrees that are gone."""
    db = call.read(instance)
    for other in rows.checkouts(db, "project = ?", checkout.project.id) if db else ():
        if other.root != checkout.root and not git.at(other.root):
            rows.drop(call.write(instance, durable=False), other)


def _totals(call: Call, instance: str, condition: str, *values: str) -> tuple[int, int, int, int]:
    """Counts files, definitions, imports and files with errors."""
    if not (db := call.read(instance)):
        return 0, 0, 0, 0
    among = f"checkout IN (SELECT n FROM code_checkouts c WHERE {condition})"
    files, definitions, broken = db.execute(
        "SELECT count(*), total(definitions), total(has_errors = 1)"
        f" FROM code_files JOIN code_parses ON n = parse WHERE {among}",
        values,
    ).get
    imports = db.execute(
        f"SELECT count(*) FROM code_edges WHERE {among} AND NOT is_package", values
    ).get
    return files, int(definitions), imports, int(broken)


def _told(done: ops.ScanDone) -> str:
    if not done.files:
        known = ", ".join(language.name for language in all_languages())
        return f"{done.project} has no files to scan. The languages are: {known}."
    text = (
        f"Scanned {done.project}: {counted(done.files, 'file')} ({done.parsed:,} parsed now), "
        f"{counted(done.definitions, 'definition')}, {counted(done.imports, 'import')}."
    )
    if done.with_errors:
        text += f" Broken parts of {counted(done.with_errors, 'file')} were passed over."
    return text
