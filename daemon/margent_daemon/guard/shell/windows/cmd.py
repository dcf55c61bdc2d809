"""A line for `cmd /c`: its deletes and writes, and the programs that it runs."""

import re
from collections.abc import Iterator

from margent_daemon.guard.shell.collector import Report
from margent_daemon.guard.shell.expansion import Scope
from margent_daemon.guard.shell.invocation import SOMETHING, Invocation
from margent_daemon.guard.shell.windows import places
from margent_daemon.guard.shell.windows.values import Walk

_TOKEN = re.compile(r'\d?>&\d|\d?>>?|[&|()\n]|(?:"[^"]*"?|\^.|[^\s&|()>"])+')
_SWITCHES = re.compile(r"(?://?[A-Za-z?](?::[-\w]*)?)+")
_CONDITION = re.compile(
    r'(?i)\bif\s+(?:/i\s+)?(?:not\s+)?(?:(?:exist|defined|errorlevel)\s+(?:"[^"]*"|\S+)|\S{1,200}==\S+)'
)
_LOOP = re.compile(r"(?i)\bfor\s([^%&]{0,200})%%?(\w)\s+in\s*\(([^)]{0,500})\)\s*do\b([^&\n]*)")
_MOST_TURNS = 20


def script(text: str, walk: Walk, report: Report, scope: Scope) -> None:
    text = _LOOP.sub(_unrolled, _CONDITION.sub("", text))
    walk.spend(len(text))
    scope = scope.child()
    for tokens in _commands(text):
        words, targets = [], []
        for token in (rest := iter(tokens)):
            if re.fullmatch(r"\d?>>?", token):
                targets.append((_word(next(rest, ""), report, scope), ">>" in token))
            elif not re.fullmatch(r"\d?>&\d|(?i:call|else)", token):
                words.append(_word(token, report, scope))
        run = Invocation(tuple(words) or ("",), scope.cwd, "", scope.is_remote)
        output = _output(run, walk, report, scope)
        for target, is_appended in targets:
            places.write(run, report, [target], output, is_appended=is_appended)


def _unrolled(loop: re.Match[str]) -> str:
    options, name, listed, body = loop.groups()
    below = "**/" if "/r" in options.lower() else ""
    items = [f"{SOMETHING}*"] if "/f" in options.lower() else re.findall(r'[^\s,"]+', listed)
    pieces = re.split(rf"%%?~?{name}", body)
    return " & ".join((below + item).join(pieces) for item in items[:_MOST_TURNS])


def _commands(text: str) -> Iterator[list[str]]:
    tokens: list[str] = []
    for token in [*_TOKEN.findall(text), "&"]:
        if token not in "&|()\n":
            tokens.append(token)
        elif tokens:
            yield tokens
            tokens = []


def _word(token: str, report: Report, scope: Scope) -> str:
    def value(found: re.Match[str]) -> str:
        return scope.cwd if found[1].lower() == "cd" else places.variable(found[1], report.place)

    return re.sub(r"%(\w+)%", value, re.sub(r'\^(.)|"', r"\1", token))


def _output(run: Invocation, walk: Walk, report: Report, scope: Scope) -> str:
    first, *rest = run.words
    if attached := re.fullmatch(r"(?i)@?(rd|rmdir|del|erase)(/.*)", first):  # as in `rd/s/q`
        first, rest = attached[1], [attached[2], *rest]
    switches = "".join(filter(_SWITCHES.fullmatch, rest)).lower()
    named = [places.spelled(w, report.place) for w in rest if not _SWITCHES.fullmatch(w)]
    report.commands[run.words] = None
    match program := places.program_of(first.lstrip("@")):
        case _ if "/?" in switches:
            pass
        case "echo" | "rem" | "":
            return " ".join(rest)
        case "cd" | "chdir" | "pushd" if named:
            scope.cwd = run.path(" ".join(named))
        case "rd" | "rmdir":
            if "/s" in switches:  # otherwise only an empty folder goes
                places.delete(run, report, named, is_recursive=True)
        case "del" | "erase":
            places.delete(run, report, _deleted(named, switches), is_recursive=False)
        case "move" | "copy" | "type":
            same = {"move": "mv", "copy": "cp", "type": "cat"}[program]
            return walk.native(run._replace(words=(same, *named)), scope)
        case _:
            return walk.native(run._replace(words=(program, *rest)), scope)
    return ""


def _deleted(named: list[str], switches: str) -> Iterator[str]:
    """What `del` selects: with `/s` in every folder below, and of a folder all its files."""
    for word in named:
        folder, slash, name = word.rpartition("/")
        if name in ("", ".", "..") or ("/s" in switches and not re.search(r"[.*]", name)):
            yield f"{word}/*"
        else:
            yield f"{folder}{slash}**/{name}" if "/s" in switches else word
