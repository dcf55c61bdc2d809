"""Derives a vector for each token from the default model, for work that cannot wait for it."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from margent_daemon.search.embeddings.encoders import OnnxEncoder
from margent_daemon.search.embeddings.model_files import DEFAULT, ONNX_FILES, TOKENIZER

# BERT's vocabulary: marks and single characters, and then words from the most common down.
_START, _END, _FIRST_WORD, _TOKENS = 101, 102, 1_996, 30_522
_HALF_WEIGHT_RANK = 100  # more common words than this say little
_BATCH = 128


def derive(folder: Path, target: Path, progress: Callable[[str, int, int], None]) -> None:
    """Reads each token alone, takes away what all have in common, and weighs it by its rarity."""
    model = OnnxEncoder(DEFAULT, folder / TOKENIZER, folder / ONNX_FILES[0], threads=0)
    batches = []
    for first in range(0, _TOKENS, _BATCH):
        progress("Preparing the model", first, _TOKENS)
        ids = [[_START, token, _END] for token in range(first, min(first + _BATCH, _TOKENS))]
        batches.append(model.token_vectors(ids)[:, 1].copy())
    table = np.concatenate(batches)
    ranks = np.maximum(np.arange(_TOKENS) - _FIRST_WORD + 1, 1)
    weights = ranks / (ranks + _HALF_WEIGHT_RANK)
    table -= np.average(table, axis=0, weights=weights / ranks)  # a word's share of text, by Zipf
    scales = np.abs(table).max(axis=1) / 127  # a byte for each dimension
    rounded = np.rint(table / scales[:, None]).astype(np.int8)
    save_file({"embeddings": rounded, "weights": (weights * scales).astype(np.float32)}, target)
