"""Splits chat messages into plain sentences, and tells those with content from filler."""

import re
from collections.abc import Iterator

from margent_daemon.text import lazy_regex
from margent_daemon.text.layout import one_line

READ_CHARS = 20_000  # of one message; more than that was pasted

_LONGEST_NARRATION = 400

_FENCED = lazy_regex.regex(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_RULE = lazy_regex.regex(r"^[-=_*]{3}(?:$|[-=_* ])|─{5}")
_MARKER = lazy_regex.regex(r"^(?:[-*+•]|\d+[.)]) ")
_BREAK = lazy_regex.regex(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.) |(?<=[。！？])")
_LINK = lazy_regex.regex(r"\[([^\[\]]{1,100})\]\(https?://[^\s()]{1,300}\)")
_DECORATION = lazy_regex.regex(
    r"(`[^`]{1,200}`)|(?<![\w/*])\*\*(?=[^\s/])|(?<=[^\s/])\*\*(?![\w/*])|\[Image[^\]]{0,300}\]"
    r"|[\u2500-\u257f\u2600-\u27bf\u2b50\ufe0f\U0001f300-\U0001faff]"
)
_ANNOUNCES = lazy_regex.regex(
    r"(?:^|[,:;—–] ?| - )(?:(?:now|next|first|then|so|but|and|finally|ok|okay),? ){0,2}"
    r"(?:let me(?! know)|let's|i(?:'ll| will| need to| should| want to|'m going to| am going to))\b"
    r"|^(?:now|next),? (?:for|on ?to|to|add|update|fix|run|check|create|write|remove|\w+ing)\b"
    r"|^(?:now|next),? (?:replace|rewrite|implement|delete|modify|move|rename|verify)\b"
    r"|^(?:now|next)\b.*:$"
    r"|^(?:(?:good|great|perfect|excellent), )?(?:now )?i (?:now )?"
    r"(?:have|see|understand)\b(?! \w+ed\b)"
    r"|^(?:check|look|read|runn|fetch|search|wait|start|launch|try|verify)ing\b",
    re.IGNORECASE,
)
_EXCLAIMS = lazy_regex.regex(
    r"(?:(?:all|very) )?(?:good|great|perfect|excellent|done|ok|okay|right|sure|got it|i see"
    r"|found it|(?:good|great) \w+|you're (?:\w+ )?right)\W*",
    re.IGNORECASE,
)


def lines(text: str) -> Iterator[str]:
    """Yields a text's lines, without code blocks, tables, quotations and rules."""
    for line in map(one_line, _FENCED.sub("", text[:READ_CHARS]).splitlines()):
        if line and not line.startswith(("|", ">")) and not _RULE.search(line):
            yield line


def sentences(text: str) -> Iterator[str]:
    """Splits prose into sentences, without code blocks, tables, quotations and headings."""
    for line in lines(text):
        if not line.startswith("#"):
            yield from filter(None, map(str.strip, _BREAK.split(plain(line))))


def plain(line: str) -> str:
    """Removes a line's list marker, bold marks, link targets, emoji and image placeholders."""
    bare = _LINK.sub(r"\1", _MARKER.sub("", line))
    return one_line(_DECORATION.sub(lambda found: found[1] or "", bare))


def is_narration(text: str) -> bool:
    """Tells whether a text only announces the next step, as "Now let me fix it:" does."""
    if len(text) > _LONGEST_NARRATION:
        return False
    said = [each.replace("’", "'") for each in sentences(text)]
    return bool(said) and all(_ANNOUNCES.search(s) or _EXCLAIMS.fullmatch(s) for s in said)


def is_exclamation(text: str) -> bool:
    """Tells whether a text is only a word of assent, such as "Perfect!" or "Done."."""
    return bool(_EXCLAIMS.fullmatch(text[:_LONGEST_NARRATION]))
