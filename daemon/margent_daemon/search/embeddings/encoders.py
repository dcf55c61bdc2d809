"""Models that turn texts into vectors. Importing this loads numpy, so only `models` does."""

import functools
import os
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cachetools
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from margent_daemon.search.embeddings.model_files import (
    ONNX_FILES,
    STATIC_TABLE,
    TOKENIZER,
    WEIGHTS,
)
from margent_protocol.errors import InputError

Vectors = NDArray[np.float32]

_READ_CHARS = 1_500  # a longer text's vector says little about any part of it
_MOST_TOKENS = 128  # as the default model was trained
_TEXTS_REMEMBERED = 8
# Some models rate any two texts as alike. These have nothing in common, and show by how much.
_UNRELATED = (
    "the build fails on the second run",
    "invoices are sent each month",
    "a river runs through the valley",
    "prefer short variable names",
    "the meeting moved to another room",
    "disk space is nearly used up",
)


class Encoder:
    """Gives vectors of length 1, whose product is about 0 for unrelated texts."""

    def __init__(self, name: str, tokenizer: Path) -> None:
        self.name = name
        self._tokenizer = _tokenizer(tokenizer, tokenizer.stat().st_mtime_ns)
        self._centre: Vectors | float = 0.0

    def encode(self, texts: Sequence[str]) -> Vectors:
        pooled = np.array([self._pooled(text[:_READ_CHARS]) for text in texts], dtype=np.float32)
        return _normalised(_normalised(pooled) - self._centre)

    def is_one_token(self, word: str) -> bool:
        """Whether a word is one token of the model, as only common words are."""
        return len(self._tokens(word)) == 1

    def _tokens(self, text: str, *, special: bool = False) -> list[int]:
        encoding = self._tokenizer.encode(
            text, add_special_tokens=special, padding=None, truncation=None
        )
        return list(encoding.ids)

    def _pooled(self, text: str) -> Vectors:
        raise NotImplementedError


class StaticEncoder(Encoder):
    """A table with a vector for each token, as Model2Vec publishes."""

    def __init__(self, name: str, tokenizer: Path, weights: Path) -> None:
        super().__init__(name, tokenizer)
        tensors = load_file(weights)
        self._weights = tensors.pop("weights", None)  # of each token
        tables = list(tensors.values())
        if len(tables) != 1 or tables[0].ndim != 2:
            raise InputError(f"{weights} is no table of token vectors; other models need ONNX")
        self._table = tables[0]

    def _pooled(self, text: str) -> Vectors:
        ids = self._tokens(text)
        rows = self._table[ids].astype(np.float32)
        pooled: Vectors = rows.sum(axis=0) if self._weights is None else self._weights[ids] @ rows
        return pooled


class OnnxEncoder(Encoder):
    """A sentence transformer, whose output is averaged over the tokens."""

    def __init__(self, name: str, tokenizer: Path, graph: Path, threads: int = 1) -> None:
        super().__init__(name, tokenizer)
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.enable_cpu_mem_arena = False  # no faster, and it keeps what it once took
        options.intra_op_num_threads = threads
        self._session: Any = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        unrelated = self.encode(_UNRELATED)
        shared = (unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)].mean()
        self._centre = _normalised(unrelated.mean(axis=0)) * np.sqrt(max(shared, 0))

    def token_vectors(self, texts: Sequence[Sequence[int]]) -> Vectors:
        """Returns a vector for each token of these texts, which have the same length."""
        ids = np.array(texts, dtype=np.int64)
        offered = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        inputs = {name: offered.get(name, np.zeros_like(ids)) for name in self._inputs}
        vectors: Vectors = self._session.run(None, inputs)[0]
        return vectors

    def _pooled(self, text: str) -> Vectors:
        """Encodes one text alone, since a quantised model's vectors depend on their batch."""
        ids = self._tokens(text, special=True)
        del ids[_MOST_TOKENS - 1 : -1]  # the closing mark stays
        return self._mean(tuple(ids))

    # A pulse's sources ask for one topic's vector side by side, and the first makes it for all.
    @cachetools.cached(
        cachetools.LRUCache(_TEXTS_REMEMBERED),
        key=lambda self, ids: (weakref.ref(self), ids),
        condition=threading.Condition(),
    )
    def _mean(self, ids: tuple[int, ...]) -> Vectors:
        pooled: Vectors = self.token_vectors([ids])[0].mean(axis=0)
        return pooled


def from_folder(name: str, folder: Path) -> Encoder:
    tokenizer, weights = folder / TOKENIZER, folder / WEIGHTS
    graph = next((folder / file for file in ONNX_FILES if (folder / file).is_file()), None)
    if not tokenizer.is_file() or not (graph or weights.is_file()):
        raise InputError(f"{folder} needs {TOKENIZER}, and {WEIGHTS} or an ONNX file")
    return OnnxEncoder(name, tokenizer, graph) if graph else StaticEncoder(name, tokenizer, weights)


def static_from_folder(name: str, folder: Path) -> Encoder:
    return StaticEncoder(name, folder / TOKENIZER, folder / STATIC_TABLE)


@functools.lru_cache(maxsize=2)  # a model and its static table share one
def _tokenizer(file: Path, _changed: int) -> Any:
    return Tokenizer.from_file(file).compile()


def _normalised(vectors: Vectors) -> Vectors:
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    result: Vectors = vectors / np.maximum(lengths, np.float32(1e-9))
    return result
