"""Choosing tags and trigger words for texts, by comparing them with one another."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from margent_daemon.sources.docs.bm25 import HEADING, rarity
from margent_daemon.text import thesaurus
from margent_daemon.text.words import terms_of

MOST_TAGS, MOST_TRIGGERS = 5, 3
_LEADERS = 2  # a word is a trigger of at most this many texts
_FEW = 4  # texts: a word that more have may lead a search to any of them
_SHORTEST, _LONGEST = 3, 24


class Keywords(NamedTuple):
    tags: list[str]  # what it is about
    triggers: list[str]  # words, or a group of them, that few other texts have


def chosen(texts: Iterable[tuple[int, str, str]]) -> dict[int, Keywords]:
    """Picks keywords for (key, heading, body) texts, spelling each stem the same in all."""
    spellings: dict[str, str] = {}
    counts = {key: _counted(heading, body, spellings) for key, heading, body in texts}
    usual = sum(count.total() for count in counts.values()) / max(len(counts), 1) or 1
    holders = defaultdict[str, list[tuple[float, int]]](list)
    for key, count in counts.items():
        dilution = 0.25 + 0.75 * count.total() / usual  # as BM25's, which will rank them
        for stem, uses in count.items():
            holders[stem].append((uses / dilution, key))
    rare = {stem: rarity(len(held), len(counts)) for stem, held in holders.items()}
    leaders = {
        stem: [key for _, key in heapq.nlargest(_LEADERS, held)]
        for stem, held in holders.items()
        if len(held) <= _FEW
    }
    found = {}
    for key, count in counts.items():
        stems = sorted(count, key=lambda stem: -(1 + math.log(count[stem])) * rare[stem])
        # A word said once, and nowhere else, identifies a text without being its subject.
        subjects = sorted(stems, key=lambda stem: count[stem] == len(holders[stem]) == 1)
        tags = [spellings[stem] for stem in subjects[:MOST_TAGS]]
        triggers = [spellings[stem] for stem in stems if key in leaders.get(stem, ())]
        if stems and len(triggers) < MOST_TRIGGERS:  # common words single it out only together
            triggers.append(" ".join(spellings[stem] for stem in stems[:MOST_TAGS]))
        found[key] = Keywords(tags, list(dict.fromkeys(triggers))[:MOST_TRIGGERS])
    return found


def _counted(heading: str, body: str, spellings: dict[str, str]) -> Counter[str]:
    light, count = thesaurus.built_in().light, Counter[str]()
    for text, weight in ((heading, HEADING), (body, 1)):
        for term, uses in Counter(terms_of(text)).items():
            if term.is_character:
                pair = max(term.forms)
                count[spellings.setdefault(pair, pair)] += weight * uses
            elif _is_word(term.word) and not term.is_stop_word and term.stem not in light:
                count[term.stem] += weight * uses
                spellings[term.stem] = min(spellings.get(term.stem, term.word), term.word, key=len)
    return count


def _is_word(word: str) -> bool:
    return _SHORTEST <= len(word) <= _LONGEST and word.isalpha()
