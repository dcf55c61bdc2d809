"""Finding any of many phrases in a text, at a cost that does not grow with their number."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

_FEW = 16
_WORD = re.compile(r"[^\W_]+")


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


class Phrases:
    """Phrases that match in any case, also as JSON spells them.

    Of more than a few, each is found only where its longest word stands whole.
    """

    def __init__(self, phrases: Iterable[str]) -> None:
        plain = {phrase.casefold(): phrase for phrase in phrases if phrase.strip()}
        self._spellings = {
            json.dumps(folded, ensure_ascii=False)[1:-1]: phrase for folded, phrase in plain.items()
        } | plain
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for spelling in self._spellings if len(plain) > _FEW else ():
            self._by_word[max(words_in(spelling), key=len, default="")].append(spelling)

    def __bool__(self) -> bool:
        return bool(self._spellings)

    def within(self, text: str) -> Iterator[str]:
        """Those that the text holds, as they were given."""
        folded, likely = text.casefold(), iter(self._spellings)
        if self._by_word:
            words = {"", *_WORD.findall(folded)}
            likely = (each for word in words for each in self._by_word.get(word, ()))
        return (self._spellings[spelling] for spelling in likely if spelling in folded)

    def are_in(self, *values: object) -> bool:
        """Whether any of these texts or byte strings holds one. Other values are passed over."""
        texts = (v.decode(errors="replace") if isinstance(v, bytes) else v for v in values)
        return any(self.within("\n".join(text for text in texts if isinstance(text, str))))
