"""Whether a question and a memory's name are about different things, however much they share.

The two are laid side by side on the words that they share. What is left over is judged by where it
stands, since no list knows every pair of opposites:

- Replaced: each has a word of its own in the same place. "US bucket", "EU bucket".
- Narrowed: the question says which one it means, and the memory does not. "Go lint command".
- Marked: only one is denied, or tied to one case. "Checks after deploy", "deploy checks".
- Reversed: the same things play each other's parts. "USD to EUR", "EUR to USD".
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from margent_daemon.sources.memory.query.fit import Fit
from margent_daemon.text import thesaurus
from margent_daemon.text.grammar import THINGS, Part, Token, asks_whether, is_verb, tokens_of
from margent_daemon.text.languages import LittleWords, little_words
from margent_daemon.text.question import Role, Word
from margent_daemon.text.thesaurus import SAME
from margent_daemon.text.words import indexed_phrase, stem_of, terms_of

_NAME_CHARS = 600  # of a memory that is one long sentence
_PROMPT_CHARS = 2_000
_LONGEST_ACRONYM = 3
_TELLING = (*THINGS, Part.MARKER, Part.DENIAL)
_SOURCES = frozenset(["from", "by", "от", "из"])
_TARGETS = frozenset(["to", "into", "onto", "к"])
_OWNERS = {"my": "we", "our": "we", "your": "you", "his": "he", "her": "she", "their": "they"}
_PLACES = frozenset(["for", "in", "on", "at", "of", "with", "для", "в", "на"])

# The only words that may stand before a name without saying which one is meant.
_ASKING_VERBS = frozenset(["show", "find", "get", "check", "need", "list", "remember", "tell"])
_REASSURING = frozenset(
    """
    actual configured correct current default exact normal official preferred proper recommended
    right standard usual whole project repo codebase team company today general
    """.split()  # noqa: SIM905
)


class _Side(NamedTuple):
    """One of the two phrases."""

    tokens: list[Token]
    shared: dict[int, set[int]]  # for a token's place, the name's tokens that it stands for

    @property
    def head(self) -> int:
        """The place of the last word that names a thing, which the others qualify."""
        return max((at for at, token in enumerate(self.tokens) if token.part in THINGS), default=0)

    def part(self, at: int) -> Part:
        return self.tokens[at].part if 0 <= at < len(self.tokens) else Part.BREAK

    def is_spare(self, at: int, parts: Sequence[Part] = _TELLING) -> bool:
        return at not in self.shared and self.part(at) in parts

    def beside(self, at: int, step: int) -> int:
        """The place of the next token in a direction, articles aside."""
        at += step
        while self.part(at) is Part.ARTICLE:
            at += step
        return at

    def places_of(self, anchor: int) -> list[int]:
        return [at for at, anchors in self.shared.items() if anchor in anchors]

    def link_before(self, at: int) -> Token | None:
        """The link that leads to the phrase which starts at a token."""
        before = self.beside(at, -1)
        return self.tokens[before] if self.part(before) is Part.LINK else None


class Contrast:
    """Compares one question or prompt with the names of memories."""

    def __init__(self, text: str, words: Sequence[Word]) -> None:
        self._text = text
        self._words = {word.stem: word for word in words}
        self._answers = {form for w in words if w.role is Role.ASKING for form in w.forms}

    @functools.cached_property
    def _little(self) -> LittleWords:
        return little_words(terms_of(self._text[:_PROMPT_CHARS]))

    @functools.cached_property
    def _tokens(self) -> list[Token]:
        return tokens_of(self._text[:_PROMPT_CHARS], self._little)

    @functools.cached_property
    def _asked_forms(self) -> list[tuple[str, range, bool]]:
        """Each way to write some of the question's tokens, and whether it is their own."""
        related, found = thesaurus.built_in().related, []
        for form, span in _forms(self._tokens):
            found.append((form, span, True))
            if len(span) > 1:
                found += [(other, span, False) for other in related.get(form, ())]
        for at, token in enumerate(self._tokens):
            word = self._words.get(token.stem)
            if word and not token.is_character and token.part is not Part.GRAMMAR:
                found += [(form, range(at, at + 1), n == SAME) for form, n in word.forms.items()]
        return found

    def is_other_thing(self, fit: Fit) -> bool:
        """Whether the memory cannot answer the question."""
        if len(self._text.split()) == 1 and f" {indexed_phrase(self._text)} " in fit.candidate.body:
            return False  # a path or an identifier, quoted from the value
        asked, named = self._sides(fit)
        pairs = list(_replacements(asked, named))
        if fit.candidate.kind != "fact" and asks_whether(self._tokens):
            # A rule that says the opposite answers with a no, if it is about the same thing.
            return any(ours.part is Part.NAME and theirs.part in THINGS for ours, theirs in pairs)
        return (
            bool(pairs)
            or _is_denied(asked) != _is_denied(named)
            or _is_marked(asked)
            or _is_marked(named)
            or _is_part_of_a_compound(named)
            or _has_other_owner(asked, named)
            or _is_reversed(asked, named)
            or _is_narrowed(asked, named, fit)
        )

    def is_other_case(self, fit: Fit) -> bool:
        """Whether a prompt speaks of a sibling of a fact's subject, and not of that subject.

        A prompt is full of other words, so only one of the same sort in the same place counts.
        Guidance is never held back: it is needed most when the prompt goes against it.
        """
        if fit.candidate.kind != "fact":
            return False
        asked, named = self._sides(fit)
        return _is_reversed(asked, named) or any(
            self._are_siblings(ours, theirs, is_head=theirs is named.tokens[named.head])
            for ours, theirs in _replacements(asked, named)
        )

    def _are_siblings(self, ours: Token, theirs: Token, *, is_head: bool) -> bool:
        if theirs.part not in THINGS:
            return ours.part is not Part.CONTENT
        if is_head and theirs.part is not Part.NAME:
            return False  # another side of the same thing
        word = self._words.get(ours.stem)
        is_rival = word is not None and theirs.stem in word.rivals
        is_opposed = ours.part not in THINGS and theirs.part is Part.LIGHT  # "old", "new"
        return is_rival or is_opposed or ours.part is Part.NAME

    def _sides(self, fit: Fit) -> tuple[_Side, _Side]:
        body = fit.candidate.load().record.body
        name = (body.term, *body.cues)[fit.candidate.names.index(fit.name)]
        asked = _Side(self._tokens, {})
        named = _Side(tokens_of(name[:_NAME_CHARS], self._little), {})
        places: dict[str, list[range]] = {}
        for form, span in _forms(named.tokens):
            places.setdefault(form, []).append(span)
        exact = {form for token in asked.tokens for form in _own_forms(token)}
        for form, span, is_exact in self._asked_forms:
            for found in places.get(form, ()):
                if not is_exact and form in exact:
                    continue  # that word of the name is spoken for
                for at in span:
                    asked.shared.setdefault(at, set()).update(found)
                named.shared.update({at: {at} for at in found})
        for (ours, a), (theirs, b) in itertools.product(_particles(asked), _particles(named)):
            if a.word == b.word and a.part is not b.part:  # "turn on the cache", "turn it on"
                asked.shared[ours] = named.shared[theirs] = {theirs}
        for form in self._answers & places.keys():
            named.shared.update({at: {at} for found in places[form] for at in found})
        return asked, named


def _particles(side: _Side) -> list[tuple[int, Token]]:
    return [(at, t) for at, t in enumerate(side.tokens) if t.part in (Part.LINK, Part.MARKER)]


def _own_forms(token: Token) -> frozenset[str]:
    return frozenset([token.stem]) if token.is_character else token.forms


def _forms(tokens: list[Token]) -> Iterator[tuple[str, range]]:
    """Each telling token, and each two or three in a row that could make one word."""
    known = thesaurus.built_in().related
    for at, token in enumerate(tokens):
        if token.part in _TELLING or (token.part is Part.GRAMMAR and len(token.word) < 4):
            yield from ((form, range(at, at + 1)) for form in _own_forms(token))
        if token.part in (Part.BREAK, Part.ARTICLE, Part.GRAMMAR):
            continue
        for end in range(at + 2, min(at + 3, len(tokens)) + 1):
            run = tokens[at:end]
            phrase = " ".join(each.stem for each in run)
            if phrase in known or all(each.part in THINGS for each in run):
                yield phrase, range(at, end)
            if len(run) == 2 and token.word.isalpha() and not token.is_character:
                yield stem_of(token.word + run[1].word), range(at, end)


def _replacements(asked: _Side, named: _Side) -> Iterator[tuple[Token, Token]]:
    """The question's and the name's own words that stand on the same side of a shared one."""
    for anchor, step in itertools.product(named.shared, (-1, 1)):
        if (theirs := _neighbour(named, anchor, step)) is None:
            continue
        for at in asked.places_of(anchor):
            ours = _neighbour(asked, at, step)
            if named.part(theirs) is Part.NAME and _could_be_a_name(asked, at + step):
                yield replace(asked.tokens[at + step], part=Part.NAME), named.tokens[theirs]
            elif ours is not None and _compete(asked, ours, named, theirs):
                yield asked.tokens[ours], named.tokens[theirs]


def _could_be_a_name(side: _Side, at: int) -> bool:
    """Whether a little word may be a name typed in lower case: "zone a", "can bus speed"."""
    if not 0 <= at < len(side.tokens) or at in side.shared or side.part(at) in _TELLING:
        return False
    word = side.tokens[at].word
    if not (word.isascii() and word.isalpha()):
        return False
    if len(word) == 1:
        return at - 1 in side.shared or not at
    opens_keywords = not at and all(token.part in _TELLING for token in side.tokens[1:])
    return opens_keywords and len(word) <= _LONGEST_ACRONYM and side.part(at) is not Part.ARTICLE


def _neighbour(side: _Side, at: int, step: int) -> int | None:
    """The unshared word next to a token, or after the link that follows it: "command for Go"."""
    near = side.beside(at, step)
    if side.part(near) is Part.LINK and near not in side.shared:
        beyond = side.beside(near, step)
        return beyond if step > 0 and side.is_spare(beyond) else near
    return near if side.is_spare(near) else None


def _compete(asked: _Side, ours: int, named: _Side, theirs: int) -> bool:
    parts = {asked.part(ours), named.part(theirs)}
    if Part.LINK in parts:
        return Part.MARKER in parts or Part.DENIAL in parts
    if asked.part(ours) is Part.NAME or named.part(theirs) is Part.MARKER:
        return asked.part(ours) is not Part.LIGHT or not is_verb(asked.tokens, ours)
    is_linked = asked.link_before(ours) is not None and asked.beside(ours, 1) not in asked.shared
    if is_linked and named.link_before(theirs) is None:
        return False
    return not is_verb(asked.tokens, ours)


def _is_denied(side: _Side) -> bool:
    return any(token.part is Part.DENIAL for token in side.tokens)


def _is_marked(side: _Side) -> bool:
    """Whether a marker that the other phrase lacks is attached to a shared word."""
    opening = [token.word for token in side.tokens[:2]]
    asks_for_a_limit = opening in (["how", "long"], ["how", "many"], ["how", "much"])
    return any(
        side.is_spare(at, [Part.MARKER])
        and (side.beside(at, 1) in side.shared or side.beside(at, -1) in side.shared)
        and not (asks_for_a_limit and token.word in ("before", "until"))
        for at, token in enumerate(side.tokens)
    )


def _is_part_of_a_compound(named: _Side) -> bool:
    """Whether the question has only the end of a hyphenated word: "Objective-C", "pre-deploy"."""
    return any(
        token.is_joined and named.is_spare(at) and at + 1 in named.shared
        for at, token in enumerate(named.tokens)
    )


def _has_other_owner(asked: _Side, named: _Side) -> bool:
    """Whether the same thing is ours in one phrase and theirs in the other."""

    def owners(side: _Side) -> set[tuple[int, str]]:
        return {
            (anchor, _OWNERS[token.word])
            for at, token in enumerate(side.tokens)
            if token.word in _OWNERS
            for anchor in side.shared.get(at + 1, ())
        }

    ours = dict(owners(asked))
    return any(ours.get(anchor, owner) != owner for anchor, owner in owners(named))


def _is_reversed(asked: _Side, named: _Side) -> bool:
    theirs_only = _links(named) - (our_links := _links(asked))
    if any((second, word, first) in theirs_only for first, word, second in our_links):
        return True
    for anchor in named.shared:
        theirs = named.link_before(anchor)
        for at in asked.places_of(anchor) if theirs else ():
            if theirs and (ours := asked.link_before(at)):
                words = {ours.word, theirs.word}
                if words & _SOURCES and words & (_TARGETS | {"for"}):
                    return True
    return False


def _links(side: _Side) -> set[tuple[int, str, int]]:
    """The shared words on either side of each word that puts two things in order."""
    return {
        (first, "to" if token.word in _TARGETS else token.word, second)
        for at, token in enumerate(side.tokens)
        if token.part in (Part.LINK, Part.MARKER, Part.DENIAL)
        for first in side.shared.get(side.beside(at, -1), ())
        for second in side.shared.get(side.beside(at, 1), ())
        if first != second
    }


def _is_narrowed(asked: _Side, named: _Side, fit: Fit) -> bool:
    """Whether the question says which one it means, in a word that the memory does not have."""
    in_value = {hit.word.stem for hit in fit.hits}
    whole = fit.candidate.naming + fit.candidate.body
    spare = [at for at in range(len(named.tokens)) if named.is_spare(at, THINGS)]
    is_qualified = any(at != named.head for at in spare)
    for at, token in enumerate(asked.tokens):
        if not asked.is_spare(at, THINGS) or token.is_character:
            continue
        is_stated = token.stem in in_value or f" {token.stem} " in whole
        if is_qualified and not is_stated and _is_the_topic(asked, at):
            return True
        if is_verb(asked.tokens, at):
            continue
        if token.part is Part.NAME:
            if not is_stated or (is_qualified and _is_attached(asked, at)):
                return True
        elif token.word not in _REASSURING and not is_stated and _is_attached(asked, at):
            is_request = not at and (token.word in _ASKING_VERBS or named.head in spare)
            is_asked_for = at and asked.tokens[at - 1].word in ("which", "what")  # "which tool"
            if not ((is_request or is_asked_for) and token.part is Part.LIGHT):
                return True
    return False


def _is_the_topic(side: _Side, at: int) -> bool:
    """Whether a word picks a case from afar: "which linter does Go use", "which are required"."""
    before = side.tokens[at - 1].word if at else ""
    return before == "does" or (before in ("is", "are") and side.part(at + 1) is Part.BREAK)


def _is_attached(side: _Side, at: int) -> bool:
    """Whether a word qualifies a shared one: "Go linter", "linter for Go"."""
    if at + 1 in side.shared:
        # "A bad prod release" describes some release, and does not pick a kind of prod.
        is_indefinite = at and side.tokens[at - 1].word in ("a", "an")
        return not (is_indefinite and side.is_spare(at + 2, THINGS))
    link = side.beside(at, -1)
    is_placed = side.part(link) is Part.LINK and side.tokens[link].word in _PLACES
    return is_placed and link - 1 in side.shared
