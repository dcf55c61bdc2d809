"""The shell commands that an awk program spells out."""

import re

from margent_daemon.guard.shell.invocation import SOMETHING, Invocation
from margent_daemon.text import lazy_regex

PROGRAMS = frozenset({"awk", "gawk", "mawk", "nawk"})

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_TOKEN = lazy_regex.regex(rf"(?<=[{{}};~(!&|])\s*/(?:[^/\\\n]|\\.)+/|{_STRING}|\|\||\$?\w+|[^ \t]")
_ENDS = frozenset(";{}|>\n")
_LONGEST_CHARS = 2_000
_MOST_TOKENS = 50  # of one expression
_SHELL = lazy_regex.regex(r"(?:sudo )?(?:\S*/)?(?:ba|z|da)?sh")


def commands_of(run: Invocation) -> list[str]:
    """Lists what `system()` and pipes would run."""
    tokens, found, printed = _tokens(run), [], ""
    variables: dict[str, str] = {}

    def text_at(at: int) -> str:
        return variables.get("".join(tokens[at : at + 1])) or _text(tokens, at)

    for at, token in enumerate(tokens):
        if token == "=":
            variables[tokens[at - 1]] = _text(tokens, at + 1)
        elif token in ("print", "printf"):
            printed = text_at(at + 1)
        elif token == "system" and tokens[at + 1 : at + 2] == ["("]:
            found.append(text_at(at + 2))
        elif token == "|" and tokens[at + 1 : at + 2] == ["getline"]:
            found.append(text_at(at - 1))
        elif token == "|":
            command = text_at(at + 1)
            found.append(printed if _SHELL.fullmatch(command) else command)
    return [command for command in found if command]


def output_of(run: Invocation) -> str:
    """Returns what the program prints, if it is one `print` that starts with a literal."""
    tokens = _tokens(run)
    prints = [at for at, token in enumerate(tokens) if token in ("print", "printf")]
    text = _text(tokens, prints[0] + 1) if len(prints) == 1 else ""
    return text if text[:1].isalpha() else SOMETHING


def _tokens(run: Invocation) -> list[str]:
    given = run.arguments("-F -v -f -i -e --source", in_front=True)
    scripts = given.values("-e --source") or ([] if given.has("-f") else given.operands[:1])
    return [
        each.lstrip(" \t") for each in _TOKEN.findall(";".join(["", *scripts])[:_LONGEST_CHARS])
    ]


def _text(tokens: list[str], start: int) -> str:
    """Joins an expression's literals, with a mark for each part that is computed."""
    text, depth = "", 0
    for token in tokens[start : start + _MOST_TOKENS]:
        depth += {"(": 1, ")": -1}.get(token, 0)
        if token in _ENDS or depth < 0:
            break
        if token.startswith('"'):
            literal = re.sub(r'\\(["\\])', r"\1", token[1:-1].replace("\\n", "\n"))
            text += literal.replace("\\047", "'").replace("%s", SOMETHING)
        elif token == ",":
            text += " "
        elif token not in ("(", ")", "sprintf") and not text.endswith(SOMETHING):
            text += SOMETHING
    return text
