"""Whether a prompt teaches something that should outlast the session. English only.

Only the person's own sentences count, and each pattern must open a clause: "never push to main"
teaches, and "I never saw this error" does not.
"""

import functools
import re
from collections.abc import Mapping, Sequence

from margent_daemon.text import lazy_regex

PASTE_MARKS = re.compile(r"</?pasted_content[^>]{0,80}>")

_LONGEST_REMARK = 1_500  # anything longer is a document, and documents are full of "never"

_NOT_PROSE = lazy_regex.regex(
    r"^(?: {4}|\t| +\*|\s*(?:[>$#|+\[{]|//|/\*|--|\d\d[:/-]\d\d|\d{4}-)).*"  # quoted, code or a log
    r"|^\W*(?:\w*(?:error|exception|warning)|warn|info|debug|hint|note|fatal)[:\[].*"
    r"|^\S+:\d+.*|^.*[;{}]$"
    r"|`[^`\n]*`|\"[^\"\n]*\"|“[^”\n]*”|(?<!\w)'[^'\n]*'(?!\w)",
    re.MULTILINE,
)
_SENTENCE_BREAK = lazy_regex.regex(r"(?<=[.!?])\s+|\n")

# A list, since "never" also opens "never mind", "never seen that" and "never works".
_VERBS = """
add allow answer ask assume avoid branch build bump call change check commit confirm create delete
deploy disable do document double-check drop edit escape explain follow force force-push format
give guess handle hard-code hardcode ignore import include install keep leave lint log make mention
merge mock modify name open pass pin prefer prefix print push put quote read rebase remember remove
rename reply respond reuse rewrite run say send set share sign skip sort squash start store tell
test touch trust update use validate verify wait wrap write
"""
_VERB = rf"(?:{'|'.join(_VERBS.split())})(?![\w-])"
_SHOULD = r"(?:you|we) (?:should|must|need to|have to)|let'?s|make sure (?:to|you)|i want you to"
_CLAUSE = (
    r"(?:^\W*|[,;:—–] *| - |\b(?:please|pls) )"
    r"(?:(?:and|also|but|so|just|ok|okay|oh|hey|btw|please|pls),? ){0,3}"
)
_STATEMENTS = {
    "a standing instruction": (
        rf"(?:(?:{_SHOULD}) )?(?:always|never(?:,? ever)?) {_VERB}",
        r"we (?:always|never) (?:use|commit|push|merge|rebase|squash|prefer|edit|write)\b",
        rf"(?:don'?t|do not) ever {_VERB}",
        r"from now on\b|for future reference\b",
        rf"(?:going forward|in (?:the )?future|next time),? (?:please|don'?t|do not|{_VERB})",
        r"i (?:always )?prefer (?:that |it )?(?:when |if )?you\b",
    ),
    "a request to remember": (
        r"remember(?:[:,]| (?:that|to|this|not|never|always|we|i|our|my|you)\b)",
        r"remember the .* (?:is|are) ",
    ),
    "a correction": (
        r"(?:no|nope|wrong)[,!] (?:please )?(?:don'?t|do not|i said|i meant|we use|use) (?!worry)",
        r"i(?:'ve| have)? (?:already |just )?(?:told|asked) you\b",
        r"(?:that'?s|that is) (?:wrong|incorrect|not (?:what i|how we))\b",
        rf"(?:don'?t|do not) {_VERB}.* (?:again|any ?more)\W*$",
        r"stop (?:add|ask|chang|committ|creat|do|guess|putt|us|writ)ing\b",
        r"you keep \w+ing\b|you (?:forgot|did it)\b.*\bagain\b",
    ),
}
_QUESTIONS = {
    "a request to remember": (r"(?:can|could|will) you (?:please )?remember (?:that|to|this)\b",),
    "a correction": (r"why do you keep \w+ing\b|how many times (?:do|have|must) i\b",),
}


@functools.cache  # compiling them would slow every start
def _patterns(*, is_question: bool) -> dict[str, re.Pattern[str]]:
    table: Mapping[str, Sequence[str]] = _QUESTIONS if is_question else _STATEMENTS
    return {name: re.compile(f"{_CLAUSE}(?:{'|'.join(forms)})") for name, forms in table.items()}


def teaching_in(prompt: str) -> str | None:
    """Names what a prompt teaches, such as "a correction", if it teaches anything."""
    for sentence in _SENTENCE_BREAK.split(_own_words(prompt)):
        patterns = _patterns(is_question=sentence.rstrip().endswith("?"))
        for name, pattern in patterns.items():
            if pattern.search(sentence):
                return name
    return None


def _own_words(prompt: str) -> str:
    typed = "\n".join(PASTE_MARKS.split(prompt)[::2])
    prose = "\n".join(typed.split("```")[::2]).strip("\n")
    if len(prose) > _LONGEST_REMARK:
        return ""
    lines = "\n".join(prose.lower().replace("’", "'").splitlines())
    return _NOT_PROSE.sub("x", lines)
