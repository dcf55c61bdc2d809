"""Which outcome a finding gets. The user may choose any; a repository only a stricter one."""

import functools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from margent_daemon.guard import sensitivity, shell
from margent_daemon.runtime.settings import SettingsFile, checked
from margent_daemon.text import globs
from margent_daemon.text.decoder import text_of
from margent_daemon.text.layout import gist
from margent_protocol import toml
from margent_protocol.errors import InputError
from margent_protocol.messages import suggesting
from margent_protocol.operations.guard import Outcome

RULES = sensitivity.RULES | shell.RULES
REPOSITORY_FILE = ".margent.toml"

_LARGEST_FILE_BYTES = 64 * 1024
_PROBLEM_CHARS = 300
_TABLES = ("guard_rules", "guard_paths", "guard_commands")


def strictness(outcome: Outcome) -> int:
    return get_args(Outcome).index(outcome)


class Choice(NamedTuple):
    outcome: Outcome
    set_by: str | None = None
    glob: str | None = None


class Layer(NamedTuple):
    """What one file sets."""

    file: str
    rules: Mapping[str, Outcome] = {}
    paths: Mapping[str, Outcome] = {}
    commands: Mapping[str, Outcome] = {}
    problems: Sequence[str] = ()


class Policy(NamedTuple):
    user: Layer
    repositories: Sequence[Layer]

    @property
    def problems(self) -> list[str]:
        layers = (self.user, *self.repositories)
        return [problem for layer in layers for problem in (*layer.problems, *_misspelt(layer))]

    def for_rule(self, rule: str | None, default: Outcome | None = None) -> Choice:
        return _strictest(self._users(rule, default), *self._repositories(rule))

    def for_file(self, rule: str | None, matches: Callable[[str], bool]) -> Choice:
        """Decides a write's outcome. The user's last matching glob overrides the rule's."""
        *_, chosen = self._users(rule), *_matching(self.user, self.user.paths, matches)
        added = [c for each in self.repositories for c in _matching(each, each.paths, matches)]
        return _strictest(chosen, *self._repositories(rule), *added)

    def for_commands(self, simple: Sequence[str]) -> Choice:
        matches = functools.partial(globs.names_command, commands=simple)
        *_, chosen = Choice("silent"), *_matching(self.user, self.user.commands, matches)
        added = [c for each in self.repositories for c in _matching(each, each.commands, matches)]
        return _strictest(chosen, *added)

    def _users(self, rule: str | None, default: Outcome | None = None) -> Choice:
        if rule and rule in self.user.rules:
            return Choice(self.user.rules[rule], self.user.file)
        return Choice(default or (RULES[rule].outcome if rule else "silent"))

    def _repositories(self, rule: str | None) -> list[Choice]:
        return [
            Choice(r.rules[rule], r.file) for r in self.repositories if rule and rule in r.rules
        ]


def in_force(config: SettingsFile, roots: Sequence[str]) -> Policy:
    settings, problems = config.load()
    file = str(config.path)
    paths, unusable = _usable(file, settings.guard_paths)
    user = Layer(file, settings.guard_rules, paths, settings.guard_commands, problems + unusable)
    return Policy(user, [_of_repository(os.path.join(root, REPOSITORY_FILE)) for root in roots])


def check_entry(table: str, name: str) -> None:
    """Refuses what `config set TABLE.NAME` could store to no effect."""
    if not name.strip():
        raise InputError(f"an entry of {table} needs a name")
    if table == "guard_rules" and name not in RULES:
        raise InputError(_no_such_rule(name))
    if table == "guard_paths":
        globs.check(name)


def _no_such_rule(name: str) -> str:
    return suggesting(
        f"there is no rule {name!r}", name, RULES, "`margent guard rules` lists them."
    )


def _strictest(*choices: Choice) -> Choice:
    return max(choices, key=lambda choice: strictness(choice.outcome))


def _matching(
    layer: Layer, table: Mapping[str, Outcome], matches: Callable[[str], bool]
) -> list[Choice]:
    return [Choice(outcome, layer.file, glob) for glob, outcome in table.items() if matches(glob)]


def _misspelt(layer: Layer) -> Iterator[str]:
    for name in sorted(layer.rules.keys() - RULES.keys()):
        yield gist(f"{layer.file}: {_no_such_rule(name)}", _PROBLEM_CHARS)


def _usable(file: str, paths: Mapping[str, Outcome]) -> tuple[dict[str, Outcome], list[str]]:
    usable, problems = {}, []
    for glob, outcome in paths.items():
        try:
            globs.check(glob)
            usable[glob] = outcome
        except InputError as error:
            problems.append(gist(f"{file}: {error}", _PROBLEM_CHARS))
    return usable, problems


def _of_repository(file: str) -> Layer:
    try:
        if not os.path.isfile(file):
            return Layer(file)
        if os.path.getsize(file) > _LARGEST_FILE_BYTES:
            return Layer(file, problems=[f"{file} is over {_LARGEST_FILE_BYTES // 1024} KB"])
        return _parsed(file, Path(file).read_bytes())
    except (OSError, ValueError, InputError) as error:
        return Layer(file, problems=[f"{file} cannot be read: {error}"])


@functools.lru_cache(maxsize=32)
def _parsed(file: str, content: bytes) -> Layer:
    """Reads a policy file. A mistake costs only its own table."""
    written = toml.loads(text_of(content))
    tables: list[dict[str, Outcome]] = []
    problems = [f"{file}: a repository cannot set `guard`"] if "guard" in written else []
    for key in _TABLES:
        try:
            tables.append(checked(key, written.get(key, {})))
        except InputError as error:
            tables.append({})
            problems.append(gist(f"{file}: {key} is left out: {error}", _PROBLEM_CHARS))
    rules, paths, named = tables
    paths, unusable = _usable(file, paths)
    return Layer(file, rules, paths, named, problems + unusable)
