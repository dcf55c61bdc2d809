"""Takes secrets out of text that is about to be stored. Redacting twice changes nothing."""

import functools
from collections.abc import Container
from typing import Any

from margent_daemon.text.secrets import commands, formats, mentions, tables
from margent_daemon.text.secrets.finder import Span
from margent_daemon.text.secrets.terms import is_secret_value
from margent_daemon.text.secrets.values import REDACTED

__all__ = ["REDACTED", "holds_secret", "is_secret_value", "load", "redact", "redact_within"]

_FINDERS = (*formats.FINDERS, *commands.FINDERS, *mentions.FINDERS, *tables.FINDERS)
_MOST_PASSES = 8  # taking one secret out can bring another within reach of its name


def redact(text: str, *, keeping_lines: bool = False) -> str:
    """The text with each secret replaced. If that cannot be finished, none of it is kept."""
    try:
        for _ in range(_MOST_PASSES):
            spans = _secrets(text)
            if not spans or (clean := _without(spans, text, keeping_lines)) == text:
                return text
            text = clean
    except Exception:  # noqa: BLE001  A fault must not become a leak.
        pass
    return REDACTED + "\n" * text.count("\n") if keeping_lines else REDACTED


def load() -> None:
    """Compiles the commonest patterns, which is better done while no hook waits."""
    redact("the password is not the key, token: value")


def holds_secret(text: str) -> bool:
    return redact(text) != text


def redact_within(data: Any, sparing: Container[str] = ()) -> Any:
    """Lists and dicts, with every string redacted but those under the outermost keys named."""
    if isinstance(data, str):
        return redact(data)
    if isinstance(data, list | tuple):
        return type(data)(map(redact_within, data))
    if isinstance(data, dict):
        return {key: item if key in sparing else redact_within(item) for key, item in data.items()}
    return data


@functools.cache
def _cues() -> Any:
    """All the finders' cues, which RE2 looks for in one pass."""
    import re2

    cues = re2.Set.SearchSet()
    for finder in _FINDERS:
        cues.Add(finder.cue)
    cues.Compile()
    return cues


def _secrets(text: str) -> list[Span]:
    if not (cued := _cues().Match(text.encode(errors="replace"))):
        return []
    return sorted(span for number in cued for span in _FINDERS[number].find(text))


def _without(spans: list[Span], text: str, keeping_lines: bool) -> str:
    parts: list[str] = []
    at = 0
    for start, end in spans:
        if start >= at:
            parts += text[at:start], REDACTED
        if keeping_lines:
            parts.append("\n" * text.count("\n", max(start, at), end))
        at = max(at, end)
    return "".join([*parts, text[at:]])
