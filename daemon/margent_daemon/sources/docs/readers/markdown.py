"""Markdown and MDX."""

import functools
import html
import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from margent_daemon.sources.docs.model import Reference, Target
from margent_daemon.sources.docs.readers.blocks import Content, linked
from margent_daemon.sources.docs.readers.outline import Heading, Outline
from margent_daemon.text import frontmatter
from margent_daemon.text.decoder import text_of
from margent_protocol.errors import InputError

_WHOLE = ("fence", "code_block", "table_open")
_OWN_ID = re.compile(r"\{(?:/\* )?#([\w:.-]+)(?: \*/)?\}$")
_ATTRIBUTE = re.compile(r"\s(id|name|href|src)=[\"']([^\"'\n]+)")
_HTML_HEADING = re.compile(r"\s*<h([1-6])\b[^<>]*>(.{,500})</h\1>\s*", re.DOTALL)
_WIKI_LINK = re.compile(r"\[\[([^\W\d][\w ./-]{,200})(?:[#|][^\[\]]*)?\]\]")


def read(data: bytes) -> Content:
    return content_of(text_of(data))


def read_mdx(data: bytes) -> Content:
    return content_of(text_of(data), is_mdx=True)


def content_of(text: str, *, is_mdx: bool = False) -> Content:
    try:
        front = frontmatter.split(text)
    except InputError:  # never closed, so it was a ruled line
        front = frontmatter.Document({}, text)
    body = "\n" * (text.count("\n") - front.body.count("\n")) + front.body
    outline = Outline(body)
    tokens = _parser(is_mdx).parse(body)
    for place, token in enumerate(tokens):
        if not token.map:
            continue
        first, last = token.map[0] + 1, token.map[1]
        if token.type in _WHOLE:
            outline.keep_whole(first, last)
        elif token.type == "heading_open" and (is_mdx or not token.level):
            words = tokens[place + 1].children or ()
            _mark_heading(outline, first, last, int(token.tag[1]), _plain(words))
        elif token.type == "html_block":
            _mark_html_block(outline, first, last, token.content)
        elif is_mdx and token.level == 1 and token.content.startswith(("import ", "export ")):
            outline.hide(first, last)
        elif token.children:
            _mark_links(outline, first, token.children)
    return Content(outline.blocks(), front.text("title"), _tags(front))


@functools.cache
def _parser(is_mdx: bool) -> MarkdownIt:
    """Builds the parser. In MDX a tag may hold Markdown, and indenting makes no code."""
    parser = MarkdownIt("commonmark").enable("table")
    return parser.disable(["code", "html_block"]) if is_mdx else parser


def _plain(words: Sequence[Token]) -> str:
    kept = (word for word in words if word.type not in ("html_inline", "image"))
    return "".join(" " if word.type == "softbreak" else word.content for word in kept).strip()


def _mark_heading(outline: Outline, first: int, last: int, level: int, title: str) -> None:
    if own := _OWN_ID.search(title):
        outline.anchors.append((first, own[1]))
        title = title[: own.start()]
    outline.hide(first, last)
    if title.strip():
        outline.headings[first] = Heading(level, title)


def _mark_html_block(outline: Outline, first: int, last: int, source: str) -> None:
    _mark_attributes(outline, first, source)
    words = html.unescape(re.sub(r"<[^<>]*>", "", source))
    if heading := _HTML_HEADING.fullmatch(source):
        _mark_heading(outline, first, last, int(heading[1]), words)
    elif source.lstrip().startswith(("<pre", "<table")):
        outline.keep_whole(first, last)
    elif not words.strip():
        outline.hide(first, last)


def _mark_attributes(outline: Outline, first: int, source: str) -> None:
    for line, text in enumerate(source.split("\n"), first):
        for name, value in _ATTRIBUTE.findall(text):
            if name in ("id", "name"):
                outline.anchors.append((line, value))
            else:
                outline.references += linked(value, line)


def _mark_links(outline: Outline, first: int, words: Sequence[Token]) -> None:
    line = first
    for word in words:
        if word.type in ("softbreak", "hardbreak"):
            line += 1
        elif address := word.attrGet("href") or word.attrGet("src"):
            outline.references += linked(str(address), line)
        elif word.type == "html_inline":
            _mark_attributes(outline, line, word.content)
            line += word.content.count("\n")
        elif word.type == "text":
            pages = _WIKI_LINK.findall(word.content)
            outline.references += [Reference(Target.PAGE, page.strip(), line) for page in pages]
    if line == first and not _plain(words) and all(w.type == "html_inline" for w in words):
        outline.hide(first, first)  # such as an anchor that stands above its heading


def _tags(front: frontmatter.Document) -> list[str]:
    tags: list[str] = []
    for value in (front.value("tags"), front.value("keywords")):
        listed = value.split(",") if isinstance(value, str) else value
        tags += [tag.strip() for tag in listed if isinstance(tag, str) and tag.strip()]
    return tags
