"""Models that turn texts into vectors. Importing this loads numpy, so only `models` does."""

import importlib.util
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from margent_protocol.errors import InputError
from margent_protocol.messages import needs_extra

Vectors = NDArray[np.float32]

ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_READ_CHARS = 1_500  # a longer text's vector says little about any part of it
_MOST_TOKENS = 256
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

    def __init__(self, tokenizer: Path) -> None:
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self._centre: Vectors | float = 0.0

    def encode(self, texts: Sequence[str]) -> Vectors:
        pooled = np.array([self._pooled(text[:_READ_CHARS]) for text in texts], dtype=np.float32)
        return _normalised(_normalised(pooled) - self._centre)

    def is_one_token(self, word: str) -> bool:
        """Whether a word is one token of the model, as only common words are."""
        return len(self._tokens(word)) == 1

    def _tokens(self, text: str, *, special: bool = False) -> list[int]:
        encoding = self._tokenizer.encode(text, add_special_tokens=special, padding=None)
        return list(encoding.ids)

    def _pooled(self, text: str) -> Vectors:
        raise NotImplementedError


class StaticEncoder(Encoder):
    """A table with a vector for each token, as WordLlama and Model2Vec publish."""

    def __init__(self, tokenizer: Path, weights: Path) -> None:
        super().__init__(tokenizer)
        tables = list(load_file(weights).values())
        if len(tables) != 1 or tables[0].ndim != 2:
            raise InputError(f"{weights} is no table of token vectors; other models need ONNX")
        self._table = tables[0]

    def _pooled(self, text: str) -> Vectors:
        pooled: Vectors = self._table[self._tokens(text)].sum(axis=0, dtype=np.float32)
        return pooled


class OnnxEncoder(Encoder):
    """A sentence transformer, whose output is averaged over the tokens."""

    def __init__(self, tokenizer: Path, graph: Path) -> None:
        super().__init__(tokenizer)
        if not importlib.util.find_spec("onnxruntime"):
            raise InputError(f"an ONNX model {needs_extra('models')}")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session: Any = onnxruntime.InferenceSession(graph, options)
        self._inputs = [given.name for given in self._session.get_inputs()]
        unrelated = self.encode(_UNRELATED)
        shared = (unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)].mean()
        self._centre = _normalised(unrelated.mean(axis=0)) * np.sqrt(max(shared, 0))

    def _pooled(self, text: str) -> Vectors:
        """Encodes one text alone, since a quantised model's vectors depend on their batch."""
        ids = np.array([self._tokens(text, special=True)[:_MOST_TOKENS]], dtype=np.int64)
        offered = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        inputs = {name: offered.get(name, np.zeros_like(ids)) for name in self._inputs}
        pooled: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        return pooled


def default() -> Encoder:
    """Loads WordLlama's files without its package, whose import takes over a second."""
    package = importlib.util.find_spec("wordllama")
    if not (package and package.origin):
        raise InputError("the package wordllama is missing; install Margent again")
    folder = Path(package.origin).parent
    return StaticEncoder(
        folder / "tokenizers/l2_supercat_tokenizer_config.json",
        folder / "weights/l2_supercat_256.safetensors",
    )


def from_folder(folder: Path) -> Encoder:
    tokenizer, weights = folder / "tokenizer.json", folder / "model.safetensors"
    graph = next((folder / name for name in ONNX_FILES if (folder / name).is_file()), None)
    if not tokenizer.is_file() or not (graph or weights.is_file()):
        raise InputError(f"{folder} needs tokenizer.json, and model.safetensors or an ONNX file")
    return OnnxEncoder(tokenizer, graph) if graph else StaticEncoder(tokenizer, weights)


def _normalised(vectors: Vectors) -> Vectors:
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    result: Vectors = vectors / np.maximum(lengths, np.float32(1e-9))
    return result
