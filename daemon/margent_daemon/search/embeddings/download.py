"""Fetches a model from Hugging Face. The installers run this as a program, as does the daemon."""

import argparse
import json
import logging
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import constants, hf_hub_download
from huggingface_hub.errors import (
    LocalEntryNotFoundError,
    OfflineModeIsEnabled,
    RemoteEntryNotFoundError,
)
from tqdm import tqdm

from margent_daemon.search.embeddings import encoders, model_files, static_table
from margent_daemon.search.embeddings.model_files import (
    CHECKSUMS,
    DEFAULT,
    ONNX_FILES,
    PROGRESS,
    REVISION,
    STATIC_TABLE,
    TOKENIZER,
    WEIGHTS,
)
from margent_protocol.address import data_folder

_MEGABYTE = 1_000_000
_LINE = 40  # covers the progress before it


def download(name: str, folder: Path) -> None:
    """Fetches what a model's folder lacks, one process at a time. Files appear whole."""
    folder.parent.parent.mkdir(0o700, parents=True, exist_ok=True)  # often the data folder
    folder.parent.mkdir(exist_ok=True)
    scratch = folder.with_name(f"{folder.name}.partial")
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        try:
            if name == DEFAULT:
                _complete_default(folder, scratch)
            elif not folder.exists():
                _fetch_other(name, scratch).rename(folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _complete_default(folder: Path, scratch: Path) -> None:
    for file in CHECKSUMS:
        if not model_files.has_checksum(folder, file):
            fetched = _fetch(DEFAULT, file, scratch, REVISION)
            if not model_files.has_checksum(fetched, file):
                raise ValueError(f"{file} does not have the expected checksum")
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (fetched / file).replace(folder / file)
    try:
        encoders.static_from_folder(DEFAULT, folder)
    except Exception:  # noqa: BLE001 - missing or damaged, for which its reader has no one error
        scratch.mkdir(exist_ok=True)
        static_table.derive(folder, scratch / STATIC_TABLE, _report)
        (scratch / STATIC_TABLE).replace(folder / STATIC_TABLE)


def _fetch_other(name: str, scratch: Path) -> Path:
    _fetch(name, TOKENIZER, scratch)
    for file in (*ONNX_FILES, WEIGHTS):
        try:
            return _fetch(name, file, scratch)
        except RemoteEntryNotFoundError:
            continue
    raise FileNotFoundError(f"it has neither {WEIGHTS} nor an ONNX file")


def _fetch(name: str, file: str, scratch: Path, revision: str | None = None) -> Path:
    """Fetches one file, and returns the folder that holds it."""
    into = scratch / "model"
    hf_hub_download(
        name,
        file,
        revision=revision,
        local_dir=into,
        cache_dir=scratch,
        tqdm_class=_Progress,
        token=False if name == DEFAULT else None,
    )
    return into


class _Progress(tqdm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs.pop("name", None)
        super().__init__(*args, **kwargs | {"disable": False})

    def display(self, *_: object, **__: object) -> None:
        if total := round((self.total or 0) / _MEGABYTE):
            _report(f"Fetching {total} MB of the model", int(self.n), int(self.total))


def _report(message: str, done: int, total: int) -> None:
    if "--json" in sys.argv:
        print(PROGRESS + json.dumps([message, done, total]), flush=True)
    elif sys.stderr.isatty():
        print(f"{message}: {done / total:.0%}".ljust(_LINE), end="\r", file=sys.stderr)


def _main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--name", default=DEFAULT)
    parser.add_argument("--folder", type=Path, help="the model's own")
    parser.add_argument("--json", action="store_true", help="print the progress for a program")
    given = parser.parse_args()
    constants.HF_HUB_DISABLE_TELEMETRY = True
    logging.disable(logging.WARNING)  # the hub's client advises on tokens and retries
    try:
        shared = os.environ.get("MARGENT_MODELS_DIR")
        folder = given.folder or model_files.folder_of(given.name, Path(data_folder()), shared)
        download(given.name, folder)
    except Exception as error:  # noqa: BLE001 - the process's boundary
        sys.exit(f"the model {given.name} could not be fetched: {_cause(error)}")
    print(f"The model is in {folder}".ljust(_LINE))


def _cause(error: Exception) -> str:
    if isinstance(error, LocalEntryNotFoundError | OfflineModeIsEnabled):
        return "Hugging Face cannot be reached"
    return " ".join(str(error).split())[:300]


if __name__ == "__main__":
    _main()
