"""Known commands among the arguments of a program that may well run them."""

from collections.abc import Iterator

from margent_daemon.guard.shell import databases, files, programs, teardown, wrappers
from margent_daemon.guard.shell.invocation import Invocation
from margent_daemon.guard.shell.wrappers import Inner
from margent_daemon.text import lazy_regex


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Their arguments are text or names.
_NEVER_RUN = _set(
    """echo printf grep egrep fgrep rg ag ack man info tldr help which whereis whatis apropos type
    command hash alias history ls tree stat file wc diff touch mkdir rmdir test [ : true false jq yq
    git find fd pgrep pkill killall ps say logger cowsay figlet notify-send margent margent-cli
    claude codex gemini copilot opencode llm pytest"""
).union(files.PROGRAMS, databases.PROGRAMS, programs.SHELLS)
_NAMING_VERBS = _set(
    "install i add remove uninstall update upgrade search show view why list explain logs check"
)
_RUNNING_WORDS = _set("-- run exec x ssh shell -c -C -x --command --cmd --exec --run")
_TAKE_SCRIPTS = _set("concurrently tmux screen hyperfine watchexec entr sg sops")
# These are also other programs' subcommands, or name a service.
_AMBIGUOUS = _set("shutdown reboot halt poweroff init kill truncate bfg")
_WINDOWS = _set("cmd cmd.exe powershell powershell.exe pwsh robocopy")
_KNOWN = _WINDOWS | _set("git rm rimraf find dd shred rsync chmod chown php python python3").union(
    _AMBIGUOUS, teardown.PROGRAMS, databases.PROGRAMS, programs.SHELLS, _set("sudo npx bunx xargs")
)
_PROGRAM = lazy_regex.regex(
    r"(?:npm:|\./|(?:.*/)?(?:\.|s)?bin/)?([\w.-]+)(?:@[\w.]+)?|(?:.*/)?node_modules/([\w-]+)/.*js"
)
_MOST_WORDS = 40
_MOST_TRIED = 3


def inner_of(run: Invocation) -> list[Inner]:
    """Returns what a program would run: by its known syntax, or else by its arguments' looks."""
    if (known := wrappers.inner_of(run)) or run.program in _NEVER_RUN:
        return known
    # Such a runner may lead to another machine, so it tells nothing of the files here.
    return list(_guessed(run._replace(is_remote=True)))[:_MOST_TRIED]


def _guessed(run: Invocation) -> Iterator[Inner]:
    words, is_running = run.words, False
    for at, word in enumerate(words[1:_MOST_WORDS], 1):
        before, name = words[at - 1], _program(word)
        if word.startswith("--") and "=" in word:
            before, _, word = word.partition("=")
            name = ""
        is_running |= before in _RUNNING_WORDS
        if " " in word.strip():
            takes_script = before in _RUNNING_WORDS or run.program in _TAKE_SCRIPTS
            if takes_script and _is_command(word):
                yield Inner(run, word)
        elif name in _KNOWN:
            is_subcommand = name in _AMBIGUOUS or (name == "rm" and _has_own_rm(run))
            if before in _RUNNING_WORDS or not is_subcommand:
                yield Inner(run._replace(words=(name, *words[at + 1 :])), is_guess=not is_running)
                if name == "git" or name not in _NEVER_RUN:
                    return  # the rest is that program's
        elif (
            word in ("--help", "--dry-run")
            or (word in _NAMING_VERBS and not is_running)
            or word in ("echo", "printf", "grep", "rg", "man", "help", "which")
        ):
            return


def _program(word: str) -> str:
    """Returns the program that a word names. A path names one only in a folder of programs."""
    found = _PROGRAM.fullmatch(word)
    return (found[1] or found[2]) if found else ""


def _has_own_rm(run: Invocation) -> bool:
    return run.program in teardown.PROGRAMS and not {"-rf", "-fr"}.intersection(run.words)


def _is_command(text: str) -> bool:
    first = next((word for word in text.split() if "=" not in word), "").rpartition("/")[2]
    return first in _KNOWN or first in ("cd", "bundle", "uv", "poetry")
