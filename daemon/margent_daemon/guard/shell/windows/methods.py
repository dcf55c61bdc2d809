"""The .NET methods that touch files, download, or build a path."""

from margent_daemon.guard.shell.collector import Report
from margent_daemon.guard.shell.invocation import FETCHED, SOMETHING, Invocation
from margent_daemon.guard.shell.windows import places, values
from margent_daemon.guard.shell.windows.values import Values

_USERS_FOLDERS = {"userprofile": "", "desktop": "/Desktop", "mydocuments": "/Documents"}


def judge(
    method: str, owner: Values, arguments: list[Values], run: Invocation, report: Report
) -> Values:
    """Judges a call, and returns its result. A static method is named as `file::delete`."""
    padded: list[Values] = [*arguments, [], []]
    first, second = padded[:2]
    match method:
        case "file::delete" | "directory::delete":
            places.delete(run, report, first, is_recursive=second == ["True"])
        case "delete":
            places.delete(run, report, owner, is_recursive=first == ["True"])
        case _ if method.startswith(("file::writeall", "file::appendall")):
            values.write(run, report, first, second, is_appended="append" in method)
        case "file::readalltext" | "file::readalllines":
            report.note("read", run, places.paths_of(first, run, report.place))
        case "downloadstring" | "convert::frombase64string":
            return [FETCHED]
        case "downloadfile":
            places.write(run, report, second, FETCHED)
        case "getstring" | "scriptblock::create" | "path::getfullpath":
            return first
        case "path::combine":
            return ["/".join(part for each in arguments for part in each)]
        case "path::gettemppath":
            return [places.variable("TEMP", report.place) + "/"]
        case "environment::getfolderpath" if (name := "".join(first).lower()) in _USERS_FOLDERS:
            return [report.place.home + _USERS_FOLDERS[name]]
        case "replace":
            return values.edited(owner, "".join(first), "".join(second))
        case "trim" | "trimend" | "tostring":
            return owner
    return [SOMETHING]
