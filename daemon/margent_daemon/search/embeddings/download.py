"""Run as a program with FOLDER [NAME], this fetches a model into the folder of models."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import RemoteEntryNotFoundError
from tqdm import tqdm

from margent_daemon.search.embeddings import encoders, model_files, static_table
from margent_daemon.search.embeddings.model_files import (
    CHECKSUMS,
    DEFAULT,
    ONNX_FILES,
    REVISION,
    STATIC_TABLE,
    TOKENIZER,
    WEIGHTS,
)

_MEGABYTE = 1_000_000


def download(name: str, folder: Path) -> None:
    """Fetches what a model's folder lacks, one process at a time. Files appear whole."""
    folder.parent.mkdir(parents=True, exist_ok=True)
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
        name, file, revision=revision, local_dir=into, cache_dir=scratch, tqdm_class=_Progress
    )
    return into


class _Progress(tqdm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs.pop("name", None)
        super().__init__(*args, **kwargs | {"disable": False})

    def display(self, *_: object, **__: object) -> None:
        if total := round((self.total or 0) / _MEGABYTE):
            _report("Fetching the model (MB)", round(self.n / _MEGABYTE), total)


def _report(message: str, done: int, total: int) -> None:
    print(json.dumps([message, done, total]), flush=True)


def _main(downloads: str, name: str = DEFAULT) -> None:
    """Prints lines of JSON: progress as lists, and a failure's cause as a string."""
    try:
        download(name, model_files.folder_of(name, Path(downloads)))
    except Exception as error:  # noqa: BLE001 - the process's boundary
        print(json.dumps(" ".join(str(error).split())[:300]))
        sys.exit(1)


if __name__ == "__main__":
    _main(*sys.argv[1:])
