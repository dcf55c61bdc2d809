"""What someone typed, as the words that every search looks for, each with all its forms."""

import enum
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from margent_daemon.text.languages import little_words, without_unspaced_asking
from margent_daemon.text.thesaurus import SAME, Thesaurus
from margent_daemon.text.words import Term, terms_of

_ANSWERING = 0.99  # as good as the word itself, but not evidence of the subject
_BEFORE_FOCUS = ("which", "what", "many", "much")
_CAPITALS = re.compile(r"\b[A-Z]{2,}\b")
_ABOUT_CONDUCT = re.compile(
    r"^\W*(?:can|may|must|do|does|is|are|why)\b|\b(?:should|allowed)\b", re.IGNORECASE
)


class Form(enum.Enum):
    KEYWORDS = enum.auto()  # "staging db port": every word was chosen
    CONDUCT = enum.auto()  # "can I ...", "why ...": a rule or a decision would answer it
    SENTENCE = enum.auto()


class Role(enum.Enum):
    SUBJECT = enum.auto()
    CHARACTER = enum.auto()  # of a script without spaces: about half a word
    ASKING = enum.auto()  # "who", "how long": its forms are what an answer is filed under
    LIGHT = enum.auto()  # "use", "get": an answer need not have it

    @property
    def share(self) -> float:
        """How much of a question such a word is."""
        return _SHARES[self]


_SHARES = {Role.SUBJECT: 1.0, Role.CHARACTER: 0.5, Role.ASKING: 0.5, Role.LIGHT: 0.1}


@dataclass(slots=True)
class Word:
    text: str
    stem: str
    role: Role
    forms: dict[str, float]  # a stem or a phrase of stems, and how surely it stands for the word
    rivals: set[str] = field(default_factory=set)
    qualifies: str = ""  # the stem of the word right after it, unless that is a stop word
    is_focus: bool = False  # the thing asked for: "which bucket", "how many cores"

    def learn(self, forms: dict[str, float], trust: float = 1.0) -> None:
        for form, strength in forms.items():
            if strength * trust > self.forms.get(form, 0):
                self.forms[form] = strength * trust

    @property
    def is_subject(self) -> bool:
        return self.role in (Role.SUBJECT, Role.CHARACTER)

    @property
    def own_forms(self) -> list[str]:
        """Its spellings, without the words that are merely like it."""
        return [form for form, strength in self.forms.items() if strength == SAME]


def form_of(text: str) -> Form:
    if _ABOUT_CONDUCT.search(text):
        return Form.CONDUCT
    is_sentence = any(term.is_stop_word for term in terms_of(text))
    return Form.SENTENCE if is_sentence else Form.KEYWORDS


def words_of(text: str, thesauri: Sequence[Thesaurus]) -> list[Word]:
    """Reads a question's words, each once. Stop words count only when there is no other."""
    terms = list(_with_names_whole(terms_of(without_unspaced_asking(text)), thesauri))
    known: dict[str, Word] = {}
    words = [None if t.is_stop_word else _word(t, known, thesauri) for t in terms]
    if not known:
        return list({t.stem: _word(t, known, []) for t in terms}.values())
    for acronym in terms_of(" ".join([] if text.isupper() else _CAPITALS.findall(text))):
        if acronym.is_stop_word and acronym.stem not in known:  # "US", "IT"
            _word(acronym, known, []).role = Role.LIGHT
    for (a, first), (b, second) in itertools.pairwise(zip(terms, words, strict=True)):
        if second and a.word in _BEFORE_FOCUS:
            second.is_focus = True
        if first and second and not a.is_character:  # "health check" finds "healthcheck"
            first.forms[a.word + b.stem] = second.forms[a.word + b.stem] = SAME
            first.qualifies = b.stem
    for thesaurus in thesauri:
        for phrase, span in _phrases(terms, thesaurus):
            inside = [word for word in words[span] if word]
            if answers := thesaurus.asks.get(phrase):
                for word in inside:
                    word.role, word.forms = Role.LIGHT, {}
                forms = dict.fromkeys(answers, _ANSWERING)
                text = " ".join(term.word for term in terms[span])
                rivals = thesaurus.other_answers[phrase]
                # By where it starts, so that "how many times" replaces "how many".
                key = f"{span.start}?"
                known[key] = Word(text, key, Role.ASKING, forms, rivals)
                continue
            for word in inside:
                word.learn(thesaurus.related.get(phrase, {}))
                word.rivals |= thesaurus.rivals.get(phrase, set())
    little = little_words(terms)
    for word in known.values():
        if word.text in little:
            word.role = Role.LIGHT
    return list(known.values())


def _with_names_whole(terms: list[Term], thesauri: Sequence[Thesaurus]) -> Iterator[Term]:
    """Keeps names such as "iOS" and "MySQL" whole, which only look like identifiers."""
    for identifier, parts in itertools.groupby(terms, lambda term: term.identifier):
        is_name = any(identifier in thesaurus.spellings for thesaurus in thesauri)
        yield from terms_of(identifier) if is_name else parts


def _word(term: Term, known: dict[str, Word], thesauri: Sequence[Thesaurus]) -> Word:
    if (word := known.get(term.stem)) is None:
        is_light = any(term.stem in thesaurus.light for thesaurus in thesauri)
        role = Role.CHARACTER if term.is_character else Role.LIGHT if is_light else Role.SUBJECT
        word = known[term.stem] = Word(term.word, term.stem, role, {})
    word.forms.update(dict.fromkeys(term.forms, SAME))
    return word


def _phrases(terms: list[Term], thesaurus: Thesaurus) -> Iterator[tuple[str, slice]]:
    """Each term, and each longer run of terms that the thesaurus may know."""
    for start, term in enumerate(terms):
        phrase, end = term.stem, start + 1
        yield phrase, slice(start, end)
        while phrase in thesaurus.openings and end < len(terms):
            phrase, end = f"{phrase} {terms[end].stem}", end + 1
            yield phrase, slice(start, end)
