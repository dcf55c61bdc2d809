"""Which files are documents, and how each is read. `parse` runs in a worker process."""

import fnmatch
import gc
import importlib
import logging
import os
import re
from typing import NamedTuple

from margent_daemon.indexing import file_filters
from margent_daemon.runtime.log import describe
from margent_daemon.sources.docs.model import Document
from margent_daemon.sources.docs.readers.blocks import Unreadable
from margent_daemon.sources.docs.readers.chunker import document_of
from margent_protocol.messages import needs_extra
from margent_protocol.system import processes

_log = logging.getLogger(__name__)

_LARGEST_WITH_PICTURES = 50 * 2**20
_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # a parser's tree is large, and all of it is alive
_MOST_SECONDS = 60  # of processor time, for one file


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    module: str
    function: str = "read"
    largest: int = file_filters.LARGEST_BYTES
    extra: str | None = None  # that its library comes with; these formats are not text
    is_paged: bool = False


_TEXT = Format("text", (".txt", ".text"), "plain")
FORMATS = (
    Format("Markdown", (".md", ".markdown"), "markdown"),
    Format("MDX", (".mdx",), "markdown", "read_mdx"),
    Format("reStructuredText", (".rst", ".rest"), "rst"),
    _TEXT,
    Format("HTML", (".html", ".htm", ".xhtml"), "web_page"),
    Format("notebook", (".ipynb",), "notebook", largest=_LARGEST_WITH_PICTURES),
    Format("PDF", (".pdf",), "pdf", largest=_LARGEST_WITH_PICTURES, extra="pdf", is_paged=True),
    Format("docx", (".docx",), "word", largest=_LARGEST_WITH_PICTURES, extra="docx"),
)
_BY_SUFFIX = {suffix: format_ for format_ in FORMATS for suffix in format_.suffixes}
_WITHOUT_SUFFIX = ("readme", "changelog", "changes", "contributing", "install", "notes")

# These only have a document's suffix. They are read when named, but not as part of a folder.
_LOOKALIKES = """*/requirements*.txt */*-requirements.txt
    */constraints.txt */cmakelists.txt */robots.txt */~$* */._* */.#* */.ipynb_checkpoints/*
    */*.egg-info/* */_build/* */htmlcov/* */templates/*.html"""
_LOOKALIKE = re.compile("|".join(map(fnmatch.translate, _LOOKALIKES.split())), re.IGNORECASE)


class _OutOfTime(BaseException):
    """Ends a slow parse. It is no Exception, which a forgiving parser would swallow."""


def format_of(file: str) -> Format | None:
    stem, suffix = os.path.splitext(os.path.basename(file).lower())
    return _BY_SUFFIX.get(suffix) or (_TEXT if not suffix and stem in _WITHOUT_SUFFIX else None)


def is_lookalike(file: str) -> bool:
    """Whether a path below the folder being read only has a document's suffix."""
    return bool(_LOOKALIKE.match(f"/{file}"))


def parse(path: str) -> Document | str:
    """The document, or why there is none."""
    format_ = format_of(path) or _TEXT
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        with processes.time_limit(_MOST_SECONDS, _give_up):
            return _document(format_, _data(format_, path))
    except Unreadable as unreadable:
        return str(unreadable)
    except _OutOfTime:
        return f"reading it takes over {_MOST_SECONDS} s"
    except RecursionError:
        return "it is nested too deeply"
    except Exception as error:  # noqa: BLE001 - a parser's boundary
        _log.error("the %s reader failed: %s", format_.name, describe(error))
        if not (format_.extra or isinstance(error, ValueError)):  # as libraries refuse a bad file
            return f"Margent's {format_.name} reader failed on it; `margent logs` says where"
        return f"it is damaged, or is not {format_.name} ({type(error).__name__})"


def _give_up(*_: object) -> None:
    raise _OutOfTime


def _data(format_: Format, path: str) -> bytes:
    try:
        with open(path, "rb") as opened:
            data = opened.read(format_.largest + 1)
    except OSError as error:
        raise Unreadable(f"it cannot be read ({error.strerror})") from None
    if reason := file_filters.against_size(len(data), format_.largest):
        raise Unreadable(reason)
    if not format_.extra and (reason := file_filters.against_content(path, data)):
        raise Unreadable(reason)
    return data


def _document(format_: Format, data: bytes) -> Document:
    try:
        reader = importlib.import_module(f"{__package__}.{format_.module}")
    except ImportError:
        if not format_.extra:
            raise
        raise Unreadable(f"it {needs_extra(format_.extra)}") from None
    document = document_of(getattr(reader, format_.function)(data), is_paged=format_.is_paged)
    if not document.sections:
        raise Unreadable("it holds no text")
    return document
