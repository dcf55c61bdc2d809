"""The default model, and the files that a model's folder holds."""

import hashlib
import os
from pathlib import Path

DEFAULT = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
CHECKSUMS = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}

TOKENIZER = "tokenizer.json"
ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
WEIGHTS = "model.safetensors"
STATIC_TABLE = "word_vectors.safetensors"  # derived from the default model, and written last

PROGRESS = "progress "  # starts a line from a download, which goes on in JSON


def folder_of(name: str, data: Path, shared: str | None) -> Path:
    """Returns a model's folder: the one that it is named by, or else where it is fetched to."""
    if (folder := Path(os.path.expanduser(name))).is_absolute():
        return folder
    return data / os.path.expanduser(shared or "models") / name.replace("/", "--")


def has_checksum(folder: Path, file: str) -> bool:
    """Whether a file of the default model is there, and is the published one."""
    try:
        return hashlib.sha256((folder / file).read_bytes()).hexdigest() == CHECKSUMS[file]
    except OSError:
        return False
