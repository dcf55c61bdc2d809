"""Carrying out the choices. Each step stands by itself, and changes nothing when repeated."""

import contextlib
import os
import textwrap
from pathlib import Path

import msgspec

from margent_client.connection import Connection
from margent_client.hosts import verbs as hosts
from margent_client.init import connections, findings
from margent_client.init.choices import Choices, choose
from margent_client.init.data_folder import move
from margent_client.init.offers import STARTER_CATEGORY, STARTER_LESSONS, Source
from margent_client.init.proof import prove
from margent_client.requests import Daemon
from margent_protocol import frames
from margent_protocol.address import data_folder
from margent_protocol.errors import InputError, MargentError
from margent_protocol.operations import admin, local, memory

_GLOBAL = "global"


def run(op: local.Init, instance: str | None) -> frames.Result:
    choices = choose(op)
    old = Path(data_folder())
    remarks = move(old, choices.data) if choices.data != old else []
    with contextlib.closing(Connection()) as connection:
        start = _Start(Daemon(connection, instance))
        start.tell(f"Data folder: {choices.data}", *remarks)
        start.model()
        projects = [start.project(folder, choices.sources) for folder in choices.projects]
        if not projects:
            start.tell("No project was set up. Run `margent init` in one, or give --project DIR.")
        lessons = start.starter_lessons() if choices.starter_lessons else 0
        states = start.hosts(choices)
        started = [project for project in projects if project]
        folders = [project.dir for project in started]
        learnt, shown = findings.gather(start.daemon, folders)
        proof = None
        if not learnt:
            proof, answered = prove(start.daemon, folders or [os.sep])
            shown += f"\n\n{answered}"
    result = local.Initialised(
        str(choices.data), started, lessons, states, start.problems, proof, learnt
    )
    text = "\n".join([*start.lines, "", shown])
    return frames.Result(msgspec.json.encode(result), text, status=int(bool(start.problems)))


class _Start:
    """The steps, and their report. One that is refused does not hold up the others."""

    def __init__(self, daemon: Daemon) -> None:
        self.daemon = daemon
        self.lines: list[str] = []
        self.problems: list[str] = []

    def tell(self, heading: str, *details: str) -> None:
        self.lines += [heading, *(textwrap.indent(detail, "  ") for detail in details)]

    def model(self) -> None:
        try:
            self.daemon.call(admin.Embed(no_wait=True), os.sep)
        except MargentError as reason:
            self.tell(f"Searches go by words alone until you run `margent embed`: {reason}")

    def project(self, folder: str, sources: list[Source]) -> local.ProjectStarted | None:
        # `projects add` would move it into a chosen instance, and such a choice binds nothing.
        is_chosen = self.daemon.instance is not None or os.environ.get("MARGENT_INSTANCE")
        try:
            if is_chosen:
                self.daemon.call(memory.List(limit=0), folder)  # refused if it is ignored
            else:
                self.daemon.call(admin.ProjectsAdd(folder), folder)
        except InputError as reason:
            self.tell(self._left_out("a project", reason))
            return None
        started, reports = local.ProjectStarted(folder, {}), []
        for source in sources:
            try:
                result, text = self.daemon.call(source.operation(folder), folder)
            except InputError as reason:
                reports.append(self._left_out(f"the {source.name}", reason))
            else:
                started.imports[source.name] = result
                reports.append(f"{source.summary}: {text}")
        self.tell(f"Project: {folder}", *reports)
        return started

    def starter_lessons(self) -> int:
        """Adds the starter lessons, but none that was since edited or forgotten."""
        daemon, known = self.daemon._replace(instance=_GLOBAL), set[str]()
        for forgotten in (False, True):
            wanted = memory.List(category=STARTER_CATEGORY, forgotten=forgotten)
            known |= {lesson.term for lesson in daemon.call(wanted, os.sep)[0].memories}
        new = [lesson for lesson in STARTER_LESSONS if lesson.term not in known]
        for lesson in new:
            daemon.call(lesson, os.sep)
        listing = f"`margent list --category {STARTER_CATEGORY}` shows them."
        self.tell(f"Starter lessons: {len(new) or 'none'} added. {listing}")
        return len(new)

    def hosts(self, choices: Choices) -> dict[str, str]:
        report = ""
        if choices.install:
            try:
                _, report = hosts.install(
                    local.Install(allow_tools=choices.allow_tools), may_ask=False
                )
            except InputError as reason:
                report = self._left_out("connecting", reason)
        states = connections.states()
        self.tell(report or "\n".join(f"{name} {state.value}" for name, state in states.items()))
        return {name: state.name.lower() for name, state in states.items()}

    def _left_out(self, what: str, reason: InputError) -> str:
        self.problems.append(str(reason))
        return f"Left out {what}: {reason}"
