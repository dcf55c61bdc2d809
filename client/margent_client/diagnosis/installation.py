"""How this installation came to be, and so how it is updated."""

from __future__ import annotations

import importlib.util
import json
import os
import shlex
import sys
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

_NAME = "margent"
_GONE = "It came from {}, which is gone. Fetch Margent and install it once more."


class Origin(NamedTuple):
    tool: str
    command: tuple[str, ...] = ()
    clone: Path | None = None  # to pull first
    advice: str = ""  # in place of a command that `upgrade` could safely run


def find() -> Origin:
    environment = Path(sys.prefix)
    if (environment / "built").exists() and environment.resolve().parent.name == "environments":
        advice = (
            "The Claude Code plugin owns this installation. Run `claude plugin marketplace update"
            " margent` and `claude plugin update margent@margent`, then start a new session."
        )
        return Origin("the plugin", advice=advice)
    source, clone, is_editable = _source()
    if is_editable:
        advice = f"It runs straight from {clone}. Update that, then run `margent repair`."
        return Origin("an editable install", advice=advice)
    if clone and not clone.exists():
        return Origin("a deleted clone", advice=_GONE.format(clone))
    if os.name == "nt":
        advice = (
            "Windows cannot replace a program that is running. Close your agents, run `margent"
            " service stop`, and install Margent again as you first did."
        )
        return Origin("an installer", advice=advice)
    if (environment / "uv-receipt.toml").exists():
        return Origin("uv", ("uv", "tool", "upgrade", "--reinstall-package", _NAME, _NAME), clone)
    if (environment / "pipx_metadata.json").exists():
        return Origin("pipx", ("pipx", "runpip", environment.name, "install", "-U", source), clone)
    if by_script := _by_script(environment, clone):
        return by_script
    command: tuple[str, ...] = (sys.executable, "-m", "pip", "install", "--upgrade", source)
    if not importlib.util.find_spec("pip"):
        again = ("--reinstall-package", _NAME, "--upgrade-package", _NAME)
        command = ("uv", "pip", "install", "--python", sys.executable, *again, source)
    if sys.prefix == sys.base_prefix or not os.access(environment.parent, os.W_OK):
        advice = (
            "Its environment cannot be put back after a failure, so run this yourself:"
            f" {shlex.join(command)} && margent repair"
        )
        return Origin("pip", advice=advice)
    return Origin("pip", command, clone)


def remaking(environment: Path) -> Origin:
    """How to make an environment anew that has lost its Python."""
    source, clone, _ = _source()
    if clone and not clone.exists():
        return Origin("a deleted clone", advice=_GONE.format(clone))
    if (environment / "uv-receipt.toml").exists():
        return Origin("uv", ("uv", "tool", "install", "--force", source))
    if (environment / "pipx_metadata.json").exists():
        return Origin("pipx", ("pipx", "reinstall", environment.name))
    advice = "Make that environment anew, and install Margent into it as you first did."
    return _by_script(environment, clone) or Origin("pip", advice=advice)  # it may hold more


def _by_script(environment: Path, clone: Path | None) -> Origin | None:
    if not clone or environment.parts[-2:] != (_NAME, "venv"):
        return None
    script, home = clone / "scripts/install", f"XDG_DATA_HOME={environment.parent.parent}"
    return Origin("scripts/install", ("env", home, str(script), "--environment-only"), clone)


def _source() -> tuple[str, Path | None, bool]:
    """What to give pip, the local path if it is one, and whether it is editable (PEP 610)."""
    installed = next(iter(metadata.distributions(name=_NAME)), None)
    if not (text := installed and installed.read_text("direct_url.json")):
        return _NAME, None, False
    direct = json.loads(text)
    if vcs := direct.get("vcs_info"):
        revision = f"@{vcs['requested_revision']}" if "requested_revision" in vcs else ""
        return f"{vcs['vcs']}+{direct['url']}{revision}", None, False
    if (url := urlsplit(direct["url"])).scheme != "file":
        return direct["url"], None, False
    path = url2pathname(url.path)
    return path, Path(path), bool(direct.get("dir_info", {}).get("editable"))
