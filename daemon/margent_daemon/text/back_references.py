"""Finding the words with which a prompt points back at an earlier conversation."""

import re
from typing import NamedTuple

from margent_daemon.text import lazy_regex
from margent_daemon.text.words import telling_terms, terms_of

_LONGEST_PROMPT = 1_500  # anything longer is a document, and its "we" is not the user's
_TOPIC_WORDS = 4
_MOST_ERRORS = 3
_FEWEST_ERROR_WORDS = 4  # "connection refused" has too many causes

_MEETING = r"(?:last|previous|prior|earlier|yesterday's) (?:session|conversation|chat)\b(?!')"
_WHEN = (
    rf"(?:(?:in|from|during) (?:the |our |my |an? )?{_MEETING}|(?:the )?last time"
    r"|yesterday|last (?:night|week|month)|the other day|on (?:mon|tues|wednes|thurs|fri)day"
    r"|(?:\w+|a few|a couple of) (?:days?|weeks?) ago)"
)
_WE = r"(?:we|you)(?: have|'ve| had)?(?: already)?"
_DID = r"(?:\w{2,}ed|did|done|made|built|wrote|written|set up|ran|found|said|chose|split|took)"
_DISCUSSED = r"(?:discussed|talked about|decided|agreed)"
_TOPIC = r"(?P<topic>(?:[^.,;:?!\n]|\.(?=\w))*)"

_RESUMES = lazy_regex.regex(
    r"\bwhere (?:did )?(?:we|you|i) (?:had |have )?(?:left|leave) (?:it )?off\b"
    r"|\b(?:continue|resume|pick up|carry on) (?:from )?where (?:we|you|i) (?:stopped|were)\b"
    r"|\bwhere were we\b|\bwhat were we (?:doing|working on)\W*$"
    r"|^(?:please |ok,? |let's )*(?:continue|resume|carry on|keep going)(?:,? please)?\W*$"
)
_CUES = [
    lazy_regex.regex(source + _TOPIC)
    for source in (
        rf"\b(?:like|as|(?:similar to|same as|like) (?:what|how)|(?:the|same) way(?: that| as)?"
        rf"|same (?:thing|fix|approach)(?: that| as)?) {_WE} {_DID}\b",
        rf"\b(?:remember|recall) (?:when|how|what|that) {_WE} {_DID}\b",
        r"(?:^|[.,!?] +|\b(?:so|yesterday|time) )we were (?:working on|discussing|talking about"
        r"|in (?:the )?middle of)\b",
        rf"\b(?:we(?: have|'ve)? {_DISCUSSED}|did we (?:discuss|decide|agree))\b",
        rf"\b(?:what|how|why) did (?:we|you) \w+\b(?=[^.?!\n]*\b{_WHEN})",
        rf"\b{_WE} {_DID}\b(?=[^.,?!\n]*\b{_WHEN})",
        rf"\b{_WHEN},? {_WE} {_DID}\b",
        rf"\b(?:as|like|continue|finish)(?: the work| our work)? (?={_WHEN})",
    )
]
_TALKS = lazy_regex.regex(r"discuss|talk|decid|agree|said|suggest|explain|mention|recommend|propos")
_TIME = lazy_regex.regex(rf"\b{_WHEN}")
_LATEST = lazy_regex.regex(r"last time|(?:last|previous) (?:session|conversation|chat)")
_NEXT_CLAUSE = lazy_regex.regex(r" (?:and|but|so|because|then|which|to make|can you|please|-+) ")
_NO_TOPIC = frozenset(
    {"before", "earlier", "previously", "recently", "already", "again", "above", "last", "time"}
    | {"one", "ones", "other", "others", "thing", "things", "stuff", "work", "rest", "first"}
)
_QUOTED = lazy_regex.regex(r'```.*?(?:```|\Z)|"[^"\n]*"|^[ \t]*>[^\n]*', re.DOTALL | re.MULTILINE)
_HAS_CUE_WORD = lazy_regex.regex(
    r"\b(?:we|you|off|last|previous|yesterday|continue|resume|carry|going)\b"
)
_ERROR = lazy_regex.regex(
    r"(?:\b[A-Z]\w+(?:Error|Exception)"
    r"|(?:^|: |\] )[\W_]{0,8}(?i:error|fatal|panic)(?:\[\w+\]| \w+\d)?)"
    r": +(?P<message>[^\n]{15,300})",
    re.MULTILINE,
)
_ONLY_A_STATUS = lazy_regex.regex(r"(?i)exit(?:ed)? (?:with )?(?:code|status)")


class Reference(NamedTuple):
    """What a prompt points at. With nothing set, that is wherever the work stopped."""

    topic: tuple[str, ...] = ()  # stems
    when: str = ""  # as it was worded
    is_talk: bool = False  # about something said, which need not have changed a file

    @property
    def means_latest(self) -> bool:
        return bool(_LATEST.search(self.when)) or not (self.topic or self.when)


def reference_in(prompt: str) -> Reference | None:
    """Reads a reference from the user's own English words, outside quotations and code."""
    if len(prompt) > _LONGEST_PROMPT or not _HAS_CUE_WORD.search(prompt.lower()):
        return None
    text = _QUOTED.sub("\n", prompt.lower().replace("’", "'")).strip()
    for cue in _CUES:
        if found := cue.search(text):
            when = _TIME.search(found[0])
            is_talk = bool(_TALKS.search(found[0].removesuffix(found["topic"])))
            reference = Reference(_topic_of(found["topic"]), when[0] if when else "", is_talk)
            if reference.topic or reference.when:
                return reference
    return Reference() if _RESUMES.search(text) else None


def errors_in(prompt: str) -> list[str]:
    """Returns the messages of the first pasted errors that are particular enough to recognise."""
    lowered = prompt.lower()
    if not any(word in lowered for word in ("error", "exception", "fatal", "panic")):
        return []
    messages = dict.fromkeys(found["message"].strip() for found in _ERROR.finditer(prompt))
    return [message for message in messages if _is_particular(message)][:_MOST_ERRORS]


def _is_particular(message: str) -> bool:
    return len(telling_terms(message)) >= _FEWEST_ERROR_WORDS and not _ONLY_A_STATUS.search(message)


def _topic_of(words: str) -> tuple[str, ...]:
    clause = _NEXT_CLAUSE.split(_TIME.sub(" ", words))[0]
    stems = (t.stem for t in terms_of(clause) if not (t.is_stop_word or t.word in _NO_TOPIC))
    return tuple(dict.fromkeys(stems))[:_TOPIC_WORDS]
