"""Whether two instructions ask for the same thing, or for opposite things."""

import re
from typing import Literal, NamedTuple

from margent_daemon.sources.memory import claims
from margent_daemon.text.thesaurus import Thesaurus, built_in
from margent_daemon.text.words import STOP_WORDS, phrase_of

_NO_ALIASES = Thesaurus()  # a gist is stored, so it cannot depend on what the user may change
_LONG_ENOUGH_TO_DIFFER = 5  # words, of which one may then be missing from the other wording
_FILLER = frozenset(
    phrase_of("directly straight again anymore actually ensure going forward try instead").split()
)
_COMMIT = r"(?<!force[- ])\b(?:commit|push|merg|work)\w*"
_TRUNK = r"(?:the )?(?:main|master|trunk)\b(?: branch)?"
_REWRITTEN = (
    (rf"{_COMMIT}(?: \w+)? (?:to|on|into) {_TRUNK}", "commit main"),
    (rf"^.*\bbranch\W+not (?:on |to |in )?{_TRUNK}", "not commit main"),
    (r"\bmaster\b", "main"),
    (r"\byou (?:missed|forgot|skipped)\b", ""),
    (r"\bskip(?:ping)?\b", "not run"),
)


class Gist(NamedTuple):
    """The words of what an instruction asks for, and of what it forbids."""

    wanted: frozenset[str]
    forbidden: frozenset[str]

    @property
    def words(self) -> frozenset[str]:
        return self.wanted | self.forbidden


def gist_of(clause: str) -> Gist:
    text = clause.lower()
    for pattern, new in _REWRITTEN:
        text = re.sub(pattern, new, text)
    claim = claims.reader(_NO_ALIASES).claim(text)
    return Gist(claim.pro - STOP_WORDS - _FILLER, claim.contra - STOP_WORDS - _FILLER)


def relation(a: Gist, b: Gist) -> Literal["same", "opposite"] | None:
    if _are_alike(a.wanted, b.forbidden) or _are_alike(a.forbidden, b.wanted):
        return "opposite"
    if _are_rivals(a.wanted, b.wanted):
        return "opposite"
    return "same" if _includes(a, b) or _includes(b, a) else None


def _includes(whole: Gist, part: Gist) -> bool:
    """Whether one wording has the other's words, and is not mostly about something else."""
    size = len(part.words)
    missing = len(part.wanted - whole.wanted) + len(part.forbidden - whole.forbidden)
    is_covered = missing == 0 or (missing == 1 and size >= _LONG_ENOUGH_TO_DIFFER)
    return is_covered and 2 * size >= len(whole.words) > 0


def _are_alike(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return 3 * len(ours & theirs) >= 2 * len(ours | theirs) > 0


def _are_rivals(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """Whether two wordings differ only by a choice, such as that of tabs or spaces."""
    if len(ours - theirs) != 1 or len(theirs - ours) != 1:
        return False
    (one,), (other,) = ours - theirs, theirs - ours
    is_number = one[0].isdigit() and other[0].isdigit()
    return is_number or other in claims.antonyms(one) or other in built_in().rivals.get(one, ())
