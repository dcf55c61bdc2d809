"""What `install` and `uninstall` would change. Planning reads files and writes none."""

import contextlib
import copy
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from margent_client.hosts import manifest
from margent_client.hosts.formats import Format
from margent_client.hosts.host import SERVER, Host, Part, Registration, existing
from margent_client.hosts.json_file import Document
from margent_client.hosts.manifest import Manifest, Record
from margent_protocol.errors import InputError

_MAYBE_COMMENT = re.compile(rb"(?:#|//|/\*)[^\r\n]*")


class Edit(NamedTuple):
    host: str
    file: Path
    before: bytes | None  # None stands for no file
    after: bytes | None
    added: list[str]
    removed: list[str]


class Plan(NamedTuple):
    edits: list[Edit]
    manifest: Manifest  # as it will be
    spare_folders: list[str]  # to remove, if they are empty by then


def installing(
    hosts: Sequence[Host], registration: Registration, allow: bool | None, data: Path
) -> Plan:
    """Plans an install. With `allow` None, permissions stay as they are."""
    records = manifest.load(data)
    edits: list[Edit] = []
    for host in hosts:
        own = registration._replace(instance=None) if host.has_folder else registration
        for file, parts in _parts_by_file(host).items():
            if any(edit.file == file for edit in edits):
                continue  # it is shared
            with refusing(file):
                before, form = read(file), host.format_of(file)
                record = records.get(str(file)) or _first_record(host, file, before)
                wanted = parts if allow else _entries(parts)
                withdrawn = [p for p in parts if p not in wanted and p.name in record.parts]
                document = form.parse(before or b"")
                untouched = copy.deepcopy(document)
                added = _add(document, wanted, own)
                removed = _remove(document, withdrawn) if allow is False else []
                _prune(document, untouched, _users_own(form, _original(data, record), parts))
                if added or removed:
                    after = form.rewrite(before or b"", document)
                    edits.append(Edit(host.name, file, before, after, added, removed))
                    ours = sorted({*record.parts, *added}.difference(removed))
                    records[str(file)] = replace(record, parts=ours)
    return Plan(edits, records, [])


def uninstalling(hosts: Sequence[Host], data: Path, staying: Sequence[Host] = ()) -> Plan:
    """Plans an uninstall from the manifest's files and, in case it is lost, the usual ones."""
    records = manifest.load(data)
    edits: list[Edit] = []
    needed = {str(part.file()): host for host in staying for part in host.parts if part.is_shared}
    for name in needed.keys() & records.keys():
        records[name] = replace(records[name], host=needed[name].name)
    for host in hosts:
        files = _parts_by_file(host)
        for name, record in records.items():
            if record.host == host.name:
                files.setdefault(Path(name), [p for p in host.parts if p.name in record.parts])
        for file, parts in files.items():
            if str(file) in needed or any(edit.file == file for edit in edits):
                continue
            with refusing(file):
                if edit := _undo(host, file, parts, records.get(str(file)), data):
                    edits.append(edit)
    names = {host.name for host in hosts}
    undone = {str(edit.file) for edit in edits}
    others = {f: r for f, r in records.items() if r.host not in names and f not in undone}
    folders = {path for file in records.keys() - others.keys() for path in records[file].folders}
    return Plan(edits, others, sorted(folders, reverse=True))


def read(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None


def _undo(
    host: Host, file: Path, parts: list[Part], record: Record | None, data: Path
) -> Edit | None:
    before, form = read(file), host.format_of(file)
    if not before or (SERVER.encode() not in before and not record):
        return None  # even if it is broken
    document = form.parse(before)
    untouched = copy.deepcopy(document)
    removed = _remove(document, _entries(parts))
    # A permission bears no mark of its author. Without a record, it goes with Margent's entries.
    grants = [part for part in parts if part.grants_permission]
    removed += _remove(
        document, [p for p in grants if (p.name in record.parts if record else removed)]
    )
    if not removed:
        return None
    original = _original(data, record) if record else None
    users_own = _users_own(form, original, parts)
    _prune(document, untouched, users_own)
    if not users_own and any(document == part.required for part in parts):
        document = {}
    after: bytes | None = form.rewrite(before, document)
    # A comment that was written since the install is in neither document.
    is_as_first = document == form.parse(original or b"")
    is_known = record and (record.original is None or original is not None)
    if is_known and is_as_first and _notes(after or b"") <= _notes(original or b""):
        after = original
    return Edit(host.name, file, before, after, [], removed)


def _notes(content: bytes) -> set[bytes]:
    return {found.strip() for found in _MAYBE_COMMENT.findall(content)}


def _entries(parts: list[Part]) -> list[Part]:
    return [part for part in parts if not part.grants_permission]


def _users_own(form: Format, original: bytes | None, parts: list[Part]) -> Document:
    """Returns a backup's document without the entries of an earlier install."""
    document = form.parse(original or b"")
    untouched = copy.deepcopy(document)
    _remove(document, _entries(parts))
    _prune(document, untouched, {})
    return document


def _add(document: Document, parts: list[Part], registration: Registration) -> list[str]:
    return _changing(document, parts, lambda part: part.add(document, registration))


def _remove(document: Document, parts: list[Part]) -> list[str]:
    return _changing(document, parts, lambda part: part.remove(document))


def _changing(document: Document, parts: list[Part], apply: Callable[[Part], None]) -> list[str]:
    """Apply each part, and name those that made a difference."""
    changed = []
    for part in parts:
        before = copy.deepcopy(document)
        apply(part)
        if document != before:
            changed.append(part.name)
    return changed


def _prune(document: Document, untouched: Document, original: Document) -> None:
    """Drop the containers that have just been emptied, unless the user had them to begin with."""
    for key in document.keys() & untouched.keys():
        value = document[key]
        if value == untouched[key]:
            continue
        if isinstance(value, dict):
            _prune(value, existing(untouched, key, {}), existing(original, key, {}))
        if value in ({}, []) and key not in original:
            del document[key]


def _parts_by_file(host: Host) -> dict[Path, list[Part]]:
    files: dict[Path, list[Part]] = {}
    for part in host.parts:
        files.setdefault(part.file(), []).append(part)
    return files


def _first_record(host: Host, file: Path, content: bytes | None) -> Record:
    original = None if content is None else manifest.backup_name(file, content)
    missing = [str(folder) for folder in file.parents if not folder.exists()]
    return Record(host.name, original, missing, [])


def _original(data: Path, record: Record) -> bytes | None:
    return read(data / record.original) if record.original else None


@contextlib.contextmanager
def refusing(
    file: Path, verb: str = "edit", ending: str = ". Nothing was changed."
) -> Iterator[None]:
    """Turns a failure into an error that names the file, and the one at fault if another."""
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        cause = getattr(error, "strerror", None) or error
        culprit = getattr(error, "filename", None)
        where = f"{culprit}: " if culprit and Path(culprit) != file else ""
        raise InputError(f"cannot {verb} {file}: {where}{cause}{ending}") from None
