"""The ignore lists that git keeps outside a checkout: `core.excludesFile` and `info/exclude`."""

import functools
import os
import subprocess
from typing import NamedTuple

from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_protocol.errors import InputError

_SECONDS = 20.0
_VARIABLES = ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
_LISTING = ("git", "config", "--null", "--show-origin", "--list")

_Stamp = tuple[int, int, int] | None


class Excludes(NamedTuple):
    lists: tuple[str, ...] = ()  # the last one decides
    stamps: tuple[tuple[str, _Stamp], ...] = ()  # of those, and of the settings that name them

    def have_changed(self) -> bool:
        """Whether a list or a setting was edited since. No watch of the checkout would tell."""
        return any(_stamp(path) != stamp for path, stamp in self.stamps)


class _Settings(NamedTuple):
    excludes_file: str | None
    files: tuple[str, ...]  # that they were read from, with those that are included


def of(call: Call, checkout: Checkout) -> Excludes:
    """Asks git only when its settings have changed. Raises InputError if it does not answer."""
    if not checkout.common:
        return Excludes()
    root, home = checkout.root, call.home
    known = {name: call.caller.variables.get(name) or os.getenv(name, "") for name in _VARIABLES}
    variables = (("HOME", home), *((name, value) for name, value in known.items() if value))
    folder = f"{known['XDG_CONFIG_HOME'] or f'{home}/.config'}/git"
    own = known["GIT_CONFIG_GLOBAL"] or f"{home}/.gitconfig"
    files = (own, f"{folder}/config", f"{checkout.common}/config")
    settings = _settings(root, variables, stamps := _stamps(*files))
    if included := [file for file in settings.files if file not in files]:
        settings = _settings(root, variables, stamps := stamps + _stamps(*included))
    named = f"{folder}/ignore" if settings.excludes_file is None else settings.excludes_file
    lists = (_whole(named, root, home), f"{checkout.common}/info/exclude")
    return Excludes(lists, stamps + _stamps(*lists))


@functools.lru_cache(maxsize=256)
def _settings(root: str, variables: tuple[tuple[str, str], ...], _stamps: object) -> _Settings:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
    try:
        listed = subprocess.run(
            _LISTING,
            cwd=root,
            env=environment | dict(variables),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
            check=False,
        ).stdout
    except (FileNotFoundError, NotADirectoryError):  # no git, or the checkout is gone
        return _Settings(None, ())
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"git did not say which files it ignores in {root}: {error}") from None
    fields = os.fsdecode(listed).split("\0")
    named, files, home = None, [], dict(variables)["HOME"]
    for origin, setting in zip(fields[::2], fields[1::2], strict=False):
        key, _, value = setting.partition("\n")
        files.append(file := _whole(origin.removeprefix("file:"), root, home))
        if key == "core.excludesfile":
            named = value
        elif key.startswith("include") and key.endswith(".path"):  # which may still be empty
            files.append(_whole(value, os.path.dirname(file), home))
    return _Settings(named, tuple(dict.fromkeys(files)))


def _whole(path: str, folder: str, home: str) -> str:
    expanded = home + path[1:] if path.startswith("~/") else os.path.expanduser(path)
    return os.path.join(folder, expanded)


def _stamps(*paths: str) -> tuple[tuple[str, _Stamp], ...]:
    return tuple((path, _stamp(path)) for path in paths)


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
