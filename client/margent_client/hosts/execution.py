"""Carrying out a plan: all of it, or none of it."""

import contextlib
import errno
import os
import time
from pathlib import Path

from msgspec.structs import replace

from margent_client.hosts import manifest
from margent_client.hosts.plan import Edit, Plan, read
from margent_protocol.errors import MargentError
from margent_protocol.files import replace_file


def carry_out(plan: Plan, data: Path) -> None:
    earlier = manifest.load(data)
    file = data
    try:
        with contextlib.ExitStack() as undo:
            for edit in plan.edits:
                if edit.before is not None:
                    manifest.back_up(data, edit.file, edit.before)
            # First, so that even after a crash no edited file is missing from the manifest.
            manifest.save(data, earlier | plan.manifest)
            undo.callback(manifest.save, data, earlier)
            for edit in plan.edits:
                file = edit.file
                _check(edit)
                _put(file, edit.after)
                undo.callback(_put, file, edit.before)
            undo.pop_all()
    except OSError as error:
        cause = error.strerror or error
        raise MargentError(f"cannot write to {file}: {cause}. Nothing was changed.") from None
    manifest.save(data, _dated(plan, earlier))
    for folder in plan.spare_folders:
        with contextlib.suppress(OSError):  # the host has put files of its own there
            os.rmdir(folder)


def _dated(plan: Plan, earlier: manifest.Manifest) -> manifest.Manifest:
    times = {file: record.written for file, record in earlier.items()}
    times |= {str(edit.file): time.time() for edit in plan.edits}
    return {file: replace(each, written=times.get(file, 0)) for file, each in plan.manifest.items()}


def _check(edit: Edit) -> None:
    if read(edit.file) != edit.before:  # a running host rewrites its files at any time
        raise OSError("another program has just changed it; try again")
    if edit.before is not None and not os.access(edit.file, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")


def _put(file: Path, content: bytes | None) -> None:
    if content is None:
        file.resolve().unlink()
    else:
        replace_file(file, content)
