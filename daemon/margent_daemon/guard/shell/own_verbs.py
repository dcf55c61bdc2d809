"""Margent's own verbs: those that destroy, loosen the user's limits, or send data away.

The catalogue says which verbs destroy, and how each one's words are read.
"""

import functools
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from margent_daemon.guard.shell.collector import Report
from margent_daemon.guard.shell.invocation import UNKNOWN, Arguments, Invocation
from margent_protocol.declaration import AnyOperation, Effect, Field, fields_of
from margent_protocol.synonyms import after_common_options, in_usual_spelling
from margent_protocol.wire import AGENT_VARIABLES

Fields = Mapping[str, Any]

_PROGRAM = re.compile(r"(?:.*\\)?margent(?:[-_]cli|_client(?:\.\w+)?)?(?:\.exe|\.cmd)?", re.I)
_AGENT_MARKS = frozenset(AGENT_VARIABLES)  # by which the daemon tells an agent from the user


class Request(NamedTuple):
    op: type[AnyOperation]
    fields: Fields


def _always(_: Fields) -> bool:
    return True


def _with(*names: str) -> Callable[[Fields], bool]:
    return lambda fields: any(map(fields.get, names))


def _without(name: str) -> Callable[[Fields], bool]:
    return lambda fields: not fields.get(name)


def _switches_on(fields: Fields) -> bool:
    return str(fields.get("switch") or "off").lower() != "off"


# Whether these lift a limit depends on the memory that they name.
MEMORY_EDITS = ("edit", "undo", "mute", "settle")
# For each verb that is not declared to destroy: its rule, and the requests that fall under it.
VERBS: Mapping[str, tuple[str, Callable[[Fields], bool]]] = {
    "guard off": ("guard-off", _always),
    "uninstall": ("guard-off", _always),
    "projects ignore": ("guard-off", _without("undo")),
    "trust": ("trust-repository", _without("undo")),
    "rules import": ("trust-repository", _always),
    "init": ("trust-repository", _with("yes", "imports")),
    "forget": ("margent-delete", _always),
    "unshare": ("margent-delete", _always),
    "gateway remove": ("margent-delete", _always),
    "gates off": ("margent-limits", _always),
    "projects add": ("margent-limits", _always),
    "import": ("margent-limits", _always),
    "data move": ("margent-expose", _always),
    "sync remote": ("margent-expose", _with("url", "remove")),
    "sync auto": ("margent-expose", _switches_on),
    "sync conversations": ("margent-expose", _switches_on),
    "share": ("margent-expose", _with("anyway")),
    "serve-http": ("margent-expose", _with("bind", "allow_writes", "allow_host", "allow_origin")),
    **dict.fromkeys(MEMORY_EDITS, ("margent-limits", _always)),
}
# For each setting that can loosen a limit: its rule, and the value that never does.
SETTINGS: Mapping[str, tuple[str, str | None]] = {
    "guard": ("guard-off", "true"),
    "guard_rules": ("guard-off", "block"),
    "guard_paths": ("guard-off", "block"),
    "guard_commands": ("guard-off", "block"),
    "many_dependents": ("guard-off", None),
    "hints": ("margent-limits", "true"),
    "hint_budget_chars": ("margent-limits", None),
    "rule_budget_chars": ("margent-limits", None),
    "brief_budget_tokens": ("margent-limits", None),
    "pause_hours": ("margent-limits", None),
    "capture": ("margent-limits", None),
    "backup_daily": ("margent-limits", "true"),
    "backup_max_mb": ("margent-limits", None),
    "sync_auto": ("margent-expose", "false"),
    "sync_conversations": ("margent-expose", "false"),
}


def judge(run: Invocation, report: Report) -> None:
    """Flags a run of Margent that the user should decide on."""
    if run.program in ("env", "unset", "export", "declare", "exec"):
        report.hides_agent |= _hides_agent(run)
    if not _PROGRAM.fullmatch(run.program):
        return
    typed = _request_in(run.words[1:])
    if not typed:
        if "--yes" in run.words and UNKNOWN in "".join(run.words[1:3]):
            report.flag("margent-delete", run, "its verb is only known when it runs")
        return
    for request in _batch(run.stdin) if typed.op.declared.verb == "batch" else [typed]:
        if not request:
            report.flag("guard-off", run, "its requests cannot be read from the line")
        elif report.hides_agent and request.op.declared.effect is not Effect.READS:
            report.flag("margent-limits", run, "it would count as the user's own command")
        if request and (rule := _rule_for(request)):
            is_edit = request.op.declared.verb in MEMORY_EDITS
            report.flag(rule, run, memory=str(request.fields.get("id")) if is_edit else None)


def _hides_agent(run: Invocation) -> bool:
    given = run.arguments("-u --unset -C --chdir -a", in_front=True)
    match run.program:
        case "env":
            is_emptied = given.has("-i --ignore-environment") or given.operands[:1] == ["-"]
            return is_emptied or not _AGENT_MARKS.isdisjoint(given.values("-u --unset"))
        case "exec":
            return given.has("-c")
        case "unset":
            return not _AGENT_MARKS.isdisjoint(given.operands)
    return not _AGENT_MARKS.isdisjoint(run.words) and (given.has("-n") or "+x" in run.words)


def _rule_for(request: Request) -> str | None:
    declared, fields = request.op.declared, request.fields
    if fields.get("dry_run"):
        return None
    if declared.verb == "config set":
        return _rule_for_setting(str(fields.get("key")), str(fields.get("value")))
    if declared.verb == "projects ignore" and fields.get("undo"):
        return "margent-limits"  # a private folder would be recorded again
    if declared.verb in VERBS:
        rule, applies = VERBS[declared.verb]
        return rule if applies(fields) else None
    return "margent-delete" if declared.effect is Effect.DESTROYS and fields.get("yes") else None


def _rule_for_setting(key: str, value: str) -> str | None:
    name = key.partition(".")[0].replace("-", "_")
    rule, harmless = SETTINGS.get("guard_rules" if UNKNOWN in name else name, (None, None))
    return None if value == harmless else rule


def _operations() -> Mapping[str, type[AnyOperation]]:
    """The catalogue, imported late because most lines do not run Margent."""
    from margent_protocol.catalogue import OPERATIONS

    return OPERATIONS


def _request_in(typed: Sequence[str]) -> Request | None:
    """What a command line asks for. None if that is help, or no known verb.

    The real parser takes longer to load than a hook may wait, and its options can act.
    """
    words = in_usual_spelling(typed)
    first = _next_word(words, 0)
    second = _next_word(words, first + 1)
    for named in ([*words[first : first + 1], *words[second : second + 1]], words[first:][:1]):
        if op := _operations().get(".".join(named)):
            fields = _fields_in(op, words[second + 1 :] if named[1:] else words[first + 1 :])
            return None if fields is None else Request(op, fields)
    return None


def _next_word(words: Sequence[str], at: int) -> int:
    """The position of a verb's next word, past any common options and a `--`."""
    at = after_common_options(words, at)
    return after_common_options(words, at + 1) if "--" in words[at : at + 1] else at


def _fields_in(op: type[AnyOperation], words: Sequence[str]) -> Fields | None:
    flags, positional = _spelling_of(op)
    valued = [flag for flag, field in flags.items() if field.type not in (bool, bool | None)]
    given = Arguments(words, " ".join([*valued, "--instance"]))
    if given.has("--help -h"):
        return None
    fields: dict[str, Any] = dict(zip(positional, given.operands, strict=False))
    if any(word.startswith(UNKNOWN) for word in given.operands[len(positional) :]):
        fields["yes"] = True  # as in `purge ID $FLAGS`
    return fields | {
        flags[flag].name: value or True for flag, value in given.options if flag in flags
    }


@functools.cache
def _spelling_of(op: type[AnyOperation]) -> tuple[dict[str, Field], list[str]]:
    """An operation's fields by their flags, and the names of its positional ones."""
    fields = fields_of(op)
    flags = {flag: field for field in fields for flag in (field.flag, field.also) if flag}
    return flags, [field.name for field in fields if field.flag is None]


def _batch(stdin: str) -> Iterator[Request | None]:
    """Each line's request, or None for one that could be any."""
    for line in filter(str.strip, stdin.split("\n")):
        try:
            fields = json.loads(line)
            yield Request(_operations()[fields["op"].replace(" ", ".")], fields)
        except (ValueError, LookupError, TypeError, AttributeError):
            yield None
