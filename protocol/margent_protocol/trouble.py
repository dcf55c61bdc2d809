"""Failures that go on, and telling the user of them once a day.

The hook keeps this with no daemon, and perhaps on a full disk. So a failure is a file with no
blocks: its length counts the failures since the last success, and its time is that of the first.
"""

import os

FOLDER = "trouble.d"
DAEMON, CAPTURE, HOOKS = "daemon", "capture", "hooks"  # a kind may go on with ".anything"
STORE, BACKUP = "store", "backup"  # each goes on with a store's name
# A host shows the user what a hook says on these.
TELLING_EVENTS = ("SessionStart", "UserPromptSubmit", "BeforeAgent")

_PHRASES = {
    DAEMON: "its daemon does not answer, so no memory, hold or ban is at work",
    CAPTURE: "conversations are not being kept",
    HOOKS: "its hooks keep failing, so memories may be missed",
    STORE: "a damaged store is set aside until `margent restore` or `margent repair` replaces it",
    BACKUP: "the daily backup keeps failing",
}
_TOLD = "told"
_FEWEST_FAILURES = 3
_LEAST_SECONDS = 5 * 60
_DAY = 24 * 3_600


def spare_folder() -> str:
    """Stands in for a data folder that cannot be written to."""
    return os.path.expanduser("~/.cache/margent")


def failed(data: str, kind: str, now: float) -> None:
    """Notes a failed attempt. Raises OSError if that cannot be written."""
    descriptor = _open(data, kind)
    try:
        status = os.fstat(descriptor)
        began = status.st_mtime if status.st_size else now
        os.ftruncate(descriptor, status.st_size + 1)
        os.utime(os.path.join(data, FOLDER, kind), (began, began))
    finally:
        os.close(descriptor)


def recovered(data: str, kind: str) -> None:
    try:
        os.unlink(os.path.join(data, FOLDER, kind))
    except OSError:
        pass  # as nearly always, nothing had failed


def failing(data: str) -> dict[str, os.stat_result]:
    """The kinds whose latest attempt failed."""
    try:
        with os.scandir(os.path.join(data, FOLDER)) as entries:
            return {e.name: e.stat() for e in entries if e.name.partition(".")[0] in _PHRASES}
    except OSError:
        return {}


def persisting(data: str, now: float) -> dict[str, str]:
    """A phrase for each kind that has failed often enough, for long enough."""
    kinds = {
        kind.partition(".")[0]
        for kind, status in failing(data).items()
        if kind.startswith(STORE)  # this one never passes by itself
        or (status.st_size >= _FEWEST_FAILURES and now - status.st_mtime >= _LEAST_SECONDS)
    }
    return {kind: phrase for kind, phrase in _PHRASES.items() if kind in kinds}


def is_scripted(entry_point: str) -> bool:
    """Whether Claude Code was started by a program, or with `--print`."""
    return entry_point.startswith("sdk")


def notice(data: str, now: float, entry_point: str) -> str:
    """The line for the user, if one is due. A scripted session has nobody to read it."""
    if is_scripted(entry_point) or not (phrases := persisting(data, now)):
        return ""
    from margent_protocol.system import locks

    descriptor = _open(data, _TOLD)
    try:
        locks.take(descriptor, wait=True)  # of sessions that start at once, one tells
        status = os.fstat(descriptor)
        if status.st_size and abs(now - status.st_mtime) < _DAY:
            return ""
        os.ftruncate(descriptor, 1)
        os.utime(os.path.join(data, FOLDER, _TOLD), (now, now))
    finally:
        os.close(descriptor)
    return f"Margent: {'; '.join(phrases.values())}. Run `margent doctor`."


def _open(data: str, name: str) -> int:
    os.makedirs(os.path.join(data, FOLDER), 0o700, exist_ok=True)
    return os.open(os.path.join(data, FOLDER, name), os.O_WRONLY | os.O_CREAT, 0o600)
