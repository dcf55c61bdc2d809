"""Changing a JSON file that someone else lays out. What does not change keeps its bytes."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

Document = dict[str, Any]

_SPACE = re.compile(r"[ \t\r\n]*")
_COLON = re.compile(r"\s*:\s*")
_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?'
_COMMENTS = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?(\*/|\Z))", re.DOTALL)
_TRAILING_COMMAS = re.compile(rf"{_STRING}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])", re.DOTALL)
_AROUND = "\ufeff \t\r\n"
_DEFAULT_INDENT = "  "
_DECODER = json.JSONDecoder()


class _Layout(NamedTuple):
    newline: str
    indent: str | None  # None in a file on one line

    def margin(self, depth: int) -> str:
        return "" if self.indent is None else self.newline + self.indent * depth

    def render(self, value: Any, depth: int) -> str:
        text = json.dumps(value, indent=self.indent, ensure_ascii=False)
        return text.replace("\n", self.margin(depth))


class _Member(NamedTuple):
    """One of an object's or an array's."""

    key: str
    value: Any
    notes: str  # the comments before it, which outlive it
    lead: str  # space, and in an object the key and its colon
    text: str
    trail: str  # up to its comma


def text_of(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None


def parse(content: bytes, *, comments: bool = False) -> Document:
    """Parses JSON, or an empty file as an empty document. Raises ValueError with the cause."""
    text = _plain(text_of(content)) if comments else text_of(content)
    try:
        document = json.loads(text, parse_constant=_refuse) if text.strip(_AROUND) else {}
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON ({error})") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    return document


def rewrite(content: bytes, document: Document) -> bytes:
    """`content`, changed to say `document`. New values follow the file's own layout."""
    text, old = content.decode(), parse(content, comments=True)
    if old == document:
        return content
    if not _plain(text).strip(_AROUND):
        text += "\n{}\n" if _notes_in(text.lstrip(_AROUND)) else "{}\n"
    plain = _plain(text)
    start, end = plain.index("{"), plain.rindex("}") + 1
    first_margin = re.compile(r'[\r\n]([ \t]*)"').search(plain)
    indent = first_margin[1] if first_margin else None if old else _DEFAULT_INDENT
    layout = _Layout("\r\n" if "\r\n" in text else "\n", indent)
    changed = _change(text[start:end], old, document, layout, 0)
    return (text[:start] + changed + text[end:]).encode(errors="backslashreplace")


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"it is not valid JSON (it holds {constant})")


def _blank(found: re.Match[str]) -> str:
    is_unclosed = found.lastindex and found[0].startswith("/*") and not found[2]
    return re.sub(r"[^\r\n]", " ", found[0]) if found[1] and not is_unclosed else found[0]


def _plain(text: str) -> str:
    """Blanks comments and trailing commas with spaces, so that every position stays."""
    return _TRAILING_COMMAS.sub(_blank, _COMMENTS.sub(_blank, text))


def _notes_in(gap: str) -> str:
    """Returns the text between two values, up to the end of its last comment."""
    return gap[: max((found.end() for found in _COMMENTS.finditer(gap)), default=0)]


def _change(text: str, old: Any, new: Any, layout: _Layout, depth: int) -> str:
    if old == new:
        return text
    if not (isinstance(old, dict | list) and type(old) is type(new)):
        return layout.render(new, depth)
    members, closing, has_last_comma = _members(text)
    last_notes = _notes_in(closing)
    if not ((old and new) or last_notes or any(member.notes for member in members)):
        return layout.render(new, depth)
    margin = layout.margin(depth + 1)
    if "\n" not in (members[0].notes + members[0].lead if members else closing).replace("\r", "\n"):
        layout, margin = layout._replace(indent=None), " "
    change = _change_object if isinstance(new, dict) else _change_array
    entries = list(change(members, new, layout, depth + 1, margin))

    notes, kept, carried = {}, {at for at, _ in entries}, ""
    for at, member in enumerate(members):
        carried = _joined(carried, member.notes, layout)
        if at in kept:
            notes[at], carried = carried, ""
    carried = _joined(carried, last_notes, layout)
    pieces = []
    for place, entry in entries:
        if place is None:
            pieces.append(_joined(carried, entry, layout))
            carried = ""
        else:
            pieces.append(_joined(notes[place], entry, layout))
    comma = "," if has_last_comma and pieces else ""
    end = _joined(carried, closing.removeprefix(last_notes) + text[-1], layout)
    return text[0] + ",".join(pieces) + comma + end


def _joined(notes: str, text: str, layout: _Layout) -> str:
    """Joins two pieces so that a `//` comment cannot swallow what follows it."""
    is_open = "//" in notes.rpartition("\n")[2] and text and not re.match(r"\s*[\r\n]", text)
    return notes + (layout.newline if is_open else "") + text


# The next two yield each entry's text, after its place among the old members if it has one.


def _change_object(
    members: list[_Member], new: Any, layout: _Layout, depth: int, margin: str
) -> Iterator[tuple[int | None, str]]:
    in_force = {member.key: member for member in members}  # the last, if a key is repeated
    for at, member in enumerate(members):
        if member.key in new:
            value = new[member.key] if in_force[member.key] is member else member.value
            text = _change(member.text, member.value, value, layout, depth)
            yield at, member.lead + text + member.trail
    for key, value in new.items():
        if key not in in_force:
            yield None, f"{margin}{layout.render(key, depth)}: {layout.render(value, depth)}"


def _change_array(
    members: list[_Member], new: Any, layout: _Layout, depth: int, margin: str
) -> Iterator[tuple[int | None, str]]:
    written: defaultdict[str, deque[tuple[int, str]]] = defaultdict(deque)
    for at, member in enumerate(members):
        written[repr(member.value)].append((at, member.lead + member.text + member.trail))
    for value in new:
        same = written[repr(value)]
        yield same.popleft() if same else (None, margin + layout.render(value, depth))


def _members(text: str) -> tuple[list[_Member], str, bool]:
    """Returns a container's members, what follows the last, and whether that has a comma."""
    plain, members, start = _COMMENTS.sub(_blank, text), [], 1
    strict = _plain(plain)
    while (position := _after(_SPACE, plain, start)) < len(text) - 1:
        key, notes = "", _notes_in(text[start:position])
        if text[0] == "{":
            key, position = _DECODER.raw_decode(strict, position)
            position = _after(_COLON, strict, position)
        value, end = _DECODER.raw_decode(strict, position)
        lead, stop = text[start + len(notes) : position], _after(_SPACE, plain, end)
        if plain[stop] != ",":
            members.append(_Member(key, value, notes, lead, text[position:end], ""))
            return members, text[end:-1], False
        members.append(_Member(key, value, notes, lead, text[position:end], text[end:stop]))
        start = stop + 1
    return members, text[start:-1], bool(members)


def _after(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
