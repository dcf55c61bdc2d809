"""Tells when conversations never mention what a question is about, or say too little of it."""

import re
from collections.abc import Collection, Sequence

from margent_daemon.runtime.call import InstanceStore
from margent_daemon.sources.conversations import passages
from margent_daemon.sources.conversations.fusion import Candidate
from margent_daemon.text.question import Role, Word
from margent_daemon.text.thesaurus import ALIKE
from margent_daemon.text.words import any_of, stems_of

# These ask about the conversation itself, and are not what it was about.
_ABOUT_TALK = frozenset(
    stems_of(
        "ever discuss discussion talk mention say said tell told decide decision agree choose chose"
        " pick consider conclude remember recall conversation chat earlier previously happen"
    )
)
_WORD = re.compile(r"(?P<opens>(?:^|[.!?:])\W*)?(?P<word>[^\W_]+)")
_FEW_SUBJECTS = 4  # among more, a plain word that nobody used is taken for a paraphrase
_CLOSE_COSINE, _SAME_COSINE = 0.38, 0.6
_CLOSE_COVERAGE = 0.6
_USES = (
    "SELECT kind, tool, substr(text, 1, 200) FROM chat_words w"
    " CROSS JOIN chat_messages m ON m.n = w.rowid WHERE chat_words MATCH ? LIMIT 20"
)


def without_framing(words: Sequence[Word]) -> None:
    """Makes light of words such as "discuss" and "decided", if the question has a subject."""
    if any(word.is_subject and word.stem not in _ABOUT_TALK for word in words):
        for word in words:
            if word.stem in _ABOUT_TALK:
                word.role = Role.LIGHT


def unknown(
    sources: Sequence[InstanceStore],
    text: str,
    words: Sequence[Word],
    dating: Collection[str],
    found: Sequence[Candidate],
) -> list[str]:
    """Lists the names that no message has, and other subjects if they are no paraphrase."""
    subjects = [
        word
        for word in words
        if word.role is Role.SUBJECT and word.stem not in dating and word.stem not in _ABOUT_TALK
    ]
    names = _names(text)
    is_paraphrase = len(subjects) > _FEW_SUBJECTS or (_closest(found) or 0) >= _SAME_COSINE
    missing = []
    for word in subjects:
        if word.stem in names:  # a typo's repair stands for a name, but a synonym does not
            forms = [form for form, strength in word.forms.items() if strength > ALIKE]
        elif not is_paraphrase:
            forms = [form for form, strength in word.forms.items() if strength >= ALIKE]
        else:
            continue
        if not _is_used(sources, forms or [word.stem]):
            missing.append(names.get(word.stem, word.text))
    return list(dict.fromkeys(missing))


def is_weak(found: Sequence[Candidate]) -> bool:
    """Tells whether no passage is close by words or by meaning. Without vectors it cannot tell."""
    closest = _closest(found)
    is_covered = any(p.coverage >= _CLOSE_COVERAGE for each in found for p in each.passages)
    return closest is not None and closest < _CLOSE_COSINE and not is_covered


def _closest(found: Sequence[Candidate]) -> float | None:
    cosines = (p.cosine for each in found for p in each.passages if p.cosine is not None)
    return max(cosines, default=None)


def _names(text: str) -> dict[str, str]:
    """Maps stems to the words that have a capital letter which no sentence's start explains."""
    if text.isupper() or text.istitle():
        return {}
    return {
        stem: word
        for opens, word in (found.groups() for found in _WORD.finditer(text))
        if any(map(str.isupper, word if opens is None else word[1:]))
        for stem in stems_of(word)
    }


def _is_used(sources: Sequence[InstanceStore], forms: Sequence[str]) -> bool:
    """An agent's own search for a word is no use of it."""
    return any(
        kind != "tool_call" or not passages.is_filler(kind, tool, text)
        for _, db in sources
        for kind, tool, text in list(db.execute(_USES, (any_of(forms),)))
    )
