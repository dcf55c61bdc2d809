"""A pitfall in words. What programs printed stays inside quotes that it cannot close."""

import json
import shlex

from margent_daemon.sources.experience.failures import Words, head_of, holds
from margent_daemon.sources.experience.pitfalls import Pitfall
from margent_daemon.text.clock import day_of
from margent_daemon.text.layout import code_span, counted, gist, one_line

_ERROR_CHARS = 90
_COMMAND_CHARS = 80
_WORD_CHARS = 40
_NO_MARKUP = str.maketrans("<>", "‹›")


def line_of(pitfall: Pitfall) -> str:
    """Says what failed, with which error, what worked, and when that was."""
    case = pitfall.example
    place = f" in {place_of(case.folder)}" if pitfall.cure.kind in ("folder", "path") else ""
    error = json.dumps(error_of(pitfall), ensure_ascii=False)
    seen = f"{counted(pitfall.sessions, 'session')}, last {day_of(pitfall.cases[0].run.at)}"
    return f"{code_span(form_of(pitfall))}{place} failed with {error}; {cure_of(pitfall)} ({seen})"


def error_of(pitfall: Pitfall) -> str:
    return gist(_plain(pitfall.example.run.error or ""), _ERROR_CHARS)


def form_of(pitfall: Pitfall) -> str:
    failure = pitfall.example.failure
    return _compact(failure.words, failure.subject, is_bare=failure.complaint == "glob")


def cure_of(pitfall: Pitfall) -> str:
    failure, cure = pitfall.example.failure, pitfall.cure
    if cure.kind in ("folder", "path"):
        return f"{'that path' if cure.kind == 'path' else 'it'} worked from {place_of(cure.folder)}"
    if cure.kind == "step":
        return f"it worked after {code_span(_compact(cure.words, '', new=cure.words))}"
    new = tuple(word for word in cure.words if word not in failure.words and "/" not in word)
    command = code_span(_compact(cure.words, failure.subject, new=new))
    is_dropped = failure.subject and not any(holds(w, failure.subject) for w in cure.words)
    if is_dropped and not new and head_of(cure.words) == head_of(failure.words):
        return f"it worked without {code_span(gist(_plain(failure.subject), _WORD_CHARS))}"
    return f"{command} worked"


def _compact(words: Words, subject: str, new: Words = (), is_bare: bool = False) -> str:
    """Writes a command without the files, numbers and messages of one occasion."""
    shown: list[str] = []
    program = next((at for at, word in enumerate(words) if "=" not in word), 0)
    for at, word in enumerate(words):
        is_short = len(word) <= _WORD_CHARS and not any(map(str.isspace, word))
        is_operand = word.isdigit() or (not word.startswith("-") and any(c in word for c in "/."))
        if subject and word.startswith(f"{subject}/"):
            text = f"{subject}/…"
        elif at == program or word == subject or (is_short and (word in new or not is_operand)):
            text = word if is_bare or (word and "*" not in word) else shlex.quote(word)
        else:
            text = "…"
        if shown[-1:] != [text]:
            shown.append(text)
    return gist(_plain(" ".join(shown)), _COMMAND_CHARS)


def place_of(folder: str) -> str:
    return code_span(gist(_plain(f"{folder}/"), _COMMAND_CHARS)) if folder else "the project's root"


def _plain(text: str) -> str:
    return "".join(filter(str.isprintable, one_line(text))).translate(_NO_MARKUP)
