"""Where the server works, when an application and not the user chose its folder."""

import contextlib
import os
from pathlib import Path

from margent_protocol.address import HOST_FOLDERS, data_folder
from margent_protocol.wire import FOLDER_VARIABLE, HOST_VARIABLE

_own: list[Path] = []  # the folders of its own that it has entered, the latest last


def enter() -> None:
    """With no project open, a host gets an empty folder of its own: `/` and home are no project."""
    if not (host := os.environ.get(HOST_VARIABLE)):
        return
    with contextlib.suppress(OSError):  # a host may leave its placeholder unfilled
        os.chdir(os.environ.get(FOLDER_VARIABLE, "."))
    with contextlib.suppress(OSError):  # then the first call names the trouble with the data folder
        if Path.home().resolve().is_relative_to(here := Path.cwd()) or here == here.parent:
            _enter_own(host)


def follow_data() -> None:
    """Enters the host's own folder again, in its new place, after the data has moved."""
    if _own and not _own[-1].exists():
        with contextlib.suppress(OSError):
            _enter_own(_own[-1].name)


def _enter_own(host: str) -> None:
    data = Path(data_folder())
    data.mkdir(0o700, parents=True, exist_ok=True)
    own = data / HOST_FOLDERS / Path(host).name
    own.mkdir(parents=True, exist_ok=True)
    os.chdir(own)
    _own.append(own)
