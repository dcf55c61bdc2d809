"""Splits a message into the passages that are ranked, embedded and quoted."""

from margent_daemon.sources.conversations import prose
from margent_daemon.text import lazy_regex
from margent_daemon.text.layout import one_line

CHARS = 480
READ_CHARS = 50_000  # of one message

_SHORTEST_SECTION, _SHORTEST_TAIL = CHARS // 2, CHARS // 5
_LONGEST_ASIDE = 120
_AGENTS = ("assistant", "sidechain")
# A line or a sentence, or as many words of a long one as fit.
_PIECE = lazy_regex.regex(
    r"(?m)\S.{0,238}?(?:[.!?](?<!\d\.)(?=\s)|[。！？]|$)|\S.{0,239}(?=\s)|\S.{0,239}"
)
# Code fences, horizontal rules, and the line under a table's heading.
_RULE = lazy_regex.regex(r"(?m)^(?:.{0,20}─{5}[─` ]*|[ \t]{0,8}```\w*|[-|:=][-|:= ]{2,})$")
_OWN_CALL = lazy_regex.regex(r"\bmargent[ _]+(?:recall|query|pulse|impact|focus|more)\b")


def sentences(text: str) -> list[str]:
    """Splits a text into its lines and sentences, word for word."""
    return _PIECE.findall(text)


def split(text: str) -> list[str]:
    """Groups whole sentences into passages, and starts a new one at a heading if it can."""
    text = _RULE.sub("", text[:READ_CHARS])
    spans: list[tuple[int, int]] = []
    for start, end in (found.span() for found in _PIECE.finditer(text)):
        opening, closing = spans[-1] if spans else (start, start)
        is_section = text[start] == "#" and closing - opening >= _SHORTEST_SECTION
        is_tail = len(text) - start <= _SHORTEST_TAIL
        if spans and (is_tail or (end - opening <= CHARS and not is_section)):
            spans[-1] = (opening, end)
        else:
            spans.append((start, end))
    return [text[start:end] for start, end in spans]


def is_filler(kind: str, tool: str | None, text: str) -> bool:
    """Tells whether a message is only an agent's narration, or one of its own searches."""
    if kind == "tool_call":
        return bool(_OWN_CALL.search(f"{tool} {text}"))
    return kind in _AGENTS and prose.is_narration(text)


def quoted(kind: str, passage: str) -> str:
    """Puts a passage on one line, without the narration that an agent opens or ends it with."""
    said = sentences(passage) if kind in _AGENTS else []
    kept = [s for s in said if len(s) > _LONGEST_ASIDE or "`" in s or not prose.is_narration(s)]
    if kept:
        passage = passage[passage.find(kept[0]) : passage.rfind(kept[-1]) + len(kept[-1])]
    return one_line(passage)
