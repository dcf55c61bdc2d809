"""From flags, answers and defaults to what `init` will do. Choosing changes nothing."""

import os
import shlex
from pathlib import Path
from typing import NamedTuple

from margent_client.hosts.verbs import ask_to_allow
from margent_client.init import connections
from margent_client.init.data_folder import check
from margent_client.init.offers import SOURCES, STARTER_LESSONS, Source
from margent_client.questions import ask, confirm, has_terminal
from margent_protocol.address import data_folder
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.operations import local

_NONE = "none"


class Choices(NamedTuple):
    data: Path
    projects: list[str]
    sources: list[Source]
    starter_lessons: bool
    install: bool
    allow_tools: bool | None = None


def choose(op: local.Init) -> Choices:
    """Checks the flags, and then asks for whatever they left open."""
    flagged = Choices(
        Path(data_folder()) if op.data is None else _data_folder(op.data),
        list(dict.fromkeys(map(_project, op.projects))) or _current_project(),
        _sources(op.imports),
        bool(op.starter_lessons),
        bool(op.install),
    )
    return flagged if op.yes or not has_terminal() else _interview(op, flagged)


def _interview(op: local.Init, flagged: Choices) -> Choices:
    data, projects, sources, lessons, install, allow = flagged
    if op.data is None:
        data = ask("Where should Margent keep its data?", str(data), _data_folder)
    if not op.projects:
        projects = _ask_for_projects(projects)
    if projects and not op.imports:
        sources = [source for source in sources if confirm(source.question, True)]
    if op.starter_lessons is None:
        listed = "".join(f"  {lesson.term}: {lesson.value}\n" for lesson in STARTER_LESSONS)
        lessons = confirm(f"Starter lessons:\n{listed}Tell these to every session?", False)
    if names := " and ".join(connections.waiting()):
        if op.install is None:
            install = confirm(f"Connect {names}? This edits its settings, after a backup.", True)
        if install:
            allow = ask_to_allow(names) or None  # a no takes no earlier permission back
    return Choices(data, projects, sources, lessons, install, allow)


def _ask_for_projects(suggested: list[str]) -> list[str]:
    projects = [folder for folder in suggested if confirm(f"Set up the project in {folder}?", True)]
    while folder := ask(
        f"{'Another' if projects else 'A'} project's folder (Enter to go on)",
        "",
        lambda typed: typed and _project(_unquoted(typed)),
    ):
        projects.append(folder)
    return list(dict.fromkeys(projects))


def _sources(typed: list[str]) -> list[Source]:
    names = {name.strip().lower() for each in typed for name in each.split(",")}
    known = [source.name for source in SOURCES]
    if names != {_NONE} and (unknown := sorted(names.difference(known))):
        raise InputError(f"--import takes {', '.join(known)} or only {_NONE}, not {unknown[0]!r}")
    return [source for source in SOURCES if source.name in names or not names]


def _data_folder(typed: str) -> Path:
    check(Path(data_folder()), folder := typed_path(_unquoted(typed)))
    return folder


def _project(typed: str) -> str:
    if not os.path.isdir(folder := typed_path(typed)):
        raise NotFoundError(f"{typed} is not a folder")
    if Path.home().resolve().is_relative_to(folder):
        raise InputError(f"{folder} is no project; give the folder of one")
    return str(folder)


def _current_project() -> list[str]:
    try:
        return [_project(".")]
    except InputError:
        return []


def typed_path(typed: str) -> Path:
    if not typed.strip() or any(character in typed for character in "\0\n"):
        raise InputError(f"{typed!r} is not a folder's path")
    try:
        return Path(os.path.realpath(os.path.expanduser(typed)))
    except FileNotFoundError:
        raise InputError("the current folder has been deleted") from None


def _unquoted(typed: str) -> str:
    """Removes the quotes or escapes of a folder that was dragged into a terminal."""
    try:
        (word,) = shlex.split(typed)
    except ValueError:
        return typed
    return typed if os.path.exists(typed) else word
