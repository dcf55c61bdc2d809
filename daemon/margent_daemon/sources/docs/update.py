"""Bringing a project's stored documents level with its followed folders."""

import contextlib
import os
from collections.abc import Container, Sequence
from typing import NamedTuple

from margent_daemon.indexing import workers
from margent_daemon.indexing.project_files import ProjectFiles
from margent_daemon.indexing.throttle import paced
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_daemon.search.embeddings import background
from margent_daemon.sources.docs import followed, vectors, writer
from margent_daemon.sources.docs.model import Document
from margent_daemon.sources.docs.readers import formats
from margent_protocol import VERSION


class Listing(NamedTuple):
    stamps: dict[str, str]  # by file
    folders: set[str]  # in which a change could alter the listing


class Changes(NamedTuple):
    read: int = 0
    removed: int = 0


def files_of(call: Call, checkout: Checkout, path: str) -> ProjectFiles:
    """Returns the checkout's files for one followed path, with no size limit of their own."""
    is_folder = os.path.isdir(f"{checkout.root}/{path}")
    return ProjectFiles(call, checkout, limits_size=False, is_walked=is_folder)


def listing(call: Call, checkout: Checkout, paths: Sequence[str]) -> Listing | None:
    """Lists the documents below some paths, or None while the checkout is left out."""
    found = Listing({}, {""})
    for path in paths:
        files = files_of(call, checkout, path)
        if files.refusal:
            return None
        if status := files.status(path):
            found.stamps[path] = _stamp(status)
        elif not files.why_excluded(path):
            for file, status in files.walk(formats.format_of, path):
                if not formats.is_lookalike(file.removeprefix(path)):
                    found.stamps[file] = _stamp(status)
        names = path.split("/")
        above = ("/".join(names[:depth]) for depth in range(len(names)))
        found.folders.update(
            files.folders, (f for f in above if os.path.isdir(f"{files.root}/{f}"))
        )
    return found


def update(
    call: Call, instance: str, checkout: Checkout, stamps: dict[str, str], retried: Container[str]
) -> Changes:
    """Stores what changed. An unreadable file is tried again when changed or `retried`."""
    project, db = checkout.project, call.read(instance)
    if db is None:
        return Changes()
    stored = writer.stamps(db, project.id)
    failed = {file: failure.stamp for file, failure in followed.failures(db, project.id).items()}
    known = stored | {file: "" if file in retried else stamp for file, stamp in failed.items()}
    gone = sorted(known.keys() - stamps.keys())
    changed = sorted(file for file, stamp in stamps.items() if known.get(file) != stamp)
    for file in paced(call, gone):
        followed.drop(call.write(instance, durable=False), project.id, file)
    read = 0
    paths = (f"{checkout.root}/{file}" for file in changed)
    with contextlib.closing(workers.mapped(formats.parse, paths, _fatal)) as outcomes:
        for done, (file, outcome) in enumerate(paced(call, zip(changed, outcomes, strict=True))):
            call.progress("Reading documents", done, len(changed))
            db = call.write(instance, durable=False)
            if not followed.of_project(db, project.id):  # forgotten meanwhile
                break
            followed.drop(db, project.id, file)
            if isinstance(outcome, Document):
                origin = writer.Origin(project, checkout.root, file, stamps[file], call.now())
                writer.replace(db, origin, outcome)
                read += 1
            else:
                followed.note_failure(db, project.id, file, followed.Failure(stamps[file], outcome))
    if read:
        background.start(call, vectors.VECTORS, instance)
    return Changes(read, sum(file in stored for file in gone))


def _stamp(status: os.stat_result) -> str:
    """Returns a stamp that changes with the file, and with each release's readers."""
    return f"{VERSION} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _fatal(_path: str) -> Document | str:
    return "its reader crashed"
