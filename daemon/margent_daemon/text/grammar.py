"""A phrase as written: every word and sign, with the part that it plays.

A search drops the little words. Telling two phrases apart cannot, so only grammar that never names
anything counts as empty here, and even that counts once it is written or placed like a name.
"""

import enum
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from margent_daemon.text import lazy_regex, thesaurus
from margent_daemon.text.languages import LittleWords
from margent_daemon.text.words import INDIC, SIGNED_NAMES, Term, terms_of


class Part(enum.Enum):
    BREAK = enum.auto()  # punctuation, and words that start a clause
    ARTICLE = enum.auto()
    GRAMMAR = enum.auto()  # pronouns, auxiliary verbs and question words
    LINK = enum.auto()  # "of", "to": joins two things
    MARKER = enum.auto()  # "before", "off", "only", "++": picks one case among several
    DENIAL = enum.auto()
    LIGHT = enum.auto()  # "go", "default": often says nothing, and sometimes all
    CONTENT = enum.auto()
    NAME = enum.auto()  # written as one: "US", "Go", "3.12", "B"


THINGS = (Part.LIGHT, Part.CONTENT, Part.NAME)

_PARTS = {
    word: part
    for part, words in {
        Part.BREAK: "and or but because so then although though",
        Part.ARTICLE: "a an the this that these those my our your its their his her some any",
        Part.GRAMMAR: """
            am is are was were be been being do does did doing have has had having can could may
            might must shall should will would i me we us you he him she it they them there here
            itself ours yours hers theirs something anything what whatever when whenever where
            whether which while who whom whose why how many much if please just also very too now
            yes yet again such
            а вы где да если же и или как какая какие какое какои когда кто ли мы нас наш наша что
            это я
        """,
        Part.LINK: """
            of for in on at to into onto from by with as about per via through upon than
            в во на для к от из по при с у о за
        """,
        Part.MARKER: """
            before after until since during above below over under up down out off inside outside
            within all each every both either only once more most less least other same own
            old legacy former previous deprecated obsolete
            до после перед
        """,
        Part.DENIAL: """
            no not nor never non none neither without except unless не нет без
            nicht kein keine ohne nunca jamais senza niet geen zonder
        """,
    }.items()
    for word in words.split()
}
_FOREIGN_PARTS = {"article": Part.ARTICLE, "link": Part.LINK}
_DENIED = lazy_regex.regex(r"\b(?:ca|wo)n['’]t\b|\bcannot\b|n['’]t\b", re.IGNORECASE)
_PIECES = lazy_regex.regex(
    r"(?P<number>(?:(?<![\w.-])-|(?<![^\W_])[vV])?\d+(?:\.\d+)+|(?<![\w.-])-\d+)"
    r"|(?P<flag>(?<![\w-])-[A-Za-z]\b)"
    rf"|(?P<word>[{INDIC}]+"
    r"|\.(?i:net)\b(?<![\w.]....)|\b[A-Za-z](?:\+\+|#)|[^\W_]+(?:['’][a-z]{1,2}\b)?)"
    r"|(?P<stop>[,;:()?\n。，？]|[.!](?=\s|$)|\s[-–—]\s)"
    r"|(?P<arrow>-+>|=>|→)"
    r"|(?P<sign>[<>=!+#*%&|^~@$€£¥≤≥≠]+)"
)
_CAPITALS = re.compile(r"(?<=\w )[A-Z]+\b")
_IS_VERSION = re.compile(r"v\d+").fullmatch
_ASKING = frozenset(["who", "which", "what", "how", "where", "when", "why"])
_AUXILIARIES = frozenset(["do", "does", "did", "can", "could", "should", "must", "will", "would"])
_PARTICIPLES = frozenset(["kept", "set", "run", "built", "sent", "held", "made", "done", "written"])
_LONGEST_SUBJECT = 10  # words between a verb and its auxiliary


@dataclass(slots=True)
class Token:
    word: str
    stem: str
    forms: frozenset[str]
    part: Part
    is_character: bool = False  # of a script without spaces
    is_joined: bool = False  # to the next by a hyphen


def tokens_of(text: str, little: LittleWords | None = None) -> list[Token]:
    """Reads a phrase, given the `little` words of its language if that is not English."""
    text = _DENIED.sub(" not", unicodedata.normalize("NFKC", text))
    # Capitals tell nothing in SHOUTING or in Title Case.
    has_case = any(word.islower() for word in text.split())
    tokens: list[Token] = []
    for piece in _PIECES.finditer(text):
        is_first = not tokens or tokens[-1].part is Part.BREAK
        tokens += _tokens(piece, has_case, is_first)
    if not little:
        _mark_names_by_place(tokens)
        return tokens
    capitals = {word.lower() for word in _CAPITALS.findall(text)}
    for token in tokens:
        if token.word in little and token.word not in capitals:
            token.part = _FOREIGN_PARTS.get(little[token.word], Part.GRAMMAR)
    return tokens


def asks_whether(tokens: list[Token]) -> bool:
    """Whether the phrase asks for a yes or a no, or for the reason behind one."""
    openers = _AUXILIARIES | {"is", "are", "am", "may", "why"}
    return any(token.part is Part.GRAMMAR and token.word in openers for token in tokens[:1])


def is_verb(tokens: list[Token], at: int) -> bool:
    """Whether a word stands where a sentence has its verb."""
    token, earlier = tokens[at], tokens[max(at - _LONGEST_SUBJECT, 0) : at]
    if token.part not in (Part.LIGHT, Part.CONTENT) or token.is_character:
        return False
    after = tokens[at + 1].part if at + 1 < len(tokens) else Part.BREAK
    if after is Part.ARTICLE or (earlier and earlier[-1].word == "to"):
        return True
    if earlier and earlier[-1].part is Part.LINK:
        return token.part is Part.LIGHT and token.word.endswith("ing")
    if earlier and earlier[-1].part is Part.GRAMMAR:
        leads_to_noun = earlier[-1].word in ("is", "are", "what", "which", "many", "much")
        return not leads_to_noun or token.word.endswith("s")
    if not earlier or earlier[-1].part not in THINGS:
        return False
    # After a noun: "which team owns", "does the gateway use", "where are the logs kept".
    grammar = {each.word for each in earlier if each.part is Part.GRAMMAR}
    if grammar & {"i", "we", "you"} and earlier[-2].word in ("i", "we", "you"):
        return False  # that was the verb: "do we keep open tickets"
    if grammar & _AUXILIARIES:
        has_later = after is Part.LIGHT and not tokens[at + 1].word.endswith(("ed", "ing"))
        is_light = token.part is Part.LIGHT and not has_later
        return is_light or after not in THINGS or token.word.endswith("ed")
    is_finite = token.word.endswith("s") and grammar.isdisjoint(("is", "are"))
    is_participle = token.word.endswith(("ed", "ing")) or token.word in _PARTICIPLES
    return bool(grammar) and (is_finite or is_participle)


def _tokens(piece: re.Match[str], has_case: bool, is_first: bool) -> Iterator[Token]:
    text = piece[0]
    if piece.lastgroup != "word":
        part = {"stop": Part.BREAK, "arrow": Part.LINK, "sign": Part.MARKER}.get(
            piece.lastgroup or "", Part.NAME
        )
        word = "to" if part is Part.LINK else text.lstrip("vV")
        yield Token(word, word, frozenset([word]), part)
        return
    bare = re.split("['’]", text)[0]
    is_capital = bare != "I" and (bare.isupper() or (bare.istitle() and not is_first))
    is_named = has_case and is_capital and not (is_first and bare == "A")
    is_joined = piece.string.startswith("-", piece.end())
    terms = terms_of(text)
    if text.lower() in thesaurus.built_in().spellings:  # "MySQL" only looks like an identifier
        terms = terms_of(text.lower())
    for term in terms:
        part = _part_of(term)
        is_letter = len(bare) == 1 and bare.isascii() and part is Part.CONTENT
        is_coded = is_letter or any(map(str.isdigit, term.word)) or SIGNED_NAMES.match(text)
        if is_coded or (is_named and (part is not Part.DENIAL or bare == "NO")):
            part = Part.NAME
        elif is_joined and part is Part.GRAMMAR:
            part = Part.NAME  # "us-west"
        forms = term.forms | {term.word[1:]} if _IS_VERSION(term.word) else term.forms
        yield Token(term.word, term.stem, forms, part, term.is_character, is_joined)


def _part_of(term: Term) -> Part:
    if term.is_character:
        return Part.GRAMMAR if term.is_stop_word else Part.LIGHT
    is_light = term.stem in thesaurus.built_in().light
    return _PARTS.get(term.word, Part.LIGHT if is_light else Part.CONTENT)


def _mark_names_by_place(tokens: list[Token]) -> None:
    """Marks the little words that stand where grammar cannot: "the it contact", "plan a"."""
    is_question = any(token.word in _ASKING for token in tokens)
    for at, token in enumerate(tokens):
        before = tokens[at - 1] if at else None
        after = tokens[at + 1].part if at + 1 < len(tokens) else Part.BREAK
        if token.is_character or token.word in _ASKING:
            continue
        follows_article = before and before.word in ("the", "a", "an", "our", "my", "your")
        follows_noun = before and before.part in (Part.CONTENT, Part.NAME, Part.LIGHT)
        if token.part is Part.ARTICLE and token.word == "a":
            is_label = follows_noun and after in (Part.BREAK, Part.LINK)
            token.part = Part.NAME if is_label else token.part
        elif token.part is Part.GRAMMAR:
            opens = token.word in ("us", "it", "may", "am") and not is_question
            is_place = token.word == "us" and before and before.word == "in"
            if follows_article or is_place or (opens and not before and after is not Part.GRAMMAR):
                token.part = Part.NAME
        elif token.part is Part.LINK and (
            follows_article or (after is Part.BREAK and not is_question)
        ):
            token.part = Part.MARKER
