"""Carrying Claude Code's permission rules and hook matchers over to republished names. No I/O.

The old rules stay, since another scope may have a server of the same name. What names the server
is translated as text, which covers tools that it gains later. What reaches its tools in some
other way, such as `mcp__(time|git)__.*`, gets the names of the tools that it reaches today.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from margent_client.adoption.changes import Change, Swap, Widening, at
from margent_client.hosts.host import existing
from margent_client.hosts.json_file import Document
from margent_protocol import catalogue
from margent_protocol.errors import InputError
from margent_protocol.operations.gateway import republished_name

_PLAIN_MATCHER = re.compile(r"[\w|, -]+")  # whole names; anything else is a regular expression


class Renaming(NamedTuple):
    server: str
    tools: Sequence[str]
    fronts: Sequence[str]  # how the host's names for Margent's tools start: mcp__margent
    neighbours: Sequence[str]  # the gateway's servers that the user added by hand

    @property
    def old(self) -> str:
        return f"mcp__{self.server}"

    @property
    def mention(self) -> re.Pattern[str]:
        return re.compile(rf"{re.escape(self.old)}(?=__|(?![\w-]))")

    def pairs(self) -> Iterator[tuple[str, str]]:
        """Each tool's old and new name."""
        for tool in self.tools:
            old = f"{self.old}__{re.sub('[^A-Za-z0-9_-]', '_', tool)}"
            for front in self.fronts:
                yield old, f"{front}__{republished_name(self.server, tool)}"


def changes_for(file: str, settings: Document, renaming: Renaming) -> list[Change]:
    changes: list[Change] = list(narrowings(file, settings, renaming))
    for kind in ("allow", "ask", "deny"):
        keys = ["permissions", kind]
        rules = [rule for rule in at(settings, keys, []) if isinstance(rule, str)]
        if kind == "allow":  # the host skips an allow rule with a wildcard in the server's name
            rules = [rule for rule in rules if re.match(r"mcp__[^*]+?(__|$)", rule)]
            rules = [rule for rule in rules if rule not in _blankets(renaming)]
            _refuse_gains(file, rules, renaming)
        texts = [new for rule in rules for new in _translated_rule(rule, renaming)]
        wanted = texts + _missed(renaming, _covers, rules, rules + texts)
        changes += [
            Swap(file, keys, None, [new]) for new in dict.fromkeys(wanted) if new not in rules
        ]
    for event in existing(settings, "hooks", {}):
        for group in at(settings, ["hooks", event], []):
            if ending := _further_alternatives(file, group, renaming):
                changes.append(Widening(file, event, group, ending))
    return changes


def _blankets(renaming: Renaming) -> dict[str, str]:
    return {rule: front for front in renaming.fronts for rule in (front, f"{front}__*")}


def narrowings(file: str, settings: Document, renaming: Renaming) -> Iterator[Swap]:
    """Replaces a rule that allows all of Margent's tools with one for each present tool."""
    keys = ["permissions", "allow"]
    rules = at(settings, keys, [])
    present = list(rules)
    tools = [
        *catalogue.TOOLS,
        catalogue.MORE,
        *(f"{neighbour}__*" for neighbour in renaming.neighbours),
    ]
    for rule in rules:
        if isinstance(rule, str) and (front := _blankets(renaming).get(rule)):
            new = [name for tool in tools if (name := f"{front}__{tool}") not in present]
            present += new
            yield Swap(file, keys, rule, new)


def _refuse_gains(file: str, allowed: list[str], renaming: Renaming) -> None:
    for old, new in renaming.pairs():
        gains = [rule for rule in allowed if _covers(rule, new)]
        if gains and not any(_covers(rule, old) for rule in allowed):
            raise InputError(f"the rule {gains[0]} in {file} would newly allow {new}; narrow it")


def _translated_rule(rule: str, renaming: Renaming) -> list[str]:
    start = f"{renaming.old}__"
    if rule == renaming.old or (rule.endswith("*") and fnmatchcase(start, rule)):
        tool = "*"
    elif rule.startswith(start):
        tool = rule.removeprefix(start)
    else:
        return []
    return [f"{front}__{renaming.server}__{tool}" for front in renaming.fronts]


def _further_alternatives(file: str, group: Any, renaming: Renaming) -> str:
    for handler in existing(group, "hooks", []):
        if re.search(renaming.mention, str(handler)):
            raise InputError(
                f"a hook in {file} names {renaming.old} outside its matcher, and would stop working"
            )
    matcher = group.get("matcher") if isinstance(group, dict) else None
    if not isinstance(matcher, str) or matcher in ("", "*"):
        return ""
    is_plain = _PLAIN_MATCHER.fullmatch(matcher)
    parts = _names_in(matcher) if is_plain else [matcher]
    named = renaming.mention
    texts = [
        named.sub(f"{front}__{renaming.server}", part)
        for part in parts
        for front in renaming.fronts
        if named.search(part)
    ]
    try:
        missed = _missed(renaming, _matches, [matcher], [matcher, *texts])
    except re.error as error:
        if "mcp" not in matcher:
            return ""
        raise InputError(f"cannot read the hook matcher {matcher!r} in {file}: {error}") from None
    added = texts + [name if is_plain else f"^{name}$" for name in missed]
    return "".join(f"|{new}" for new in added if f"|{new}|" not in f"|{matcher}|")


def _missed(
    renaming: Renaming, reaches: Callable[[str, str], bool], before: list[str], after: list[str]
) -> list[str]:
    return [
        new
        for old, new in renaming.pairs()
        if any(reaches(one, old) for one in before) and not any(reaches(one, new) for one in after)
    ]


def _covers(rule: str, tool: str) -> bool:
    return fnmatchcase(tool, rule) or (rule.count("__") == 1 and tool.startswith(f"{rule}__"))


def _matches(matcher: str, tool: str) -> bool:
    if _PLAIN_MATCHER.fullmatch(matcher):
        return tool in _names_in(matcher)
    return bool(re.search(matcher, tool))


def _names_in(matcher: str) -> list[str]:
    return re.findall(r"[\w-]+", matcher)
