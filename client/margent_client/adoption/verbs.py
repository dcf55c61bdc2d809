"""`gateway adopt` and `gateway release`.

The order of the steps keeps two things true at every moment: the host or the gateway has the
server, and the gateway offers its tools only while their rules are in place. Whatever is cut
short, by an error or a crash, is finished as a release.
"""

import os
from pathlib import Path
from typing import Any

from margent_client.adoption import changes, claude_code, entries, ledger, other_hosts
from margent_client.adoption.changes import Adoption, Change, Entry, Swap
from margent_client.hosts import table
from margent_client.hosts.claude_code import HOST as CLAUDE_CODE
from margent_client.requests import current_folder
from margent_protocol.address import data_folder
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.operations.adoption import GatewayAdopt, GatewayRelease, Moved
from margent_protocol.operations.gateway import SERVER_NAME


def adopt(op: GatewayAdopt) -> tuple[Moved, str]:
    data = Path(data_folder())
    journal = ledger.Journal(data)
    with journal.locked():
        if not op.dry_run and (pending := journal.pending()):
            _release(pending, journal, data)
        entry = _find(op)
        try:
            if ledger.offers(op.name):
                raise InputError("the gateway offers a server of that name here already")
            fields = entries.fields_for(entry, op, os.environ)
            adoption, notes = _plan(entry, tools=[])
            if not op.dry_run:
                adoption, notes = _move(adoption, fields, journal, data)
        except InputError as error:
            raise InputError(f"cannot adopt {op.name}: {error}") from None
    if any(map(_narrows, adoption.changes)):
        notes.append("Margent's own tools are allowed one by one, so that these are not with them.")
    headline = (
        f"{'Would adopt' if op.dry_run else 'Adopted'} {op.name} from {entry.host}'s "
        f"{entry.scope} scope. Its tools are {op.name}__TOOL on Margent's server."
    )
    return _report(adoption, headline, notes, done=not op.dry_run)


def release(op: GatewayRelease) -> tuple[Moved, str]:
    data = Path(data_folder())
    journal = ledger.Journal(data)
    with journal.locked():
        if adoption := journal.pending():
            _release(adoption, journal, data)
        if not (adoption and adoption.entry.name == op.name):
            if not (adoption := ledger.adoption_of(op.name)):
                raise NotFoundError(
                    f"no server named {op.name!r} was adopted here; see `margent gateway list`"
                )
            _check_name_is_free(adoption.entry)
            _release(adoption, journal, data)
    entry = adoption.entry
    return _report(adoption, f"Released {op.name} to {entry.host}'s {entry.scope} scope.", [])


def _check_name_is_free(entry: Entry) -> None:
    servers = changes.at(changes.load(Path(entry.file), changes.host_of(entry)), entry.keys, {})
    if servers.get(entry.name, entry.value) != entry.value:
        raise InputError(f"{entry.file} has another server named {entry.name}; rename or remove it")


def _project() -> Path:
    here = current_folder()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)


def _find(op: GatewayAdopt) -> Entry:
    hosts = table.named([op.host]) if op.host else table.HOSTS
    found = list(claude_code.entries(op.name, _project())) if CLAUDE_CODE in hosts else []
    found += other_hosts.entries(op.name, [host for host in hosts if host is not CLAUDE_CODE])
    match [entry for entry in found if op.scope in (None, entry.scope)]:
        case [entry]:
            return entry
        case []:
            if ledger.adoption_of(op.name):
                raise InputError(f"{op.name} is adopted already")
            raise NotFoundError(
                f"no host has a server named {op.name!r} here. Look for a project's own from "
                "inside that project."
            )
        case several:
            places = ", ".join(f"{entry.host} ({entry.scope})" for entry in several)
            raise InputError(f"{op.name} is in {places}; choose with --host or --scope")


def _plan(entry: Entry, tools: list[str]) -> tuple[Adoption, list[str]]:
    if not SERVER_NAME.fullmatch(entry.name):
        raise InputError("the gateway's names are up to 32 letters and digits, with single - or _")
    other_hosts.check_trust([host for host in table.HOSTS if host is not CLAUDE_CODE])
    if entry.host != CLAUDE_CODE.name:
        other_hosts.check(entry)
    neighbours = {server.name for server in ledger.servers() if not server.adopted} - {entry.name}
    planned, notes = claude_code.plan(entry, _project(), tools, sorted(neighbours))
    if entry.scope == "project":
        notes.append(f"Others who get {entry.file} from you will lose the server.")
    if entries.has_references(entry):
        notes.append("Its variables have this shell's values. Adopt it again when they change.")
    return Adoption(entry, planned, {}), notes


def _move(
    adoption: Adoption, fields: dict[str, Any], journal: ledger.Journal, data: Path
) -> tuple[Adoption, list[str]]:
    """Adopts a server, in a second attempt if its rules need the names of its tools."""
    entry = adoption.entry
    tools = _enter(adoption, fields, journal, data)
    try:
        complete, notes = _plan(entry, tools)
        if complete.changes:
            _release(adoption, journal, data)
            adoption = _plan(entry, tools)[0]
            _enter(adoption, fields, journal, data)
        changes.edit(entry, entry.file, entry.take_out)
    except BaseException:
        _release(adoption, journal, data)
        raise
    journal.end()
    return adoption, notes


def _enter(
    adoption: Adoption, fields: dict[str, Any], journal: ledger.Journal, data: Path
) -> list[str]:
    """Put the rules in place and add the server. Gives its tools' names."""
    entry, planned = adoption.entry, list(adoption.changes)
    adoption.backups = changes.back_up(adoption.files, data)
    # What an earlier adoption did, and this one relies on, stays until both are released.
    for other in ledger.adoptions():
        is_namesake = other.entry.name == entry.name
        adoption.changes += [
            change
            for change in other.changes
            if (is_namesake or _narrows(change)) and change not in adoption.changes
        ]
    journal.begin(adoption)
    try:
        for change in planned:
            changes.edit(entry, change.file, change.make)
        return ledger.add(fields, adoption).tools
    except BaseException:
        _release(adoption, journal, data)
        raise


def _release(adoption: Adoption, journal: ledger.Journal, data: Path) -> None:
    entry = adoption.entry
    backups = {file: data / name for file, name in adoption.backups.items()}
    # Before the journal, so that a refusal leaves the adoption standing.
    changes.edit(entry, entry.file, entry.put_back, backups.get(entry.file))
    journal.begin(adoption)
    ledger.remove(adoption)
    in_use = [change for other in ledger.adoptions() for change in other.changes]
    for change in reversed(adoption.changes):
        if change not in in_use:
            changes.edit(entry, change.file, change.undo, backups.get(change.file))
    journal.end()


def _narrows(change: Change) -> bool:
    return isinstance(change, Swap) and change.old is not None


def _report(
    adoption: Adoption, headline: str, notes: list[str], done: bool = True
) -> tuple[Moved, str]:
    entry = adoption.entry
    closing = [f"Restart {entry.host} to see the change."] if done else []
    lines = [headline, *(f"  {file}" for file in adoption.files), *notes, *closing]
    return Moved(entry.name, entry.host, entry.scope, done, adoption.files, notes), "\n".join(lines)
