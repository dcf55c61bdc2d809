"""Splits a Vue file into tags and interpolations. HTML parsers trip on `{{ a<b }}`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from margent_daemon.sources.code.languages.javascript.markup import VOID_TAGS, end_of_content

_NEXT = re.compile(
    r"<!--.*?(?:-->|\Z)|\{\{(?P<code>.*?)(?:\}\}|\Z)|<(?P<end>/?)(?P<tag>[A-Za-z][^\s/>]*)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""[\s/]*+([^\s>][^\s/>=]*)(?:\s*=\s*(?:"([^"]*)|'([^']*)|([^\s>]*)))?""")
_TAG_END = re.compile(r"[\s/]*>?")


class Text(NamedTuple):
    at: int
    text: str


class Start(NamedTuple):
    at: int
    tag: str
    attributes: dict[str, Text]
    is_block: bool  # at the top of the file: a script, a style or the template
    content: Text | None  # where that is not markup

    def value(self, attribute: str) -> str:
        return self.attributes[attribute].text if attribute in self.attributes else ""


class End(NamedTuple):
    at: int


def pieces(component: str) -> Iterator[Start | End | Text]:
    """Each start has its end, even where the file leaves that out. Texts are interpolations."""
    position = 0
    opened: list[str] = []
    depths: dict[str, int] = {}
    while found := _NEXT.search(component, position):
        position, tag = found.end(), found["tag"]
        if found["code"] and opened:
            yield Text(found.start("code"), found["code"])
        elif tag and found["end"]:
            closed = None
            while depths.get(tag) and closed != tag:
                depths[closed := opened.pop()] -= 1
                yield End(position)
        elif tag:
            attributes, position = _attributes(component, position)
            start = Start(found.start(), tag, attributes, not opened, None)
            if component.endswith("/>", 0, position) or tag in VOID_TAGS:
                yield from (start, End(position))
                continue
            if _is_raw(start):
                end = end_of_content(component, tag, position)
                start = start._replace(content=Text(position, component[position:end]))
                position = end
            opened.append(tag)
            depths[tag] = depths.get(tag, 0) + 1
            yield start
    yield from (End(position) for _ in opened)


def _is_raw(start: Start) -> bool:
    if start.is_block:
        return start.tag != "template" or start.value("lang") not in ("", "html")
    return start.tag in ("script", "style")


def _attributes(component: str, position: int) -> tuple[dict[str, Text], int]:
    """A tag's attributes, and where the tag ends."""
    attributes = {}
    while found := _ATTRIBUTE.match(component, position):
        group = found.lastindex or 1
        value = Text(found.start(group), found[group] if group > 1 else "")
        attributes[found[1]] = value
        position = found.end() + (group in (2, 3))  # past the closing quote
    rest = _TAG_END.match(component, position)
    return attributes, rest.end() if rest else position
