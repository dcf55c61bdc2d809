"""An export's lines: one JSON object each, which says what `item` it is and of which `instance`."""

import functools
import io
import re
from collections.abc import Container, Iterator, Mapping
from typing import Annotated, Any, BinaryIO, NamedTuple

import msgspec
from msgspec import Struct

from margent_daemon.store.stores import checked_name
from margent_protocol.errors import InputError
from margent_protocol.messages import invalid_value

FORMAT = 1  # rises with any change that an earlier reader would misread or refuse
HEADER, PROJECT, RECORD, END = "margent export", "project", "record", "end"
LARGEST_FILE = 4 * 10**9  # bytes
LONGEST_LINE = 200 * 10**6  # a conversation is one line

LONGEST_HEADER = 10_000
# JSON allows these in a string, but editors take them for line ends, or drop them.
_FRAGILE = re.compile("\x85|\u2028|\u2029|\ufeff".encode())
_NOT_AN_EXPORT = "this is not the first line of an export in JSON Lines; Markdown is only to read"

# Long enough to be found safely wherever a record's body names it.
ProjectId = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-z]{12,64}\Z")]


class Header(Struct):
    format: Annotated[int, msgspec.Meta(ge=1)]
    margent: str = ""
    exported: str = ""
    project: ProjectId | None = None  # in which it was exported
    all: bool = False


class Project(Struct, omit_defaults=True):
    id: ProjectId
    name: str
    remote: str | None = None
    root_commit: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{40,64}\Z")] | None = None
    folder: str | None = None  # of a project that nothing else identifies; `~` is the home folder


class End(Struct):
    """The last line of an export, which only a whole file has."""


class Line(NamedTuple):
    number: int
    item: str
    instance: str
    content: Any


class _Label(Struct):
    item: str
    instance: str | None = None


class _Version(Struct):
    item: str = ""
    format: Any = None


def encoded(item: str, instance: str, content: Struct) -> bytes:
    label, fields = msgspec.json.encode(_Label(item, instance)), msgspec.json.encode(content)
    line = label if fields == b"{}" else label[:-1] + b"," + fields[1:]
    if len(line) >= LONGEST_LINE:
        raise InputError(f"a {item} of {instance} is over {LONGEST_LINE // 10**6} MB")
    if not line.isascii():
        line = _FRAGILE.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), line)
    return line + b"\n"


def as_text(file: BinaryIO) -> io.TextIOWrapper:
    """Opens an export as text, keeping undecodable bytes so that their line can be named."""
    from bs4.dammit import EncodingDetector

    rest, encoding = EncodingDetector.strip_byte_order_mark(start := file.read(4))
    file.seek(len(start) - len(rest))
    return io.TextIOWrapper(file, encoding or "utf-8", errors="surrogateescape")


class Reader:
    """Goes through an open export as often as asked. Raises InputError, naming the line."""

    def __init__(self, name: str, file: BinaryIO, forms: Mapping[str, type[Struct]]) -> None:
        self.name = name
        self._text = as_text(file)
        self._start = self._text.tell()
        self._forms = {HEADER: Header, PROJECT: Project, END: End, **forms}
        self._checked_name = functools.cache(checked_name)

    def fault(self, number: int, cause: object) -> InputError:
        problem = invalid_value(cause).rstrip(".")
        return InputError(f"{self.name}, line {number}: {problem}. Nothing was imported.")

    def __iter__(self) -> Iterator[Line]:
        """Yields each line, the header first."""
        return self._lines(self._forms)

    def skimmed(self) -> Iterator[Line]:
        """Yields each line, with content only for the header and the projects."""
        return self._lines((HEADER, PROJECT))

    def _lines(self, wanted: Container[str]) -> Iterator[Line]:
        self._text.seek(self._start)
        number, own, is_whole = 0, None, False
        while True:
            number += 1
            try:
                if not (text := self._text.readline(LONGEST_LINE if own else LONGEST_HEADER)):
                    break
                if text.isspace():
                    continue
                line = self._parsed(number, text, own, wanted)
            except UnicodeError:
                raise self.fault(number, "it is not valid text; save the file as UTF-8") from None
            except (msgspec.DecodeError, RecursionError, InputError) as error:
                raise self.fault(number, error) from None
            own, is_whole = own or line.instance, is_whole or line.item == END
            yield line
        if not own:
            raise InputError(f"{self.name} is empty")
        if not is_whole:
            raise self.fault(number - 1, 'the file was cut short here: it lacks {"item":"end"}')

    def _parsed(self, number: int, text: str, own: str | None, wanted: Container[str]) -> Line:
        if len(text) >= LONGEST_LINE:
            raise InputError(f"it is over {LONGEST_LINE // 10**6} MB")
        if not own:
            _check_version(text)
        label = msgspec.json.decode(data := text.encode(), type=_Label)
        if own and label.item == HEADER:
            raise InputError("a second export starts here; import one at a time")
        if label.item not in self._forms:
            raise InputError(f"{label.item[:80]!r} is not an item: {', '.join(self._forms)}")
        form = self._forms[label.item]
        content = msgspec.json.decode(data, type=form) if label.item in wanted else None
        return Line(number, label.item, self._checked_name(label.instance or own or ""), content)


def is_header(text: str) -> bool:
    return _version_in(text).item == HEADER


def _version_in(text: str) -> _Version:
    try:
        return msgspec.json.decode(text, type=_Version)
    except (ValueError, RecursionError):
        return _Version()


def _check_version(text: str) -> None:
    if f'"{HEADER}"' in text:
        msgspec.json.decode(text)  # its own error says more
    if (found := _version_in(text)).item != HEADER:
        raise InputError(_NOT_AN_EXPORT)
    if isinstance(found.format, int) and found.format > FORMAT:
        raise InputError(
            f"a newer Margent wrote this (format {found.format}; this one reads up to {FORMAT}). "
            "Run `margent upgrade`"
        )
