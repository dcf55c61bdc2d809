"""The models in use: where they are, fetching them, and loading them on first need."""

import functools
import json
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from margent_daemon.runtime.call import Call
from margent_daemon.runtime.core import Core
from margent_daemon.search.embeddings import model_files
from margent_daemon.search.embeddings.model_files import CHECKSUMS, DEFAULT, PROGRESS, STATIC_TABLE
from margent_protocol.errors import InputError, MargentError
from margent_protocol.system import processes

if TYPE_CHECKING:
    from margent_daemon.search.embeddings.encoders import Encoder

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_IDLE_SECONDS = 300
_WAY_BACK = '`margent config set model ""` goes back to the default.'


class Model(NamedTuple):
    name: str  # stored with its vectors
    folder: Path
    is_static: bool = False  # the table that is derived from it

    @property
    def is_present(self) -> bool:
        return (self.folder / STATIC_TABLE if self.name == DEFAULT else self.folder).exists()

    def read(self) -> "Encoder":
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its pool would spin beside the hooks
        from margent_daemon.search.embeddings import encoders

        read = encoders.static_from_folder if self.is_static else encoders.from_folder
        try:
            return read(self.name, self.folder)
        except Exception as error:  # these libraries raise a bare Exception for a bad file
            advice = "`margent embed` fetches it again." if self.name == DEFAULT else _WAY_BACK
            raise InputError(
                f"the model {self.name!r} cannot be used: {error}. {advice}"
            ) from error


class Models:
    """The loaded models. Asking whether one is loaded never waits."""

    def __init__(self) -> None:
        self._loaded: dict[Model, Encoder] = {}
        self._used: dict[Model, float] = {}
        self._loading = threading.Lock()
        self.failed: set[Model] = set()  # so that jobs do not try again and again

    def loaded(self, model: Model) -> "Encoder | None":
        self._used[model] = time.monotonic()
        return self._loaded.get(model)

    def load(self, model: Model) -> "Encoder":
        with self._loading:
            if (found := self.loaded(model)) is None:
                try:
                    found = self._loaded[model] = model.read()
                except InputError:
                    self.failed.add(model)
                    raise
                self.failed.discard(model)
                processes.return_freed_memory()
            return found

    def has_failed(self, model: Model) -> bool:
        return not self.failed.isdisjoint([model, model._replace(is_static=True)])

    def unload_idle(self, seconds: float = _IDLE_SECONDS) -> None:
        """Lets go of the models that were not used lately, but for the hooks' static table."""
        for model, used in list(self._used.items()):
            if not model.is_static and time.monotonic() - used >= seconds:
                self._loaded.pop(model, None)


def of(core: Core) -> Models:
    return core.state(Models)


def encoder(call: Call) -> "Encoder | None":
    """Returns the chosen model, or None without it. A hook gets it only once it is loaded."""
    if not call.settings.model:
        return _if_usable(call, default(call))
    if call.caller.channel == "hook":
        return _if_usable(call, chosen(call))
    if not (model := chosen(call)).is_present:
        fetch(call, model)  # the user has asked for this one by name
    return of(call.core).loaded(model) or of(call.core).load(model)


def static(call: Call) -> "Encoder | None":
    """Returns the default model's table of word vectors, which takes microseconds, or None.

    Its vectors compare with that model's own. A hook gets it only once it is loaded.
    """
    return _if_usable(call, default(call)._replace(is_static=True))


def default(call: Call) -> Model:
    return _named(DEFAULT, call.core.data, call.caller.variables.get("MARGENT_MODELS_DIR"))


def chosen(call: Call) -> Model:
    name = call.settings.model or DEFAULT
    return _named(name, call.core.data, call.caller.variables.get("MARGENT_MODELS_DIR"))


def check_usable(call: Call, name: str) -> None:
    """Fetches and loads a model that is about to be chosen, or says why it cannot be."""
    model = _named(name, call.core.data, call.caller.variables.get("MARGENT_MODELS_DIR"))
    if os.path.isabs(os.path.expanduser(name)) and not model.folder.is_dir():
        raise InputError(f"there is no folder {name}")
    try:
        if not model.is_present:
            fetch(call, model)
        of(call.core).load(model)
    except InputError as error:
        raise InputError(str(error).removesuffix(f". {_WAY_BACK}")) from None


def is_intact(model: Model) -> bool:
    """Whether a model is there and, if it is the default, has the published files."""
    checked = CHECKSUMS if model.name == DEFAULT else {}
    return model.is_present and all(model_files.has_checksum(model.folder, f) for f in checked)


def fetch(call: Call, model: Model) -> None:
    """Fetches a model in a child, which reaches the network as the caller would."""
    if not _HUB_NAME.fullmatch(model.name):
        raise InputError(
            f"the model {model.name!r} is neither a folder's full path nor a hub name such as"
            f" owner/model. {_WAY_BACK}"
        )
    program = [sys.executable, "-P", "-m", f"{__package__}.download", "--json"]
    line = ""
    with subprocess.Popen(
        [*program, "--name", model.name, "--folder", model.folder],
        env={**os.environ, **call.caller.variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as child:
        try:
            for line in child.stdout or ():
                if line.startswith(PROGRESS):
                    call.progress(*json.loads(line.removeprefix(PROGRESS)))
        except BaseException:
            child.kill()
            raise
    if child.returncode:
        raise MargentError(line.strip() if child.returncode == 1 else "the download was ended")
    of(call.core).failed.clear()


def _if_usable(call: Call, model: Model) -> "Encoder | None":
    models = of(call.core)
    if (found := models.loaded(model)) or call.caller.channel == "hook":
        return found
    try:
        return models.load(model) if model.is_present and model not in models.failed else None
    except InputError:  # `doctor` tells of it
        return None


@functools.lru_cache(maxsize=16)
def _named(name: str, data: Path, shared: str | None) -> Model:
    return Model(name, model_files.folder_of(name, data, shared))
