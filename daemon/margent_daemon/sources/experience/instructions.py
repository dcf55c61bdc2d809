"""Finds the lasting instructions in what a person typed. English only.

A form must open a clause: "never push to main" instructs, and "I never saw this error" does not.
A form that also gives one-off directions counts only when it is about a way of working.
"""

import enum
import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from margent_daemon.text import lazy_regex

PASTE_MARKS = re.compile(r"</?pasted_content[^>]{0,80}>")


class Kind(enum.StrEnum):
    STANDING = "a standing instruction"  # says itself that it lasts
    PRACTICE = "a way of working"
    EXAMPLE = "a way of working, by example"  # the sentence is also about the task at hand
    PREFERENCE = "a preference"
    REMINDER = "a request to remember"
    CORRECTION = "a correction"  # shows that something lasts, without saying what
    PERMISSION = "a permission"  # may lift an instruction


class Instruction(NamedTuple):
    position: int  # of its sentence in the message
    kind: Kind
    text: str  # the sentence, as typed
    clause: str  # what it asks for, without the words that lead up to it


_LONGEST_REMARK = 1_500  # anything longer is a document, and documents are full of "never"
_LONGEST_SENTENCE = 240

_DOCUMENT = lazy_regex.regex(r"^#{1,4} \w|^\W{0,4}you are an? ", re.MULTILINE | re.IGNORECASE)
_NOT_PROSE = lazy_regex.regex(
    r"^(?: {4}|\t| +\*|\s*(?:[>$#|+\[{<⏺●⎿│]|//|/\*|--|\d\d[:/-]\d\d|\d{4}-))"  # a quote or a log
    r"|^\W*(?:\w*(?:error|exception|warning)|warn|info|debug|hint|note|fatal)[:\[]"
    r"|^\S+:\d+|[;{}]$",
    re.IGNORECASE,
)
_QUOTED = lazy_regex.regex(r"`[^`]*`|\"[^\"]*\"|“[^”]*”|(?<!\w)'[^']*'(?!\w)")
_SENTENCE_BREAK = lazy_regex.regex(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?!not )|(?<=\w\.\.)(?=[a-z])"
)
_QUESTION = lazy_regex.regex(r"\?$|^(?:can|could|should|why|how) (?:you|we|i|do|many)\b")
_LEAD_IN = lazy_regex.regex(
    r"(?i)(?:[-*•] |\d+[.)] )?(?:(?:and|also|but|so|ok|okay|oh|hey|btw|yes|no(?=,)),? )*"
)


def _any(words: str) -> str:
    return rf"(?:{'|'.join(words.split())})(?![\w-])"


# A list, since "never" also opens "never mind", "never seen that" and "never works".
_VERB = _any("""
add allow amend answer apply ask assume avoid be branch build bump bypass call catch change check
clean comment commit confirm copy create declare define delete deploy disable do document
double-check drop duplicate edit escape explain export expose fix follow force force-push format
generate give go guess handle hard-code hardcode ignore import include indent inline install
introduce invent keep leave lint log look make mention merge mock modify move name open overwrite
pass pin plan prefer prefix print publish push put quote raise read rebase refactor regenerate
release rely remember remove rename reply reset respond restart return reuse revert review rewrite
run say send set share ship show sign skip sort squash stage start stash store suppress swallow tag
tell test throw touch trust try update upgrade use validate verify wait work wrap write
""")
_PRACTICE = lazy_regex.regex(
    r"\b(?:(?:commit|push|merg|rebas|squash|stash|amend|branch|releas|deploy|publish|lint|mock"
    r"|hard-?cod|dependenc|migration|changelog|readme|docstring|convention|terminolog|jargon"
    r"|co-?author|generated|emoji|subagent|worktree|secret|credential|typecheck|compatib|workaround|semicolon)\w*"
    r"|git|main|master|prs?|pull requests?|tests?|testing|coverage|ci|docs?|documentation"
    r"|comments|code (?:changes?|reviews?)|production|prod|sudo|imports|types|lock ?files?)\b"
    r"|\b(?:ask me|without asking|by hand|manually|just (?:say|agree)|\w+ database)\b"
)
_FOR_NOW = lazy_regex.regex(
    r"\b(?:for now|right now|yet|today|tonight|this time|for the moment|at the moment|just once"
    r"|(?:for|in|on) this (?:one|task|pr|change|commit|session|run|step|case|fix|branch)"
    r"|until (?:i|we)|(?:step|option|phase|item) \w?\d)\b"
)
_POINTS_AT_SOMETHING = lazy_regex.regex(
    r"^(?!we ).*\bhere\b|\b(?:it|them|these|those|above|below|anything|now"
    r"|th(?:is|at)(?! (?:repo|project|codebase|team|app|machine)))\b"
)
_CLAUSE = (
    r"(?:^\W*|[,;:—–(] *| - |\b(?:please|pls|but|and(?= (?:always|never|don'?t|do not) )) )"
    r"(?:(?:and|also|but|so|just|ok|okay|oh|hey|btw|please|pls),? ){0,3}"
)
_DONT = r"(?:don'?t|do not)"
_RULE_FILE = r"(?:the |your |our )?@?(?:(?:claude|agents|gemini)\.md|memory)"
_MUST = r"(?:should|must|need to|have to)"
_ENSURE = r"(?:make sure|ensure|be sure)(?: that)?"
_STOP = r"(?:stop|quit) (?!(?:every|any|some)thing)\w{2,}ing"


class _Form(NamedTuple):
    kind: Kind
    patterns: tuple[str, ...]
    needs_practice: bool = False
    must_be_general: bool = False


_STATEMENTS = (
    _Form(
        Kind.PERMISSION,
        (
            r"(?:actually,? |from now on,? )?(?:you (?:can|may)|feel free to) "
            rf"(?=(?:now )?{_VERB})",
            rf"(?:actually,? )?we can (?=now {_VERB}|{_VERB}.* (?:now|again)\W*$)",
            r"(?:actually,? )?(?:it'?s|it is) (?:now )?(?:ok|okay|fine|allowed) (?:now )?to ",
        ),
    ),
    _Form(
        Kind.STANDING,
        (
            rf"(?:(?:you|we) {_MUST} |let'?s |{_ENSURE} (?:to|you|we) |i want you to )?"
            rf"(?=(?:always|never(?:,? ever)?) {_VERB})",
            rf"(?:let'?s )?(?:add|note|put|write|update)(?: to| in)? {_RULE_FILE}"
            rf"(?::| that| to say| (?:so|and|but|to) {_ENSURE}) ",
            r"(?=we (?:always|never|only(?: ever)?) "
            r"(?:use|do|allow|support|prefer|write|edit)\b)",
            rf"(?={_DONT} ever {_VERB})",
            r"(?:from now on|for future reference|as a (?:general )?rule)\b",
            r"(?:going forward|in (?:the )?future|next time),? "
            rf"(?=please|always|never|{_DONT}|{_VERB})",
            rf"(?=(?:whenever|every ?time|each time|any ?time) (?:you|we) [^,]+, "
            rf"(?:please )?{_VERB})",
            rf"(?={_VERB}.* (?:from now on|going forward)\W*$)",
            r"(?=(?:our|the) (?:convention|policy|rule|standard)(?: here)? is\b)",
            rf"in (?:this|our) (?:repo|project|codebase|team),? (?=we |{_DONT}|{_VERB})",
        ),
    ),
    _Form(
        Kind.PREFERENCE,
        (
            r"(?=i(?:'d| would)? (?:always |generally |usually )?(?:prefer|like|hate) "
            r"(?:that |it )?(?:when |if |that )you\b)",
            r"(?=(?:i|we) (?:always |generally |usually )?prefer (?!the |option )\D+ (?:over|to) )",
            r"(?=i (?:always|generally|usually) prefer |i prefer you )",
            r"(?=be (?:more |less )?(?:an? )?(?:brief|concise|terse|verbose|critic\w*|honest))",
            r"(?=prefer [^,]+ over \w)",
            r"(?=(?:ask|check with) me (?:before|first)\b)",
            r"(?=keep (?:your )?(?:answers|replies|responses|explanations|summaries) )",
        ),
    ),
    _Form(
        Kind.REMINDER,
        (
            r"remember(?: also)?(?:[:,]| (?:that|to|this)\b"
            r"| (?=(?:not|never|always|we|i|our|my|you)\b))",
            r"remember (?=the .* (?:is|are) )",
        ),
    ),
    _Form(
        Kind.PRACTICE,
        (
            r"i(?:'ve| have)? (?:already |just )?(?:told|asked) you (?=(?:not|never|to) \w+ \w)",
            rf"(?={_DONT} {_VERB}.* (?:again|any ?more)\W*$)",
            rf"(?={_STOP} (?!the )\w)",
            rf"(?:you|we) (?=(?:are not|aren'?t) (?:allowed|supposed) to {_VERB})",
            r"(?=you (?:missed|forgot|skipped) .*\bagain\b)",
            rf"(?:(?:you|we) {_MUST} |i |we(?:'re| are)? )?"
            r"(?=us(?:e|ing) (?!the |an? )\S+(?: \S+)? "
            r"(?:not|never|instead of|rather than) (?!the )\w)",
            rf"(?={_DONT} use (?!the )[\w./@+-]+(?:[,;] use |\W*$))",
            rf"(?=we (?:{_DONT} (?:use|do|allow|support)|use|follow) (?!the |an? )\w)",
            r"(?=no \w+(?: \w+){0,2} in (?:our|this) (?:repo|project|codebase|code|app)\b)",
        ),
        must_be_general=True,
    ),
    _Form(
        Kind.PRACTICE,
        (
            rf"(?:{_ENSURE} (?:you|we) |you |we )?(?=(?:{_DONT}|avoid) (?!forget|worry)"
            rf"(?:just )?(?:{_VERB}|\w+ing) \w)",
            rf"i (?={_DONT} (?:ever )?want you to {_VERB})",
            r"i want (?=(?:all|every) )",
            rf"(?:you|we) (?=(?:must|(?:should|must) ?n[o']t) (?!have ){_VERB})",
            rf"{_ENSURE} (?:to|you|we)(?: are|'re)? (?=.*\b(?:before|after|every|each|not)\b)",
            rf"(?=(?:we (?:always|never|only(?: ever)?)|only) {_VERB}(?!.* if ))",
            rf"(?=we {_DONT} (?!need|have|want|know|see|get|care|think|seem)\w+ \w)",
            rf"(?:(?:you|we) {_MUST} )?(?={_VERB}.* (?:before|after) "
            r"(?:every|each|any|you|committing|pushing|merging|releasing)\b)",
            r"(?=no (?!need|problem|worries|idea|i |we |you |it |the )(?:\w+ ){0,2}\w+s"
            r"(?:,? please)?\W*$)",
            r"(?=(?:commit messages|branch names|pr (?:titles|descriptions)) (?:should|must) )",
            r"(?=(?:tests|docs|migrations|types) (?:go|live|belong) (?:in|under|next to) )",
            r"(?=[\w ]{1,40} (?:should|must) (?:always|never|only) (?!have ))",
            r"(?=(?:all|every|each|no) [\w ]{1,30} (?:should|must) )",
        ),
        needs_practice=True,
        must_be_general=True,
    ),
    _Form(
        Kind.EXAMPLE,
        (rf"{_VERB}.* (?=(?:in|on|from|to) an? [\w ]{{1,30}}[,.]? not \w)",),
        needs_practice=True,
    ),
    _Form(
        Kind.CORRECTION,
        (
            rf"(?:no|nope|wrong)[,!] (?:please )?(?:{_DONT}|i said|i meant|we use|use) (?!worry)",
            r"i(?:'ve| have)? (?:already |just )?(?:told|asked) you\b",
            r"(?:that'?s|that is) (?:wrong|incorrect|not (?:what i|how we))\b",
            rf"{_DONT} {_VERB}.* (?:again|any ?more)\W*$",
            rf"{_STOP}\b|you keep \w+ing\b|you (?:forgot|did it)\b.*\bagain\b",
        ),
    ),
)
_QUESTIONS = (
    _Form(Kind.STANDING, (rf"(?:can|could) you (?:please )?(?=(?:always|never) {_VERB})",)),
    _Form(Kind.REMINDER, (r"(?:can|could|will) you (?:please )?remember (?:that|to|this)\b",)),
    _Form(Kind.CORRECTION, (r"why do you keep \w+ing\b|how many times (?:do|have|must) i\b",)),
)


def instructions_in(message: str) -> Iterator[Instruction]:
    """Yields the sentences of a message that should outlast its session."""
    for position, (typed, plain) in enumerate(_sentences(message)):
        if _FOR_NOW.search(plain):
            continue
        if found := _match(plain):
            kind, opening, start = found
            if len(typed) <= _LONGEST_SENTENCE:
                opening = lead_in.end() if (lead_in := _LEAD_IN.match(typed)) else 0
            elif len(typed) - opening > _LONGEST_SENTENCE:
                continue
            text = re.sub(r"\.{2,}$", ".", typed[opening:].lstrip(",;:—–(- "))
            yield Instruction(position, kind, text, typed[start:])


def teaching_in(prompt: str) -> str | None:
    """Names what a prompt teaches, such as "a correction", if it teaches anything."""
    kinds = (found.kind.value for found in instructions_in(prompt))
    return next((kind for kind in kinds if kind != Kind.PERMISSION), None)


def load() -> None:
    """Compiles the patterns, which is better done while no hook waits."""
    for form in (*_STATEMENTS, *_QUESTIONS):
        _pattern(form)


def _match(sentence: str) -> tuple[Kind, int, int] | None:
    """Returns a sentence's kind, where its form opens, and where what it asks for starts."""
    for form in _QUESTIONS if _QUESTION.search(sentence) else _STATEMENTS:
        for found in _pattern(form).finditer(sentence):
            clause = sentence[found.end() :]
            if form.needs_practice and not _PRACTICE.search(clause):
                continue
            if not (form.must_be_general and _POINTS_AT_SOMETHING.search(clause)):
                return form.kind, found.start(), found.end()
    return None


@functools.cache  # compiling them would slow every start
def _pattern(form: _Form) -> re.Pattern[str]:
    return re.compile(f"{_CLAUSE}(?:{'|'.join(form.patterns)})")


def _sentences(message: str) -> Iterator[tuple[str, str]]:
    """Yields a person's own sentences: as typed, and in lower case with quotations blanked."""
    typed = "\n".join(PASTE_MARKS.split(message)[::2])
    prose = "\n".join(typed.split("```")[::2]).strip("\n")
    if len(prose) > _LONGEST_REMARK or _DOCUMENT.search(prose):
        return
    for raw in prose.splitlines():
        if _NOT_PROSE.search(raw):
            continue
        line = " ".join(raw.split())
        lower = "".join(char.lower()[0] for char in line).replace("’", "'")
        plain, start = _QUOTED.sub(lambda quoted: "x" * len(quoted[0]), lower), 0
        for end, after in [*(m.span() for m in _SENTENCE_BREAK.finditer(plain)), (len(line), 0)]:
            yield line[start:end], plain[start:end]
            start = after
