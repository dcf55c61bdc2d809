"""PowerShell's own commands: their names, what each touches, and what it passes on."""

import posixpath
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from margent_daemon.guard.shell import databases, own_verbs, paths
from margent_daemon.guard.shell.collector import Report
from margent_daemon.guard.shell.invocation import FETCHED, SOMETHING, UNKNOWN, Invocation
from margent_daemon.guard.shell.windows import places, values
from margent_daemon.guard.shell.windows.parameters import Argument, Parameters
from margent_daemon.guard.shell.windows.values import Values
from margent_daemon.text import lazy_regex

_ALIASES = {
    "Remove-Item": "ri rm del erase rd rmdir", "Get-ChildItem": "gci ls dir", "Get-Item": "gi",
    "Get-Content": "gc cat type", "Set-Content": "sc", "Add-Content": "ac", "Clear-Content": "clc",
    "Copy-Item": "cpi cp copy", "Move-Item": "mi mv move", "Rename-Item": "rni ren",
    "New-Item": "ni", "Tee-Object": "tee", "Write-Output": "echo write", "Resolve-Path": "rvpa",
    "Set-Location": "sl cd chdir", "Push-Location": "pushd", "Pop-Location": "popd",
    "Get-Location": "gl pwd", "Where-Object": "where ?", "ForEach-Object": "foreach %",
    "Select-Object": "select", "Sort-Object": "sort", "Select-String": "sls",
    "Invoke-Expression": "iex", "Invoke-Command": "icm", "Start-Process": "saps start",
    "Invoke-WebRequest": "iwr curl wget", "Invoke-RestMethod": "irm", "Get-Process": "gps ps",
    "Stop-Process": "spps kill", "Remove-ItemProperty": "rp", "Export-Csv": "epcsv",
}  # fmt: skip
# Outside Windows PowerShell, and with their usual options, these are native programs.
_ALSO_NATIVE = frozenset({"rm", "cp", "mv", "cat", "tee", "curl", "wget", "kill"})
_CMDLET = lazy_regex.regex(
    r"(?:add|clear|compare|convert\w*|disable|export|format|get|group|import|initialize|invoke|join"
    r"|measure|new|out|read|remove|restart|select|set|split|start|stop|test|unregister|write)-\w+",
    re.IGNORECASE,
)
_DESTRUCTIVE = {
    "disk-overwrite": "Format-Volume|Clear-Disk",
    "disk-change": "Initialize-Disk|(Remove|Resize)-Partition|Remove-(VirtualDisk|StoragePool|VM)",
    "wipe-file": "Clear-RecycleBin",
    "system-change": "(Stop|Restart)-Computer|Unregister-ScheduledTask"
    "|Remove-(Local(User|Group)|AD(User|Group|Computer)|NetFirewallRule|Service)",
    "cloud-delete": r"Remove-(Az(?!Context)|S3|EC2|RDS|DDB|CFN)\w+",
}
_REGISTRY = lazy_regex.regex(r"HK(?:LM|CU):|Registry::|Cert:", re.IGNORECASE)
_IN_SESSION = lazy_regex.regex(r"(?:env|variable|alias|function):[\\/]?(.*)", re.IGNORECASE)
_BY_NAME = lazy_regex.regex(
    r"""(?:\$_\.)?(name|extension)\s+-(?:eq|like|in)\s+((?:[@(\s,]|'[^']*'|"[^"$]*"|[\w.*])+)\)?""",
    re.IGNORECASE,
)


class Call(NamedTuple):
    run: Invocation
    given: Parameters
    piped: Values
    report: Report
    native: Callable[[Sequence[str]], Values]

    @property
    def named(self) -> Values:
        """The paths that it is given, by a parameter or through the pipeline."""
        return self.given["path"] or [
            f"{SOMETHING}*" if each == SOMETHING else each for each in self.piped
        ]

    def paths(self, words: Values) -> Values:
        return places.paths_of(words, self.run, self.report.place)


def name_of(typed: str) -> str | None:
    """The full name of a cmdlet or an alias. None for a native program."""
    typed = re.sub(r"(?i)^Microsoft\.PowerShell\.\w+\\", "", typed)
    return _NAMES.get(typed.lower()) or (typed if _CMDLET.fullmatch(typed) else None)


def judge(
    name: str,
    run: Invocation,
    arguments: Sequence[Argument],
    piped: Values,
    report: Report,
    native: Callable[[Sequence[str]], Values],
) -> Values:
    """Judges a cmdlet, and returns what it would put into the pipeline."""
    own, *signature = _CMDLETS.get(name, (None, "", "", ""))
    given = Parameters(arguments, *signature)
    is_unix = given.has_unknown or any(re.fullmatch(r"-[a-zA-Z]|--.*", w) for w in run.words[1:])
    if is_unix and run.words[0] in _ALSO_NATIVE and not given.is_on("whatif"):
        output = native(run.words)
        if given.has_unknown or run.words[0] != "rm":
            return output
    if given.is_on("whatif"):
        return []
    for rule, names in _DESTRUCTIVE.items():
        if re.fullmatch(names, name, re.IGNORECASE):
            report.flag(rule, run)
    if own:
        return own(Call(run, given, piped, report, native)) or []
    return [FETCHED] if FETCHED in piped else [SOMETHING]


def narrowed(items: Values, condition: str) -> Values:
    """What is left of listed files after `Where-Object`, as globs."""
    names = _names_in(condition)
    found = []
    for item in items:
        folder = item.removesuffix("/*").removesuffix("/**")
        found += [f"{folder}/**/{n}" for n in names or ["*"]] if folder != item else [item]
    return found


def _names_in(condition: str) -> Values:
    """The names to which a condition limits files. Nothing if it may let others through."""
    if re.search(r"(?i)(?:-not|!)\s*\(|-xor", condition):
        return []
    names = []
    for alternative in re.split(r"(?i)\s-or\s", condition):
        tests = (
            _BY_NAME.fullmatch(each.strip()) for each in re.split(r"(?i)\s-and\s", alternative)
        )
        if not (test := next(filter(None, tests), None)):
            return []
        start = "*" if test[1].lower() == "extension" else ""
        names += [start + name for name in re.findall(r"""[^@(\s,'"]+""", test[2])]
    return names


def _remove(call: Call) -> None:
    named = []
    for word in call.named:
        if inside := _IN_SESSION.match(word):
            own_verbs.judge(call.run._replace(words=("unset", inside[1].upper())), call.report)
        elif _REGISTRY.match(word):
            call.report.flag("system-change", call.run)
        else:
            named.append(word)
    is_recursive = call.given.is_on("recurse")
    if call.given["include"] or call.given["filter"] or call.given["exclude"]:
        named = _selected(call, named, is_recursive=is_recursive)
    places.delete(call.run, call.report, named, is_recursive=is_recursive)


def _remove_property(call: Call) -> None:
    if any(map(_REGISTRY.match, call.named)):
        call.report.flag("system-change", call.run)


def _selected(call: Call, named: Values, *, is_recursive: bool) -> Values:
    wanted = call.given["include"] or call.given["filter"]
    found = []
    for path in call.paths(named):
        folder, name = posixpath.split(path) if "*" in paths.name_of(path) else (path, "*")
        names = wanted or [name]
        is_deep = is_recursive and (names != ["*"] or call.given.is_on("file"))
        between = "/**/" if is_deep or call.given["exclude"] else "/"
        found += [folder.rstrip("/") + between + each for each in names]
    return found


def _list(call: Call) -> Values:
    named = call.given["path"] or call.piped or ["."]
    return _selected(call, named, is_recursive=call.given.is_on("recurse"))


def _read(call: Call) -> Values:
    call.report.note("read", call.run, targets := call.paths(call.named))
    return [call.report.contents.get(path, SOMETHING) for path in targets]


def _write(call: Call) -> Values:
    text = call.given["value"] or call.given["inputobject"]
    is_appended = call.given.is_on("append") or name_of(call.run.words[0]) == "Add-Content"
    named = call.given["path"] or (call.named if text else [])
    values.write(call.run, call.report, named, text or call.piped, is_appended=is_appended)
    return call.piped


def _create(call: Call) -> Values:
    named = call.given["path"] or ["."]
    named = [f"{each}/{name}" for each in named for name in call.given["name"]] or named
    if not "".join(call.given["itemtype"]).lower().startswith("d"):
        text = call.given["value"] or call.piped
        values.write(call.run, call.report, named, text, is_appended=False)
    return call.paths(named)


def _clear(call: Call) -> None:
    targets = places.write(call.run, call.report, call.named, "")
    if not all(paths.is_disposable(path, call.report.place) for path in targets):
        call.report.flag("wipe-file", call.run)


def _transfer(program: str) -> Callable[[Call], None]:
    def judge(call: Call) -> None:
        sources, target = call.given["path"], call.given["destination"]
        if call.piped:  # a first unnamed value is then the destination
            sources, target = call.piped, target or sources
        words = [places.spelled(w, call.report.place) for w in (*sources, *(target or ["."]))]
        call.native([program, *words])

    return judge


def _rename(call: Call) -> None:
    for path in call.paths(call.named):
        for name in call.given["newname"]:
            call.native(["mv", path, posixpath.join(posixpath.dirname(path), name)])


def _download(call: Call) -> Values:
    places.write(call.run, call.report, call.given["outfile"], FETCHED)
    return [FETCHED]


def _start(call: Call) -> None:
    words = re.findall(r'"[^"]*"|\S+', " ".join(call.given["argumentlist"]))
    if call.given["path"]:
        call.native([call.given["path"][0], *(word.strip('"') for word in words)])


def _stop(call: Call) -> None:
    for name in call.given["name"] or ([] if call.given["id"] else call.piped):
        if UNKNOWN not in name:
            call.native(["pkill", name])


def _query(call: Call) -> None:
    if any(map(databases.destroys, call.given["query"])):
        call.report.flag("sql-destroy", call.run)


def _join(call: Call) -> Values:
    return ["/".join([folder, *call.given["childpath"]]) for folder in call.named]


def _split(call: Call) -> Values:
    part = posixpath.basename if call.given.is_on("leaf") else posixpath.dirname
    return [part(path) or SOMETHING for path in call.paths(call.named)]


def _take(call: Call) -> Values:
    is_some = any(call.given[name] for name in ("first", "last", "skip"))
    return narrowed(call.piped, "") if is_some else call.piped


_FILTERS = "filter include exclude"
_REQUEST = "outfile method headers body contenttype timeoutsec"
# Each cmdlet's judge, and its parameters: by position, others with a value, and switches.
_ROWS: dict[str, tuple[Callable[[Call], Values | None], str, str, str]] = {
    "Remove-Item": (_remove, "path", _FILTERS, "recurse force"),
    "Remove-ItemProperty": (_remove_property, "path name", "", ""),
    "Get-ChildItem": (_list, "path filter", f"{_FILTERS} depth", "recurse file directory name"),
    "Get-Item Resolve-Path Convert-Path": (lambda call: call.paths(call.named), "path", "", ""),
    "Get-Content": (_read, "path", "totalcount tail head first last readcount", "raw wait"),
    "Select-String": (_read, "pattern path", f"{_FILTERS} context", ""),
    "Set-Content Add-Content": (_write, "path value", _FILTERS, ""),
    "Out-File Tee-Object Export-Csv": (_write, "path", "inputobject width variable", "append"),
    "New-Item": (_create, "path", "name itemtype value target", ""),
    "Clear-Content": (_clear, "path", _FILTERS, ""),
    "Copy-Item": (_transfer("cp"), "path destination", _FILTERS, "recurse"),
    "Move-Item": (_transfer("mv"), "path destination", _FILTERS, ""),
    "Rename-Item": (_rename, "path newname", "", ""),
    "Invoke-WebRequest Invoke-RestMethod": (_download, "uri", _REQUEST, "usebasicparsing useb"),
    "Start-Process": (_start, "path argumentlist", "workingdirectory verb windowstyle", ""),
    "Get-Process": (lambda call: call.given["name"] or [SOMETHING], "name", "id", ""),
    "Stop-Process": (_stop, "id", "name", ""),
    "Invoke-Sqlcmd": (_query, "query", "serverinstance database username password", ""),
    "Join-Path": (_join, "path childpath", "", ""),
    "Split-Path": (_split, "path", "", "parent leaf"),
    "Get-Location": (lambda call: [call.run.cwd], "", "", ""),
    "New-TemporaryFile": (lambda call: call.native(["mktemp"]), "", "", ""),
    "Write-Output": (lambda call: call.given["inputobject"] or call.piped, "inputobject", "", ""),
    "Select-Object Sort-Object Out-String": (_take, "property", "first last skip", ""),
    "Write-Host Out-Null": (lambda _: None, "", "", ""),
}
_CMDLETS = {name: row for names, row in _ROWS.items() for name in names.split()}
_NAMES = {name.lower(): name for name in (*_CMDLETS, *_ALIASES)}
_NAMES |= {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}
