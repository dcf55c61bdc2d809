"""A script's syntax tree, with a way round what the grammar cannot read."""

import re
import shlex
from collections import deque
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from margent_daemon.guard.shell.collector import PastLimit
from margent_daemon.text.shell import syntax_tree

if TYPE_CHECKING:
    from tree_sitter import Node

# The grammar also fails on `> file <<< text`, so that is read as `<` from a word with this mark.
LITERAL_INPUT = "\ue002"

_MOST_SIGNS = 2_000
_MOST_UNCLOSED = 500
_MOST_PASSES = 10
_DOCUMENT_START = re.compile(r"""(?<!<)<<(-?)[ \t]*(['"]?)(\\?)([A-Za-z_][\w-]*)\2""")


def tree_of(script: str) -> "Node":
    for sign in ("|", "<<"):  # the parser's time grows with the square of their number
        if script.count(sign) > _MOST_SIGNS:
            raise PastLimit(f"it has more than {_MOST_SIGNS:,} `{sign}` signs")
    if any(script.count(a) - script.count(b) > _MOST_UNCLOSED for a, b in ("()", "[]", "{}")):
        raise PastLimit(f"more than {_MOST_UNCLOSED} brackets are never closed")
    text = script.replace("\r\n", "\n") + "\n"
    root = _parsed(text)
    if root.has_error and "<<" in text:
        second = _parsed(re.sub("<<< *", "<" + LITERAL_INPUT, _with_here_strings(text)))
        return root if second.has_error else second
    return root


def as_string(body: str) -> "Node | None":
    """A document's body in double quotes, where the grammar sees all of its substitutions."""
    root = syntax_tree(f"x={_double_quoted(body)}")
    return None if root.has_error else root.children[0].child_by_field_name("value")


def _parsed(text: str) -> "Node":
    for _ in range(_MOST_PASSES):
        root = syntax_tree(text)
        ends = sorted(set(_missed_line_ends(root)))
        if not ends:
            return root
        source = text.encode(errors="replace")
        text = b";".join(source[a:b] for a, b in pairwise([0, *ends, len(source)])).decode()
    raise PastLimit("its lines could not be told apart")


def _missed_line_ends(root: "Node") -> Iterator[int]:
    """Finds the new lines that the grammar took for more arguments, as after `a | b | c`."""
    source, offset, waiting = root.text or b"", root.start_byte, [root]
    while waiting:
        node = waiting.pop()
        parts = [part for part in node.children if part.type != "comment"]
        waiting += [part for part in parts if b"\n" in (part.text or b"")]
        if node.type in ("command", "file_redirect", "redirected_statement"):
            for before, after in pairwise(parts):
                gap = source[before.end_byte - offset : after.start_byte - offset + 1]
                if b"\n" in gap.replace(b"\\\n", b"") and before.type != "heredoc_redirect":
                    yield before.end_byte


def _double_quoted(body: str) -> str:
    return '"' + re.sub(r'(\\.)|"', lambda found: found[1] or '\\"', body, flags=re.DOTALL) + '"'


def _with_here_strings(text: str) -> str:
    """Rewrites here-documents as strings, since the grammar fails on `<<END; next`."""
    waiting, done = deque(text.split("\n")), []

    def here_string(start: re.Match[str]) -> str:
        tabs, quote, backslash, end = start.groups()
        lines = (waiting.popleft().lstrip("\t" if tabs else "") for _ in range(len(waiting)))
        body = "\n".join(takewhile(end.__ne__, lines))
        if not waiting:  # it never ends, so it may be no document at all: keep the error
            return "<<"
        literal = shlex.quote(body) if quote or backslash else _double_quoted(body)
        return f"<<<{literal}"

    while waiting:
        done.append(_DOCUMENT_START.sub(here_string, waiting.popleft()))
    return "\n".join(done)
