"""Where hosts keep their settings on Linux, macOS and Windows."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

Place = Callable[[], Path]


def chosen(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None


def in_home(name: str, moved_by: str = "") -> Place:
    return lambda: (moved_by and chosen(moved_by)) or Path.home() / name


def dot_config() -> Path:
    return chosen("XDG_CONFIG_HOME") or Path.home() / ".config"


def applications() -> Path:
    """Where a desktop application's folder is."""
    by_system = {
        "darwin": Path.home() / "Library/Application Support",
        "win32": chosen("APPDATA") or Path.home() / "AppData/Roaming",
    }
    return by_system.get(sys.platform, dot_config())


def packaged(package: str, name: str) -> Place:
    """Returns an application's folder, which Windows redirects if it came as an MSIX package."""

    def place() -> Path:
        local = chosen("LOCALAPPDATA") or Path.home() / "AppData/Local"
        redirected = local.glob(f"Packages/{package}_*/LocalCache/Roaming/{name}")
        usual = applications() / name
        return min(redirected, default=usual) if sys.platform == "win32" else usual

    return place


def inside(folder: Place, *names: str) -> Place:
    """Returns the first of these paths that exists, or else the last."""

    def place() -> Path:
        paths = [folder() / name for name in names]
        return next(filter(os.path.lexists, paths), paths[-1])

    return place
