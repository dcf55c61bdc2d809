"""reStructuredText, with any of Sphinx's or a project's own directives and roles.

None of them is run, not even docutils' own: each is only read. So `include` opens no file.
"""

import functools
import re
from collections.abc import Iterator
from typing import Any, cast

from docutils import frontend, nodes, utils
from docutils.parsers import rst
from docutils.parsers.rst import directives, roles, states

from margent_daemon.sources.docs.model import Reference, Target
from margent_daemon.sources.docs.readers import rst_states
from margent_daemon.sources.docs.readers.blocks import Content, linked
from margent_daemon.sources.docs.readers.outline import Heading, Outline
from margent_daemon.text.decoder import text_of

_VERBATIM = """code code-block sourcecode console parsed-literal doctest testcode testoutput math
    raw csv-table graphviz mermaid ipython productionlist"""
_NOT_PARSED = frozenset(_VERBATIM.split())
_TABLES = ("table", "list-table")
_UNSEEN = ("index", "highlight", "currentmodule", "default-role", "role", "contents", "meta")
_NAMING_FILES = ("include", "literalinclude", "image", "figure")
_ROLES = {"ref": Target.LABEL, "numref": Target.LABEL, "doc": Target.PAGE, "download": Target.PATH}
_MADE_BY_SPHINX = ("genindex", "modindex", "search", "self")

_DIRECTIVE = re.compile(r"\.\. +(?:\|[^|\n]+\| +)?([\w.:+-]+?) ?::")
_ROLE = re.compile(r":(\w[\w.:+-]{,60}):(?=`)|(?<=`):(\w[\w.:+-]{,60}):")
_MAY_REFER = re.compile("|".join([">`_", *(f":{role}:" for role in _ROLES)]))
_TITLED = re.compile(r"(.*?)<([^<>]+)>", re.DOTALL)
_NOT_LINE_ENDS = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")  # but to docutils
_QUIET = 5  # above every level of docutils' complaints


class _Read(nodes.General, nodes.Element):
    """Reads any directive, known to docutils or not."""


class _AnyDirective(rst.Directive):
    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True

    def run(self) -> list[nodes.Node]:
        name, argument = self.name.lower(), "".join(self.arguments)
        node = _Read(self.block_text.rstrip(), name=name, argument=argument, first=self.lineno)
        if name not in _NOT_PARSED and name != "toctree":
            if "`" in argument:
                paragraph = nodes.paragraph(node.rawsource)
                paragraph += self.state.inline_text(argument, self.lineno)[0]
                paragraph.line = self.lineno
                node += paragraph
            self.state.nested_parse(self.content, self.content_offset, node)
        return [node]


def _any_role(name: str, raw: str, text: str, *_: Any, **__: Any) -> tuple[list[Any], list[Any]]:
    shown, target = _shown_and_target(utils.unescape(text))
    return [nodes.inline(raw, shown, role=name.rpartition(":")[2], target=target)], []


def read(data: bytes) -> Content:
    return content_of(text_of(data))


def content_of(text: str) -> Content:
    text = _NOT_LINE_ENDS.sub(" ", text)
    outline = Outline(text)
    document = _parsed(text)
    for node, depth in _elements(document):
        if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
            _mark_heading(outline, node, depth)
        elif isinstance(node, _Read):
            _mark_directive(outline, node)
        elif isinstance(node, nodes.literal_block | nodes.doctest_block) and node.line:
            outline.keep_whole(node.line, node.line + node.rawsource.count("\n"))
        elif isinstance(node, nodes.table):
            _mark_table(outline, node)
        elif isinstance(node, nodes.target) and node.rawsource.startswith("..") and node.line:
            _mark_target(outline, node, node.line)
        if isinstance(node, nodes.paragraph | nodes.term | nodes.line) and node.line:
            outline.references += _references(node, node.line)
    return Content(outline.blocks())


def _parsed(text: str) -> nodes.document:
    rst_states.build_on_demand()
    for name in set(_DIRECTIVE.findall(text)):
        directives.register_directive(name.lower(), _AnyDirective)
    for before, after in set(_ROLE.findall(text)):
        roles.register_local_role(before or after, _any_role)
    document = utils.new_document("", _settings())
    rst.Parser(inliner=_inliner()).parse(text, document)
    return document


def _inliner() -> states.Inliner:
    """Builds an inline parser that skips what can hold no heading or reference."""
    inliner: Any = states.Inliner()  # a subclass would lose its patterns
    parse = inliner.parse

    def parse_if_needed(text: str, *context: Any) -> Any:
        is_needed = "\n" not in text or _MAY_REFER.search(text)
        return parse(text, *context) if is_needed else ([], [])

    inliner.parse = parse_if_needed
    return cast(states.Inliner, inliner)


@functools.cache
def _settings() -> Any:
    settings = frontend.get_default_settings(rst.Parser)
    settings.report_level = settings.halt_level = _QUIET
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.line_length_limit = 100_000
    return settings


def _elements(node: nodes.Element, depth: int = 0) -> Iterator[tuple[nodes.Element, int]]:
    """Yields the body's elements, each with the number of sections that hold it."""
    for child in node.children:
        if isinstance(child, nodes.Element) and not isinstance(child, nodes.system_message):
            yield child, depth
            if not isinstance(child, nodes.TextElement):
                yield from _elements(child, depth + isinstance(child, nodes.section))


def _mark_heading(outline: Outline, title: nodes.title, depth: int) -> None:
    line = (title.line or 2) - 1  # docutils gives the underline's
    is_overlined = line > 1 and outline.lines[line - 2].strip() == outline.lines[line].strip()
    outline.hide(line - is_overlined, line + 1)
    outline.headings[line] = Heading(depth, title.astext())
    outline.anchors += [(line, anchor) for anchor in title.parent["ids"]]
    # Such as `.. setting:: DEBUG` above the heading DEBUG: it is no part of the section before.
    above = line - is_overlined - 2
    said = above > 0 and re.fullmatch(r"\.\. [\w:-]+:: +(\S+) *", outline.lines[above - 1])
    if said and said[1] in title.astext():
        outline.hide(above, above)


def _mark_directive(outline: Outline, node: _Read) -> None:
    name, first, lines = node["name"], node["first"], node.rawsource.split("\n")
    last = first + len(lines) - 1
    if name in _NOT_PARSED or name in _TABLES:
        outline.keep_whole(first, last)
    elif name in _UNSEEN:
        outline.hide(first, last)
    elif name in _NAMING_FILES:
        outline.references += linked(node["argument"].partition("\n")[0], first)
    elif name == "toctree":
        for line, entry in enumerate(map(str.strip, lines[1:]), first + 1):
            page = re.sub(r"\.(rst|txt|md)$", "", _shown_and_target(entry)[1])
            if _is_own(page) and not entry.startswith(".. "):
                outline.references.append(Reference(Target.PAGE, page, line))
    for option in map(str.strip, node["argument"].split("\n")):
        if option.startswith(":name: "):
            outline.anchors.append((first, _label(option.removeprefix(":name:"))))


def _mark_table(outline: Outline, table: nodes.table) -> None:
    """Marks a table's lines, from its cells out to the blank lines around its borders."""
    cells = [node.line for node in table.findall(nodes.paragraph) if node.line]
    if not cells:
        return
    first, last = min(*cells, len(outline.lines)), min(max(cells), len(outline.lines))
    while first > 1 and outline.lines[first - 2].strip():
        first -= 1
    while last < len(outline.lines) and outline.lines[last].strip():
        last += 1
    outline.keep_whole(first, last)


def _mark_target(outline: Outline, target: nodes.target, line: int) -> None:
    outline.anchors += [(line, name) for name in [*target["names"], *target["dupnames"]]]
    if not target.get("refuri"):
        outline.hide(line, line)


def _references(passage: nodes.Element, line: int) -> Iterator[Reference]:
    seen = 0
    for node in passage.children:
        if not isinstance(node, nodes.inline | nodes.reference):
            continue
        if (place := passage.rawsource.find(node.rawsource, seen)) >= 0:
            line += passage.rawsource.count("\n", seen, place)
            seen = place
        if address := node.get("refuri"):
            yield from linked(address, line)
        elif (kind := _ROLES.get(node.get("role"))) and _is_own(target := node["target"]):
            yield Reference(kind, _label(target) if kind is Target.LABEL else target, line)


def _shown_and_target(text: str) -> tuple[str, str]:
    titled = _TITLED.fullmatch(text)
    return (titled[1].strip() or titled[2], titled[2]) if titled else (text.lstrip("~!"), text)


def _is_own(target: str) -> bool:
    """Whether a role's target is this project's, and no pattern, option or `!` escape."""
    return bool(target) and target not in _MADE_BY_SPHINX and not re.search(r"[:*!]", target)


def _label(name: str) -> str:
    return " ".join(name.lower().split())
