"""The models in use, loaded on first need. Asking whether one is loaded never waits."""

import os
import re
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from margent_daemon.runtime.call import Call
from margent_protocol.errors import InputError

if TYPE_CHECKING:
    from margent_daemon.search.embeddings.encoders import Encoder

DEFAULT = ""
FOLDER = "models"

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_DOWNLOAD_SECONDS = 1_800


def of(call: Call) -> "Models":
    return call.core.state(Models, call.core.data)


class Models:
    def __init__(self, data: Path) -> None:
        self._downloads = data / FOLDER
        self._loaded: dict[str, Encoder] = {}
        self._loading_default, self._loading_other = threading.Lock(), threading.Lock()
        self.failed: set[str] = set()  # so that hooks do not try again and again

    def loaded(self, name: str) -> "Encoder | None":
        return self._loaded.get(name)

    def load(self, name: str, variables: Mapping[str, str]) -> "Encoder":
        """Loads DEFAULT, a folder or a name on the hub, with the caller's `variables`."""
        with self._loading_default if name == DEFAULT else self._loading_other:
            if name not in self._loaded:
                self.failed.add(name)
                encoder = self._read(name, variables)
                kept = {key: old for key, old in self._loaded.items() if DEFAULT in (key, name)}
                self._loaded = kept | {name: encoder}
                self.failed.remove(name)
            return self._loaded[name]

    def _read(self, name: str, variables: Mapping[str, str]) -> "Encoder":
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its pool would spin beside the hooks
        from margent_daemon.search.embeddings import encoders

        if name == DEFAULT:
            return encoders.default()
        try:
            return encoders.from_folder(self._folder_of(name, variables))
        except Exception as error:  # these libraries raise a bare Exception for a bad file
            raise InputError(
                f"the model {name!r} cannot be used: {error}. "
                '`margent config set model ""` goes back to the default.'
            ) from error

    def _folder_of(self, name: str, variables: Mapping[str, str]) -> Path:
        if (folder := Path(name).expanduser()).is_absolute():
            return folder
        if not _HUB_NAME.fullmatch(name):
            raise InputError("give a folder's full path, or a hub name such as owner/model")
        if not (folder := self._downloads / name.replace("/", "--")).exists():
            # In a child, which reaches the network as the caller would and then lets go of it.
            done = subprocess.run(
                [
                    sys.executable,
                    "-I",
                    "-m",
                    "margent_daemon.search.embeddings.download",
                    name,
                    folder,
                ],
                env={**variables, "HF_HUB_DISABLE_TELEMETRY": "1"},
                capture_output=True,
                text=True,
                timeout=_DOWNLOAD_SECONDS,
            )
            if done.returncode:
                raise InputError(done.stderr.strip().rpartition("\n")[2])
        return folder
