"""The judgement of one simple command, and what it would print."""

import re

from margent_daemon.guard.shell import (
    awk_scripts,
    databases,
    files,
    git,
    own_verbs,
    processes,
    reverts,
    teardown,
    wrappers,
)
from margent_daemon.guard.shell.collector import Report
from margent_daemon.guard.shell.invocation import FETCHED, SOMETHING, UNKNOWN, Invocation
from margent_daemon.text import lazy_regex

SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh"})

_JUDGES = {**files.PROGRAMS, **databases.PROGRAMS, **processes.PROGRAMS, "git": git.judge}
_INTERPRETER = lazy_regex.regex(r"python[\d.]*|node|ruby|perl|php|deno|bun|pwsh")
_INLINE = "-c -e -E -r --eval -p"
_ONE_LINER_CHARS = 1_000
_DOWNLOADERS = frozenset({"curl", "wget", "fetch", "http", "https", "xh", "nc", "ncat"})
# Their input is taken to pass through, though it may not come out as it went in.
REWRITERS = frozenset({"grep", "egrep", "head", "tail", "tr"})
_FILTERS = REWRITERS | {"sort", "uniq", "tee", "pv"}
# A call with a literal argument, at the start of a statement, in a one-liner.
_TREE_REMOVAL = lazy_regex.regex(
    r"""(?:^|[;\n])[ \t]*(?:[\w.:]*|require\(['"][\w:]+['"]\)\.)"""
    r"(?:rmtree|rmSync|rmdirSync|removeSync|remove_tree|rm_rf?|remove_dir)[( ]"
    r"""(?:os\.path\.expanduser\(|Path\()?['"]([^'"]+)['"]\s*(?:[,);]|$)"""
)
# A one-liner that lists files by a literal glob and removes each.
_GLOB = lazy_regex.regex(r"""\bglob[( ]['"]([^'"\n]+)['"]""")
_FILE_REMOVAL = lazy_regex.regex(r"\bos\.remove\(|\bunlink\b|\bFile\.delete\b")
_SHELL_CALL = lazy_regex.regex(
    r"""(?:^|[;\n])[ \t]*(?:os\.system|subprocess\.\w+|(?:require\([^)\n]*\)\.)?execSync)"""
    r"""\((['"])([^\n]*?)\1\s*[,)]"""
)
_OPENED_TO_WRITE = lazy_regex.regex(r"""\bopen\(['"]([^'"\n]+)['"], *['"][wa]""")
_SQL_CALL = lazy_regex.regex(r"""\.execute(?:script)?\((['"])([^\n]*?)\1\s*\)""")


def judge(run: Invocation, report: Report) -> None:
    program = run.program
    if own := _JUDGES.get("mkfs" if program.startswith(("mkfs.", "newfs_")) else program):
        own(run, report)
    teardown.judge(run, report)
    own_verbs.judge(run, report)
    reverts.judge(run, report)
    if program == "find" and "-delete" in run.words and "-empty" not in run.words:
        files.delete(run, report, wrappers.found_by(run), is_recursive=True)
    elif _INTERPRETER.fullmatch(program):
        _judge_code(run, report)


def script_of(run: Invocation, report: Report) -> str | None:
    """The text that a shell would run, as far as the line itself gives it."""
    if run.program in SHELLS or run.program in ("source", "."):
        given = run.arguments("-o -O --rcfile --init-file", in_front=True)
        if given.has("-n --version --help"):
            return None
        if given.has("-c"):
            return "".join(given.operands[:1])
        return _source(run, report, [] if given.has("-s") else given.operands)
    if _INTERPRETER.fullmatch(run.program):
        return "\n".join(call for _, call in _SHELL_CALL.findall(_one_liner(run))) or None
    script = report.contents.get(run.path(run.words[0]), "") if "/" in run.words[0] else ""
    if script == FETCHED and run.program.endswith(".sh"):
        return script
    return script if re.match(r"#!.*\b(?:ba|z|da)?sh\b", script[:100]) else None


def output_of(run: Invocation, report: Report) -> str:
    program, rest = run.program, run.words[1:]
    if program in _DOWNLOADERS or (program == "base64" and run.arguments().has("-d -D --decode")):
        return FETCHED
    match program:
        case "echo":
            return " ".join(rest[1:] if rest[:1] in (("-e",), ("-n",)) else rest).replace(
                "\\n", "\n"
            )
        case "printf":
            return "\n".join(rest[1:] if rest[:1] in (("%s\\n",), ("%s",)) else rest).replace(
                "\\n", "\n"
            )
        case "cat":
            return "\n".join(_source(run, report, [w]) for w in run.arguments().operands or ["-"])
        case "yes":
            return "yes"
        case "pwd":
            return run.cwd
        case "mktemp":
            return f"{''.join(report.place.temp[:1])}/tmp.{UNKNOWN}XXXXXX"
        case "git" if rest == ("rev-parse", "--show-toplevel"):
            return report.place.root or SOMETHING
        case "git":
            return reverts.output_of(run)
        case "which" | "realpath" if len(rest) == 1:
            return rest[0]
        case "find":
            return "\n".join(wrappers.found_by(run))
        case "ls" if (names := run.arguments().operands) and all("*" in name for name in names):
            return "\n".join(names)
    if FETCHED in run.stdin:
        return FETCHED
    if program in awk_scripts.PROGRAMS:
        return awk_scripts.output_of(run)
    is_selection = program in ("grep", "egrep") and "**" in run.stdin
    return run.stdin if program in _FILTERS and run.stdin and not is_selection else SOMETHING


def _source(run: Invocation, report: Report, operands: list[str]) -> str:
    if not operands or operands[0] in ("-", "/dev/stdin"):
        return run.stdin
    return report.contents.get(run.path(operands[0]), SOMETHING)


def _one_liner(run: Invocation) -> str:
    """Judges a short inline program. A longer one's strings are as often source code."""
    code = "\n".join(run.arguments(_INLINE, in_front=True).values(_INLINE))
    return code if len(code) <= _ONE_LINER_CHARS else ""


def _judge_code(run: Invocation, report: Report) -> None:
    given = run.arguments(f"{_INLINE} -m -W -M -I", in_front=True)
    if given.has("-m --version -v -V"):
        return
    code = "\n".join(given.values(_INLINE)) or _source(run, report, given.operands)
    if code.startswith(FETCHED):
        report.flag("download-to-shell", run)
    if len(code) > _ONE_LINER_CHARS:
        return
    named = [re.sub("^~", lambda _: report.place.home, p) for p in _TREE_REMOVAL.findall(code)]
    files.delete(run, report, run.paths(named), is_recursive=True)
    if _FILE_REMOVAL.search(code):
        files.delete(run, report, run.paths(_GLOB.findall(code)), is_recursive=False)
    files.write(run, report, run.paths(_OPENED_TO_WRITE.findall(code)))
    if ":memory:" not in code and any(databases.destroys(q) for _, q in _SQL_CALL.findall(code)):
        report.flag("sql-destroy", run)
