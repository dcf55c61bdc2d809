"""How near texts come to a question, word by word.

One vector for a whole text blurs it, and is ruled by whichever word it repeats. Here each word of
the question looks for its own counterpart, so that "undo" finds "reverse" in a long passage.
"""

import functools
import itertools
import re
from collections.abc import Mapping, Sequence

import numpy as np

from margent_daemon.search.embeddings.encoders import Encoder, Vectors
from margent_daemon.text.words import STOP_WORDS

_SYNONYM = 0.6  # two words that are this alike count as the same
_WORDS = re.compile(r"[A-Z]?[a-z]{2,24}|[^\W\d_]{2,24}")  # and the humps of camelCase
_READ_CHARS = 3_000


def nearness(encoder: Encoder, weights: Mapping[str, float], texts: Sequence[str]) -> list[float]:
    """For each text, the weighted share of these words that it has a counterpart of."""
    each = [_words_of(text[:_READ_CHARS]) for text in texts]
    places = {word: at for at, word in enumerate(set(itertools.chain.from_iterable(each)))}
    if not (places and weights):
        return [0.0] * len(texts)
    vocabulary = np.array([_vector(encoder, word) for word in places])
    alike = np.clip(vocabulary @ encoder.encode(list(weights)).T / _SYNONYM, 0, 1)
    shares = np.array(list(weights.values())) / sum(weights.values())
    return [float(alike[[places[w] for w in own]].max(axis=0, initial=0) @ shares) for own in each]


def _words_of(text: str) -> set[str]:
    return set(map(str.lower, _WORDS.findall(text))).difference(STOP_WORDS)


@functools.lru_cache(maxsize=10_000)  # a kilobyte each
def _vector(encoder: Encoder, word: str) -> Vectors:
    vector: Vectors = encoder.encode([word])[0]
    return vector
