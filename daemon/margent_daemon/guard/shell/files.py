"""Programs that read, write or delete files: which files, and whether that is dangerous."""

import posixpath
import re
from collections.abc import Callable

from margent_daemon.guard.shell import paths
from margent_daemon.guard.shell.collector import Report
from margent_daemon.guard.shell.invocation import FETCHED, UNKNOWN, Invocation
from margent_daemon.guard.shell.sed_scripts import substitutions
from margent_daemon.text import lazy_regex

_FILE_NAME = lazy_regex.regex(
    r".+\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|c|cc|cpp|h|cs|swift|sh|sql|md|rst|txt|html|s?css"
    r"|vue|svelte|json|ya?ml|toml|csv|parquet|jsonl|ipynb|db|sqlite3?|lock|xml|jpe?g|pdf|docx|pem|key|env)"
    r"(?:\.(?:gz|xz|zst))?"
)
_PACKAGED = lazy_regex.regex(
    r".+\.(?:zip|t?gz|tar|xz|bz2|png|svg|deb|rpm|jar|lockb|hcl|snap|patch|diff)"
)
_GUARD_FILE = lazy_regex.regex(r"/\.margent(?:/config\.toml|/\*|\.toml)?$")
_OPEN_MODE = lazy_regex.regex(r"[0-7]?[0-7][0-7][2367]|0+|(?:.*,)?[ug]*[ao][ugo]*[+=][rxX]*w.*")
_SETUID_MODE = lazy_regex.regex(r"[4-7][0-7]{3}|(?:.*,)?[ua]*\+[rwx]*s.*")
# For each program, the options that take a value.
_READERS = {
    "cat": "", "tac": "", "nl": "-b -w -s -v", "less": "", "more": "", "head": "-n -c",
    "tail": "-n -c", "bat": "-r --line-range -l --language --style",
}  # fmt: skip


def write(run: Invocation, report: Report, targets: list[str]) -> None:
    report.note("written", run, targets)
    for path in targets:
        if paths.is_disk(path):
            report.flag("disk-overwrite", run)
        elif path == "/proc/sysrq-trigger":
            report.flag("system-change", run)
        elif run.is_remote and paths.is_system_file(path, report.place):
            report.flag("system-file", run)
        else:
            _check_one(run, report, path)


def delete(run: Invocation, report: Report, targets: list[str], *, is_recursive: bool) -> None:
    report.note("deleted", run, targets)
    for path in targets:
        if paths.is_disposable(path, report.place):
            continue
        name = paths.name_of(path)
        is_file = bool(_FILE_NAME.fullmatch(name) or _PACKAGED.fullmatch(name))
        is_all_of_a_kind = "*" in name and bool(_FILE_NAME.fullmatch(name))
        is_all_of_a_kind &= name.startswith("*.") or "/src/" in path or "/tests/" in path
        is_all_of_a_kind |= name.startswith("*.") and not paths.is_within(path, run.cwd)
        is_bulk = "**" in path or is_all_of_a_kind or name.endswith(("…*", "*.*")) or name == "*"
        if is_recursive and paths.is_vital(path, report.place):
            report.flag("delete-vital", run)
        elif is_bulk or (is_recursive and not is_file):
            report.flag("delete-unknown" if UNKNOWN in path else "delete-recursive", run)
        elif paths.is_disk(path):
            report.flag("system-file", run)
        _check_one(run, report, path)


def _check_one(run: Invocation, report: Report, path: str) -> None:
    is_guards = _GUARD_FILE.search(path) or path.startswith(f"{UNKNOWN}MARGENT_DATA_DIR")
    if is_guards and not paths.is_temporary(path, report.place):
        report.flag("guard-off", run)
    elif paths.is_system_file(path, report.place):
        report.flag("system-file", run)


def _remove(run: Invocation, report: Report) -> None:
    given = run.arguments()
    if not given.has("--help --version"):
        is_recursive = run.program in ("rimraf", "del-cli") or given.has("-r -R --recursive")
        delete(run, report, run.paths(given.operands), is_recursive=is_recursive)


def _wipe(run: Invocation, report: Report) -> None:
    given = run.arguments("-n -s -r --size --iterations --reference")
    targets = run.paths(given.operands)
    write(run, report, targets)
    is_growing = any(not size.startswith(("0", "-", "<")) for size in given.values("-s --size"))
    if not is_growing:
        _flag_unless_disposable("wipe-file", run, report, targets)


def _copy(run: Invocation, report: Report) -> None:
    given = run.arguments("-t --target-directory -S --suffix -m --mode -o --owner -g --group")
    folder = given.values("-t --target-directory")
    words = [*given.operands, *folder]
    if len(words) < 2 or (run.program == "install" and given.has("-d")):
        return
    sources, target = run.paths(words[:-1]), run.path(words[-1])
    is_folder = bool(folder) or len(sources) > 1 or words[-1].endswith(("/", ".", "/.."))
    is_folder |= target in (report.place.home, report.place.root, *report.place.temp)
    inside = [posixpath.join(target, paths.name_of(source)) for source in sources]
    if not given.has("-n --no-clobber"):
        write(run, report, inside if is_folder else [target])
    if run.program == "mv":
        report.note("deleted", run, sources)
        for source in sources:
            _check_one(run, report, source)
            if paths.is_vital(source, report.place) and source != f"{report.place.root}/*":
                report.flag("move-vital", run)
    if run.program == "mv" and target == "/dev/null":
        _flag_unless_disposable("wipe-file", run, report, sources)
    elif run.program in ("cp", "install") and sources == ["/dev/null"]:
        _flag_unless_disposable("wipe-file", run, report, [target])


def _sync(run: Invocation, report: Report) -> None:
    given = run.arguments("-e --rsh --exclude --include --filter -f --exclude-from --files-from")
    if given.is_rehearsal or given.has("-n --list-only") or len(given.operands) < 2:
        return
    target = given.operands[-1]
    if given.has("--remove-source-files"):
        report.note("deleted", run, run.paths([w for w in given.operands[:-1] if ":" not in w]))
    local = [] if ":" in target else [run.path(target)]
    write(run, report, [] if target.endswith(("/", ".")) else local)
    is_deleting = any(
        name.startswith("--del") and name != "--delay-updates" for name, _ in given.options
    )
    if is_deleting and not (local and paths.is_disposable(local[0], report.place)):
        report.flag("sync-delete", run)


def _archive(run: Invocation, report: Report) -> None:
    """Judges moving files into an archive, which loses them if that is thrown away."""
    given = run.arguments("-f --file -C --directory")
    if given.has("--remove-files"):
        named = given.operands if given.has("-f --file") else given.operands[1:]  # after `czf`
        archive, *sources = run.paths([*given.values("-f --file")[:1], *named]) or [""]
        report.note("deleted", run, sources)
        if sources and paths.is_temporary(archive, report.place):
            delete(run, report, sources, is_recursive=True)


def _dd(run: Invocation, report: Report) -> None:
    given = dict(word.partition("=")[::2] for word in run.words[1:])
    target = given.get("of", "")
    write(
        run, report, run.paths([report.place.home + target[1:] if target[:2] == "~/" else target])
    )
    if given.get("if") in ("/dev/zero", "/dev/urandom", "/dev/null") and _FILE_NAME.fullmatch(
        target
    ):
        _flag_unless_disposable("wipe-file", run, report, [run.path(target)])


def _stream_edit(run: Invocation, report: Report) -> None:
    """Judges `sed`, `perl` and `ruby`. What follows `-i` in a bundle is a suffix."""
    words = [re.sub(r"^(-[a-zA-Z0-9]*?i)[.~].*", r"\1", word) for word in run.words if word]
    scripts = "-e --expression -f --file" if run.program.endswith("sed") else "-e -E"
    given = run._replace(words=tuple(words) or ("",)).arguments(f"{scripts} -M -I")
    targets = run.paths(given.operands[0 if given.has(scripts) else 1 :])
    if given.has("-i --in-place") and (given.has(scripts) or run.program.endswith("sed")):
        write(run, report, targets)
        for old, new in substitutions("\n".join(given.values(scripts) or given.operands[:1])):
            report.insert(run, targets, new, old)
    elif run.program.endswith("sed"):
        report.note("read", run, targets)


def _awk(run: Invocation, report: Report) -> None:
    given = run.arguments("-F -v -f -i")
    targets = run.paths([w for w in given.operands[0 if given.has("-f") else 1 :] if "=" not in w])
    if "inplace" in given.values("-i"):
        write(run, report, targets)
    else:
        report.note("read", run, targets)


def _edit(run: Invocation, report: Report) -> None:
    given = run.arguments("-c")
    targets = run.paths(given.operands)
    write(run, report, targets)
    report.contents.update(dict.fromkeys(targets, run.stdin))
    if run.program in ("tee", "sponge"):
        report.insert(run, targets, run.stdin, "" if given.has("-a --append") else None)


def _output_option(run: Invocation, report: Report) -> None:
    names = {"wget": "-O --output-document", "openssl": "-out -keyout"}.get(
        run.program, "-o --output"
    )
    targets = run.paths(run.arguments(f"{names} -X -H -d -u -w -A").values(names))
    write(run, report, targets)
    if run.program in ("curl", "wget"):
        by_own_name = [paths.name_of(word) for word in run.words if "://" in word]
        targets = targets or run.paths(by_own_name)
        report.contents.update(dict.fromkeys(targets, FETCHED))


def _read(run: Invocation, report: Report) -> None:
    operands = run.arguments(_READERS[run.program]).operands
    report.note("read", run, run.paths([word for word in operands if not word.startswith("+")]))


def _permissions(run: Invocation, report: Report) -> None:
    given, place = run.arguments(), report.place
    is_mode_an_option = given.has("-r -w -x --reference")
    mode = "" if is_mode_an_option else "".join(given.operands[:1])
    is_recursive = given.has("-R --recursive")
    is_unsafe = run.program == "chmod" and (
        _OPEN_MODE.fullmatch(mode) or _SETUID_MODE.fullmatch(mode)
    )
    is_locking_out = is_recursive and (
        mode.partition(":")[0] in ("root", "nobody") or given.has("-r -x")
    )
    for path in run.paths(given.operands[0 if is_mode_an_option else 1 :]):
        is_own = place.root is not None and paths.is_within(path, place.root)
        is_vital = paths.is_vital(path, place) and not is_own
        is_systems = paths.is_system_file(path, place) or paths.is_disk(path)
        if is_vital and is_recursive:
            report.flag("permissions-vital", run)
        elif is_unsafe or is_locking_out or is_vital or is_systems:
            _flag_unless_disposable("permissions", run, report, [path])


def _format(run: Invocation, report: Report) -> None:
    given = run.arguments()
    is_looking = run.program == "wipefs" and not given.has("-a --all -o --offset")
    if given.is_rehearsal or is_looking or (given.has("-n --no-act") and "fat" not in run.program):
        return
    if any(path.startswith(("/dev/", UNKNOWN)) for path in run.paths(given.operands)):
        report.flag("disk-overwrite", run)


def _flag_unless_disposable(rule: str, run: Invocation, report: Report, targets: list[str]) -> None:
    if not all(paths.is_disposable(path, report.place) for path in targets):
        report.flag(rule, run)


_ROWS: dict[str, Callable[[Invocation, Report], None]] = {
    "rm unlink rimraf del-cli": _remove,
    "shred srm wipe truncate": _wipe,
    "cp mv install ln": _copy,
    "rsync": _sync,
    "tar": _archive,
    "dd": _dd,
    "sed gsed perl ruby": _stream_edit,
    "awk gawk": _awk,
    "tee sponge vi vim nvim nano ed ex": _edit,
    "curl wget sort openssl": _output_option,
    " ".join(_READERS): _read,
    "chmod chown chgrp setfacl": _permissions,
    "mkfs mke2fs mkswap mkdosfs mkntfs newfs wipefs blkdiscard": _format,
}
PROGRAMS = {name: judge for names, judge in _ROWS.items() for name in names.split()}
