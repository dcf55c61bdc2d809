"""typer's complaints about a command line, worded as Margent's other errors are."""

import re
from typing import Any

import typer

from margent_protocol.catalogue import OPERATIONS, tool_name
from margent_protocol.messages import suggesting

_VERBS = [op.declared.verb for op in OPERATIONS.values()]
# What other programs call it, and the names that `batch` and MCP have for a verb.
_MEANT = {
    **dict.fromkeys(["remember", "save", "store"], "add"),
    **dict.fromkeys(["search", "ask"], "query"),
    **dict.fromkeys(["delete", "remove", "rm"], "forget"),
    "ls": "list",
    "version": "--version",
    **{spelling: verb for verb in _VERBS for spelling in (verb.replace(" ", "."), tool_name(verb))},
}


def explain(error: typer.TyperException, words: list[str]) -> str:
    context = getattr(error, "ctx", None)
    command = context.command_path.split() if context else ["margent", *_verb_in(words)]
    cause = _cause(error, context, command[1:]).rstrip(".")
    stop = "" if cause.endswith("?") else "."
    return f"{cause}{stop} See `{' '.join(command)} --help`."


def no_verb(typed: str) -> str:
    problem = f"there is no verb {typed[:100]!r}"
    if meant := _MEANT.get(typed.lower()):
        return f"{problem}. Did you mean {meant!r}?"
    return suggesting(problem, typed, _VERBS)


def _verb_in(words: list[str]) -> list[str]:
    return next((words[:length] for length in (2, 1) if " ".join(words[:length]) in _VERBS), [])


def _cause(error: typer.TyperException, context: Any, verb: list[str]) -> str:
    said = " ".join(error.format_message().replace("Value error, ", "").split())
    if found := re.match(r"No such command .(.*?).\.(?: Did|$)", said):
        return no_verb(" ".join([*verb, found[1]]))
    if said == "Missing command.":
        return f"it needs one of: {', '.join(context.command.commands)}" if verb else "give a verb"
    if found := re.fullmatch(r"Got unexpected extra argument\(s\) \((.*)\)", said):
        return _extra(found[1], context, verb)
    if said.startswith("No such option"):
        flag = getattr(error, "option_name", "")
        flags = [name for each in context.command.params for name in each.opts if name[0] == "-"]
        advice = "Put `--` before text that starts with a hyphen" if _has_arguments(context) else ""
        return suggesting(f"there is no option {flag[:100]!r}", flag, flags, advice, cutoff=0.75)
    return said[:1].lower() + said[1:]


def _extra(words: str, context: Any, verb: list[str]) -> str:
    """Explains a surplus argument, such as a mistyped `list` after `backup`."""
    problem = f"there is an extra argument {words[:100]!r}"
    kin = [other.split()[-1] for other in _VERBS if other.split()[:-1] == verb]
    advice = f"Only these can follow: {', '.join(kin)}" if kin else ""
    if _has_arguments(context):
        advice = "Put quotes around text with spaces"
    return suggesting(problem, words.partition(" ")[0], kin, advice)


def _has_arguments(context: Any) -> bool:
    return any(each.param_type_name == "argument" for each in context.command.params)
