"""Programs that run another command, or a script, and what that is."""
# ruff: noqa: E501

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile
from typing import NamedTuple

from margent_daemon.guard.shell import awk_scripts
from margent_daemon.guard.shell.invocation import SOMETHING, Arguments, Invocation, resolved

_CONTAINER_FOLDER = "/container/work"
_MOST_INPUTS = 50


class Inner(NamedTuple):
    run: Invocation
    script: str | None = None  # shell text, to be parsed in place of the words
    is_guess: bool = False  # its words may be mere names, so only a finding counts


class _Wrapper(NamedTuple):
    valued: str = ""  # its options that take a value
    skipped: int = 0  # its own operands, such as a duration or a host
    is_remote: bool = False


_CONTAINER = """-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --mount
    --network --net --entrypoint --platform -l --label -m --memory --cpus --gpus --add-host --index
    --cap-add --device --restart -h --hostname --pull"""
_ROWS = {
    "sudo|doas|pkexec": _Wrapper("-u --user -g --group -h -p -C -D --chdir -R -T -U"),
    "env|cross-env": _Wrapper("-u --unset -C --chdir"),
    "command|builtin|nohup|setsid|busybox|unbuffer|chronic|caffeinate|noglob|shx|coproc": _Wrapper(),
    "exec": _Wrapper("-a"),
    "time": _Wrapper("-f --format -o --output"),
    "nice|ionice": _Wrapper("-n --adjustment -c"),
    "stdbuf|strace|ltrace": _Wrapper("-i -o -e -p -s"),
    "timeout|gtimeout": _Wrapper("-s --signal -k --kill-after", 1),
    "flock|taskset|chroot|direnv exec|aws-vault exec": _Wrapper("-w", 1),
    "watch": _Wrapper("-n --interval"),
    "sshpass|dotenv": _Wrapper("-p -f -e"),
    "npx|bunx|pnpx|uvx|npm exec|pnpm exec|pnpm dlx|yarn dlx|yarn exec|pipx run|uv run|uv tool run": _Wrapper(
        "-p --package --with --from --python --project --directory --extra --group --env-file"
    ),
    "poetry run|pipenv run|pdm run|hatch run|bundle exec|op run|doppler run|heroku run": _Wrapper(),
    "git submodule foreach": _Wrapper(),
    "conda run|mamba run|micromamba run": _Wrapper("-n --name -p --prefix"),
    "ssh": _Wrapper("-p -i -l -o -F -J -L -R -D -b -c -E -S -W", 1, True),
    "docker exec|docker run|podman exec|podman run|docker container exec": _Wrapper(_CONTAINER, 1, True),
    "docker compose exec|docker compose run|docker-compose exec|docker-compose run": _Wrapper(_CONTAINER, 1, True),
    "kubectl exec|oc exec": _Wrapper("-n --namespace -c --container --context", 1, True),
}  # fmt: skip
_WRAPPERS = {name: wrapper for names, wrapper in _ROWS.items() for name in names.split("|")}
_GROUPS = {name.rsplit(" ", cut)[0] for name in _WRAPPERS for cut in (1, 2) if " " in name}
_GROUP_OPTIONS = (
    "-f --file -p --project-name --profile --env-file --context -H -n --namespace --filter -C"
)
_ASSIGNMENT = re.compile(r"\w+=")
_PYTHON = re.compile(r"(?:python[\d.]*|py)(?:\.exe)?|php")
_MODULE_OPTION = re.compile(r"-[BEIOPSbqsu]*m(.*)")
_PLAIN_OPTIONS = re.compile(r"-(?:[BEIOPSbqsu]+|[WX].+|[\d.]+)")
_RUN_BY_PACKAGE_MANAGER = ("prisma", "rimraf", "cdk", "wrangler", "supabase", "vercel", "typeorm")
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")


def inner_of(run: Invocation) -> list[Inner]:
    program, rest = run.program, run.words[1:]
    if program in ("xargs", "parallel"):
        return list(_for_each_input(run))
    if program == "find":
        return list(_for_each_found(run))
    if program in awk_scripts.PROGRAMS:
        return [Inner(run, script) for script in awk_scripts.commands_of(run)]
    if program in ("fd", "fdfind"):
        action = list(
            dropwhile(lambda word: word not in ("-x", "-X", "--exec", "--exec-batch"), rest)
        )
        kind = "".join(f".{each}" for each in run.arguments("-e").values("-e")[:1])
        return list(_for_each_input(run._replace(words=tuple(action), stdin=f"**/*{kind}")))
    if program in ("su", "runuser", "script", "flock", "nix-shell"):
        scripts = run.arguments("-c --command --run").values("-c --command --run")
        if scripts:
            return [Inner(run, script) for script in scripts]
    if _PYTHON.fullmatch(program) and rest:
        return _script_or_module(run)
    if program in ("pnpm", "yarn", "bun") and rest and rest[0] in _RUN_BY_PACKAGE_MANAGER:
        return [Inner(run._replace(words=rest))]
    while program not in _WRAPPERS and program in _GROUPS and rest:
        verb, *after = Arguments(rest, _GROUP_OPTIONS, in_front=True).operands or [""]
        program, rest = f"{program} {verb}", tuple(after)
    return _wrapped(program, rest, run) if program in _WRAPPERS else []


def _script_or_module(run: Invocation) -> list[Inner]:
    """What an interpreter runs, after any options of its own."""
    rest = iter(run.words[1:])
    for word in rest:
        if word in ("-W", "-X", "-d"):
            next(rest, "")
        elif module := _MODULE_OPTION.fullmatch(word):
            return [Inner(run._replace(words=(module[1] or next(rest, SOMETHING), *rest)))]
        elif not word.startswith("-"):
            return [Inner(run._replace(words=(word, *rest)))]
        elif not _PLAIN_OPTIONS.fullmatch(word):
            break
    return []


def _wrapped(name: str, rest: tuple[str, ...], run: Invocation) -> list[Inner]:
    wrapper = _WRAPPERS[name]
    given = Arguments(rest, wrapper.valued, in_front=True)
    if (name == "command" and given.has("-v -V")) or (name == "sudo" and given.has("-l")):
        return []
    words = given.operands
    if wrapper.skipped:  # options may follow the host or the pod, too
        words = Arguments(words[wrapper.skipped :], wrapper.valued, in_front=True).operands
    if wrapper.is_remote:
        run = run._replace(is_remote=True, cwd=_CONTAINER_FOLDER)
    for folder in given.values("--chdir --directory --workdir" + (" -C" if name == "env" else "")):
        run = run._replace(cwd=resolved(run.cwd, folder))
    if not words:
        is_shell = name == "ssh" or (name == "sudo" and given.has("-s -i"))
        return [Inner(run, run.stdin)] if is_shell else []
    if name in ("ssh", "watch", "git submodule foreach") or (name == "env" and given.has("-S")):
        return [Inner(run, " ".join(words))]
    words = list(dropwhile(_ASSIGNMENT.match, words))
    if words and name.endswith("x"):
        words[0] = re.sub(r"(?<=\w)@[^/]*$", "", words[0])  # a version, as in `rimraf@5`
    return [Inner(run._replace(words=tuple(words)))] if words else []


def _for_each_input(run: Invocation) -> Iterator[Inner]:
    given = run.arguments("-I -n -P -L -d -a -s -E -j --max-args --max-procs", in_front=True)
    words = tuple(takewhile(":::".__ne__, given.operands))
    listed = given.operands[len(words) + 1 :] or run.stdin.split()
    inputs = [f"{SOMETHING}*" if each == SOMETHING else each for each in listed or [SOMETHING]]
    marker = "".join(given.values("-I")[:1]) or "{}"
    if any(marker in word for word in words):
        yield from _filled(run, words, marker, inputs)
    elif words:
        yield Inner(run._replace(words=(*words, *inputs), stdin=""))


def _filled(
    run: Invocation, words: tuple[str, ...], marker: str, inputs: list[str]
) -> Iterator[Inner]:
    for each in inputs if len(inputs) <= _MOST_INPUTS else [f"{SOMETHING}*"]:
        yield Inner(run._replace(words=tuple(w.replace(marker, each) for w in words), stdin=""))


def _for_each_found(run: Invocation) -> Iterator[Inner]:
    rest = iter(run.words)
    for word in rest:
        if word in _FIND_ACTIONS:
            words = tuple(takewhile(lambda each: each not in (";", "+"), rest))
            yield from _filled(run, words, "{}", found_by(run)) if words else ()


def found_by(run: Invocation) -> list[str]:
    """What `find` selects, as globs: `find src -name '*.o'` gives `src/**/*.o`."""
    words = list(dropwhile(("-H", "-L", "-P", "-E").__contains__, run.words[1:]))
    starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words))
    tests = list(takewhile(lambda word: word not in _FIND_ACTIONS, words[len(starts) :]))
    names = []
    for at, word in enumerate(tests[:-1]):
        is_negated = at > 0 and tests[at - 1] in ("!", "-not")
        is_pruned = tests[at + 2 : at + 4] == ["-prune", "-o"]
        if word in ("-name", "-iname", "-path", "-ipath") and not (is_negated or is_pruned):
            names.append(tests[at + 1].removeprefix("./").removeprefix("*/"))
    is_everything = set(tests) <= {"-delete", "-depth", "-mindepth", "-maxdepth", "1", "-print0"}
    endings = [f"**/{name}" for name in names] or ["*" if is_everything else "**/*"]
    return [f"{run.path(s).rstrip('/')}/{e}" for s in (starts or ["."])[:20] for e in endings[:50]]
