"""The links from each connected host to the daemon: testing them, and making them again."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from margent_client import claude_files
from margent_client.diagnosis import plugin, probes
from margent_client.diagnosis.fixes import editing, on_file
from margent_client.hosts import claude_code, manifest, plan
from margent_client.hosts.execution import carry_out
from margent_client.hosts.host import Command, Host
from margent_client.hosts.json_file import Document
from margent_client.hosts.registered import document_of, has_entries
from margent_client.hosts.verbs import HOSTS, registration_for
from margent_protocol import mcp_switch, unguarded
from margent_protocol.address import data_folder
from margent_protocol.errors import InputError, MargentError
from margent_protocol.operations.health import REPAIR, Check, Step


def connected() -> list[str]:
    names = [host.name for host in _ours(data_folder())]
    return [plugin.NAME, *names] if claude_files.has_plugin() else names


def in_use(data: str) -> list[Host]:
    """Lists the hosts that `install` or the plugin has connected."""
    by_plugin = [claude_code.HOST] if claude_files.has_plugin() else []
    return list({host.key: host for host in [*by_plugin, *_ours(data)]}.values())


def check(data: str, *, is_answering: bool) -> Iterator[Check]:
    """Checks each connected host. Its programs are run only if the daemon answers."""
    hosts = _ours(data)
    try:
        manifest.load(Path(data))
    except InputError as error:
        fix = on_file("rm", Path(data, manifest.FILE))
        yield Check("hosts", "fault", "the record of `install` cannot be read", str(error), fix)
    yield from plugin.check(data, is_answering=is_answering)
    for host in hosts:
        yield from _check_host(host, data, is_answering)
    if claude_files.has_plugin() or any(host.key == claude_code.HOST.key for host in hosts):
        yield from _check_switch()
    if not (hosts or claude_files.has_plugin()):
        yield Check("hosts", "note", "none is connected yet", fix="margent install")


def register_again(data: Path, *, dry_run: bool) -> Iterator[Step]:
    """Renews the connected hosts' entries, and leaves their permissions as they are."""
    for host in _ours(str(data)):
        what = f"register with {host.name} again"
        try:
            steps = plan.installing([host], registration_for(str(data)), None, data)
            if steps.edits and not dry_run:
                carry_out(steps, data)
        except MargentError as error:
            yield Step(what, "failed", str(error))
        else:
            if files := ", ".join(str(edit.file) for edit in steps.edits):
                yield Step(what, "planned" if dry_run else "done", files)


def _ours(data: str) -> list[Host]:
    """The hosts that `install` has connected, with the parts that they should have."""
    recorded = set()
    with contextlib.suppress(InputError):
        records = manifest.load(Path(data))
        recorded = {record.host for record in records.values() if record.parts}
    # A host that has since been removed is not brought back.
    hosts = [h for h in HOSTS if (h.name in recorded and h.is_present()) or has_entries(h)]
    return [_without_server(host) if mcp_switch.is_off(data) else host for host in hosts]


def _without_server(host: Host) -> Host:
    """Returns a host as `mcp disable` leaves it, which changes only Claude Code."""
    parts = tuple(part for part in host.parts if part.file() != host.servers.file())
    return host._replace(parts=parts) if host.key == claude_code.HOST.key else host


def _check_host(host: Host, data: str, is_answering: bool) -> Iterator[Check]:
    for part in host.parts:
        if not part.find:
            continue
        name, file = f"{host.name} {part.name}", part.file()
        try:
            found = list(part.find(document_of(host, file)))
        except InputError as error:
            yield Check(name, "fault", "the host's file cannot be read", str(error), editing(file))
            continue
        whole: Document = {}
        part.add(whole, registration_for(data))
        wanted = {command.event or "" for command in part.find(whole)}
        if missing := sorted(wanted - {command.event or "" for command in found}):
            summary = f"not registered for {', '.join(missing)}" if found else "not registered"
            yield Check(name, "fault", summary, str(file), REPAIR)
        elif unheard := _unheard_tools(list(part.find(whole)), found):
            yield Check(name, "fault", f"not registered for {unheard}", str(file), REPAIR)
        elif not is_answering:
            yield Check(name, "note", "registered, but not run, since that takes the daemon")
        else:
            outcomes = [_probe(command, data) for command in _distinct(found)]
            worst = max(outcomes, key=lambda outcome: bool(outcome.problem))
            yield probes.as_check(name, worst, REPAIR)


def _unheard_tools(wanted: list[Command], found: list[Command]) -> str:
    """Names the tools that an older registration's matchers leave out."""
    unheard = []
    for hook in wanted:
        heard = {tool for each in found if each.event == hook.event for tool in _tools_of(each)}
        if heard.isdisjoint({"", "*", ".*"}):
            unheard += [tool for tool in _tools_of(hook) if tool and tool not in heard]
    return ", ".join(dict.fromkeys(unheard))


def _tools_of(hook: Command) -> list[str]:
    return [tool.strip("^()$") for tool in hook.matcher.split("|")]


def _distinct(commands: list[Command]) -> list[Command]:
    """Returns one hook for each command line, on the event before a tool if it has one."""
    ranked = sorted(commands, key=lambda command: command.event in unguarded.EVENTS)
    return list(
        {repr(command._replace(event=None, matcher="")): command for command in ranked}.values()
    )


def _probe(command: Command, data: str) -> probes.Outcome:
    words = (
        ("/bin/sh", "-c", command.line)
        if command.line and os.name == "posix"
        else tuple(command.words)
    )
    # Cursor fills this in.
    variables = {
        name: value.replace("${workspaceFolder}", os.path.expanduser("~"))
        for name, value in command.variables.items()
    }
    program = probes.Program(words, variables)
    if command.event is None:
        return probes.server(program, data)
    return probes.hook(program, command.event, data)


def _check_switch() -> Iterator[Check]:
    file = Path(claude_files.settings_file())
    with contextlib.suppress(InputError):
        if document_of(claude_code.HOST, file).get("disableAllHooks"):
            summary = "its settings say disableAllHooks, so no hook runs"
            yield Check(claude_code.HOST.name, "fault", summary, str(file), editing(file))
