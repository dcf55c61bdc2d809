"""`index-docs`, `docs forget` and `docs status`."""

import os
from collections.abc import Sequence

from margent_daemon.indexing.project_files import Excluded
from margent_daemon.projects.registry import Checkout
from margent_daemon.projects.resolver import holds_unrelated_folders
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.search.embeddings import background
from margent_daemon.sources.docs import followed, refresh, update, vectors, writer
from margent_daemon.sources.docs.readers import formats
from margent_daemon.store.database import Db
from margent_daemon.text.layout import counted, first_of, one_line
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.operations import docs_index as ops

_MOST_NAMED = 20  # skipped files in the text; the result has all
_FORMATS = ", ".join(format_.name for format_ in formats.FORMATS)


def index_docs(op: ops.IndexDocs, call: Call) -> Reply[ops.DocsIndexed]:
    if not os.path.exists(real := call.path(op.dir)):
        raise NotFoundError(f"there is no file or folder {op.dir}")
    checkout, path = _place(call, real)
    _check(call, checkout, path, op.dir)
    project, instance = checkout.project, _instance_for(call, checkout)
    call.core.projects.claim(checkout)
    refresher = refresh.refresher_of(call, instance, project.id)
    with refresher.held(call):
        db = call.write(instance)
        followed.follow(db, project.id, checkout.root, path)
        changes = refresher.catch_up(call, {one.file for one in _skipped(db, project.id, path)})
    background.start(call, vectors.VECTORS, instance)  # also those that an interrupted run left
    db = call.write(instance)
    skipped, totals = _skipped(db, project.id, path), _totals(db, project.id, path)
    if skipped and os.path.isfile(real):
        followed.unfollow(db, project.id, path)
        call.commit()
        raise InputError(f"{op.dir} was not indexed: {skipped[0].reason}")
    result = ops.DocsIndexed(project.name, instance, *totals, *changes, skipped)
    return Reply(result, _told(call, result, path or project.name))


def forget(op: ops.DocsForget, call: Call) -> Reply[ops.DocsForgotten]:
    checkout, path = _place(call, call.path(op.dir))
    project, instance = checkout.project.id, _instance_for(call, checkout)
    refresher = refresh.refresher_of(call, instance, project)
    with refresher.held(call):
        wanted = followed.of_project(call.read(instance), project)
        paths = wanted.paths if wanted else []
        kept = [one for one in paths if not followed.covers(path, one)]
        if kept == paths:
            if any(followed.covers(one, path) for one in paths):
                raise InputError(
                    f"{op.dir} is part of a followed folder; list it in .margentignore"
                )
            raise NotFoundError(f"{op.dir} is not followed. `margent docs status` lists what is.")
        db = call.write(instance)
        for one in set(paths) - set(kept):
            followed.unfollow(db, project, one)
        stored = writer.stamps(db, project)
        known = [*stored, *followed.failures(db, project)]
        gone = [file for file in known if not any(followed.covers(one, file) for one in kept)]
        for file in gone:
            followed.drop(db, project, file)
        refresher.stop_watching()
        call.commit()
    removed = sum(file in stored for file in gone)
    text = f"Stopped following {op.dir}, and forgot {counted(removed, 'document')}."
    return Reply(ops.DocsForgotten(removed), text)


def status(_: ops.DocsStatus, call: Call) -> Reply[ops.DocsState]:
    refresh.refresh(call)
    entries = [
        ops.FollowedPath(
            call.project_name(one.project) or "",
            one.root,
            path or ".",
            _state(refresh.refresher_of(call, instance, one.project), f"{one.root}/{path}"),
            *_totals(db, one.project, path),
            _skipped(db, one.project, path),
        )
        for instance, db in call.stores()
        for one in followed.every(db)
        for path in one.paths
    ]
    files, sections, chunks, added = (
        _rows(call, rows)
        for rows in (
            "docs_files",
            "docs_nodes WHERE file IS NOT NULL AND trail != '[]'",
            "docs_chunks",
            "docs_nodes WHERE file IS NULL",
        )
    )
    lines = [_amounts(files, sections, chunks) + f", {counted(added, 'added node')}."]
    for entry in entries:
        place = one_line(os.path.normpath(f"{entry.root}/{entry.path}"))
        lines += [f"{place}: {counted(entry.files, 'document')}, {entry.state}"]
        lines += _named(entry.skipped)
    if not (entries or added):
        lines = ["No documents yet. `margent index-docs DIR` reads a folder of them."]
    return Reply(ops.DocsState(files, sections, chunks, added, entries), "\n".join(lines))


def count(call: Call) -> dict[str, int]:
    return {"documents": _rows(call, "docs_files"), "document_chunks": _rows(call, "docs_chunks")}


def _rows(call: Call, among: str) -> int:
    return sum(db.execute(f"SELECT count(*) FROM {among}").get for _, db in call.stores())


def _place(call: Call, real: str) -> tuple[Checkout, str]:
    folder = real if os.path.isdir(real) else os.path.dirname(real)
    checkout = call.checkout_of_file(os.path.join(folder, "any"))
    if checkout is None or holds_unrelated_folders(checkout.root, call.home):
        checkout = call.checkout_at(folder)
    return checkout, checkout.relative(real) or ""


def _check(call: Call, checkout: Checkout, path: str, typed: str) -> None:
    files = update.files_of(call, checkout, path)
    is_folder = os.path.isdir(f"{checkout.root}/{path}")
    if files.refusal or is_folder or not files.status(path):
        if reason := files.refusal or files.why_excluded(path):
            raise Excluded(typed, reason)
    elif not formats.format_of(path):
        raise InputError(f"{typed} is not a document. The formats are: {_FORMATS}.")


def _instance_for(call: Call, checkout: Checkout) -> str:
    """Chooses the instance for documents. Those of no project go to the caller's."""
    is_loose = not (checkout.common or checkout.project.claimed)
    is_adopted = is_loose and not holds_unrelated_folders(call.checkout.root, call.home)
    if is_adopted or followed.of_project(call.read(call.instance), checkout.project.id):
        return call.instance
    return call.chosen_instance or checkout.project.instance


def _totals(db: Db, project: str, path: str) -> tuple[int, int, int]:
    """Counts documents, sections and chunks."""
    totals: tuple[int, int, int] = db.execute(
        "SELECT count(DISTINCT f.n), count(DISTINCT iif(trail = '[]', NULL, d.n)), count(c.n)"
        " FROM docs_files f JOIN docs_nodes d ON file = f.n LEFT JOIN docs_chunks c ON node = d.n"
        " WHERE f.project = ?1 AND (?2 = '' OR instr(path || '/', ?2 || '/') = 1)",
        (project, path),
    ).get
    return totals


def _skipped(db: Db, project: str, path: str) -> list[ops.SkippedDocument]:
    return [
        ops.SkippedDocument(file, failure.reason)
        for file, failure in followed.failures(db, project).items()
        if followed.covers(path, file)
    ]


def _state(refresher: refresh.DocsRefresher, path: str) -> str:
    if not os.path.exists(path):
        return "missing"
    if refresher.lock.locked():
        return "updating"
    return "watched" if refresher.watch else "checked before each answer"


def _told(call: Call, done: ops.DocsIndexed, name: str) -> str:
    if done.files:
        removed = f", {done.removed:,} removed" if done.removed else ""
        amounts = _amounts(done.files, done.sections, done.chunks)
        lines = [f"Indexed {name}: {amounts} ({done.read:,} read now{removed})."]
    else:
        lines = [f"{name} has no readable documents yet. The formats are: {_FORMATS}."]
    lines += _named(done.skipped)
    if done.files and done.instance != call.instance:
        lines.append(f"To search them from here, add `--instance {done.instance}`.")
    return "\n".join(lines)


def _amounts(files: int, sections: int, chunks: int) -> str:
    return ", ".join(map(counted, (files, sections, chunks), ("document", "section", "chunk")))


def _named(skipped: Sequence[ops.SkippedDocument]) -> list[str]:
    lines = [f"  Skipped {one_line(one.file)}: {one.reason}." for one in skipped]
    return first_of(lines, _MOST_NAMED, ", which --json lists")
