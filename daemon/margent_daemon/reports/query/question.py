"""A question, and how much of it a text has."""

from collections.abc import Sequence
from typing import NamedTuple

from margent_daemon.text.question import Role, Word
from margent_daemon.text.words import stems_of

_SYNONYM = 0.7  # a weaker form is only a broader word, as "environment" is for "staging"


class Question(NamedTuple):
    text: str
    words: Sequence[Word]
    project: str | None  # the id of the only project to search

    @property
    def sought(self) -> list[Word]:
        """The words that an answer would have."""
        return [word for word in self.words if word.role is not Role.ASKING]

    def strengths(self, stems: str) -> list[float]:
        """Says for each sought word how surely it stands among a text's `spaced_stems`."""
        found = (
            max((strength for form, strength in w.forms.items() if f" {form} " in stems), default=0)
            for w in self.sought
        )
        return [strength if strength >= _SYNONYM else 0 for strength in found]

    def share_in(self, text: str) -> float:
        """Returns the share of the question that a text has, from 0 to 1."""
        weights = [word.role.share for word in self.sought]
        return weighted_mean(self.strengths(spaced_stems(text)), weights)


def spaced_stems(text: str) -> str:
    return f" {' '.join(stems_of(text))} "


def weighted_mean(values: Sequence[float], weights: Sequence[float]) -> float:
    return sum(v * w for v, w in zip(values, weights, strict=True)) / (sum(weights) or 1)
