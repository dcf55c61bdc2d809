"""Run as a program with NAME and FOLDER, this fetches a model from Hugging Face."""

import sys
import tempfile
from pathlib import Path

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import RemoteEntryNotFoundError

from margent_daemon.search.embeddings.encoders import ONNX_FILES


def download(name: str, folder: Path) -> None:
    """Fetches a model into a folder, which appears whole or not at all."""
    folder.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        partial = Path(scratch, "model")
        hf_hub_download(name, "tokenizer.json", local_dir=partial, cache_dir=scratch)
        for file in (*ONNX_FILES, "model.safetensors"):
            try:
                hf_hub_download(name, file, local_dir=partial, cache_dir=scratch)
            except RemoteEntryNotFoundError:
                continue
            partial.rename(folder)
            return
    raise FileNotFoundError("it has neither model.safetensors nor an ONNX file")


if __name__ == "__main__":
    try:
        download(sys.argv[1], Path(sys.argv[2]))
    except Exception as error:  # noqa: BLE001 - the process's boundary
        sys.exit(f"the download failed: {' '.join(str(error).split())[:300]}")
