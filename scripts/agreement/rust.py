"""Rust, by rust-analyzer's SCIP index.

A file imports another if it declares it with `mod`, writes a path whose last module it is, or calls
one of its macros. Lines on which the index has no name, such as those that `cfg` leaves out and the
bodies of macros, count neither way.
"""

import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import tree_sitter_rust
from tree_sitter import Language, Node, Parser
from truth import Place, Symbol, Truth

_DEFINITION = 1  # among an occurrence's roles
_ROOTS = ("lib.rs", "main.rs")
_ITEMS = {"function_item", "function_signature_item", "const_item", "static_item", "type_item"}
_ITEMS |= {"struct_item", "union_item", "enum_item", "trait_item", "macro_definition"}
_ITEMS |= {"field_declaration", "enum_variant", "associated_type"}


class _Occurrence(NamedTuple):
    place: Place
    symbol: str
    is_definition: bool
    node: Node


def truth(checkout: Path) -> Truth:
    with tempfile.TemporaryDirectory() as folder:
        command = ["env", f"CARGO_TARGET_DIR={folder}", "rust-analyzer", "scip", checkout]
        Path(folder, "config").write_text('{"cargo": {"features": "all"}}')
        files = ["--config-path", f"{folder}/config", "--output", f"{folder}/index"]
        subprocess.run([*command, *files], check=True)
        occurrences = list(_occurrences(checkout, Path(folder, "index").read_bytes()))
    defined = defaultdict(list)
    for one in occurrences:
        if one.is_definition:
            defined[one.symbol].append(one)
    symbols = _symbols([found[0] for found in defined.values() if len(found) == 1])
    for one in occurrences:
        if (symbol := symbols.get(one.symbol)) and not one.is_definition:
            is_import = any(node.type == "use_declaration" for node in _around(one.node))
            is_named = one.node.text != b"Self"
            (symbol.uses if is_named and not is_import else symbol.neutral).add(one.place)
    files = {one.place.file for one in occurrences}
    lines = {
        Place(file, line)
        for file in files
        for line in range(1, 2 + (checkout / file).read_bytes().count(b"\n"))
    }
    unread = lines - {one.place for one in occurrences}
    return Truth(files, set(_imports(occurrences, defined)), list(symbols.values()), unread)


def _symbols(definitions: list[_Occurrence]) -> dict[str, Symbol]:
    """Those that a name and a file tell apart, unlike the `from` of several impls."""
    named = defaultdict(list)
    for one in definitions:
        item, around = one.node.parent, list(_around(one.node))[1:]
        if item and item.type in _ITEMS and all(node.type != "block" for node in around):
            owners = [node for node in around if node.type.endswith(("_item", "_variant"))]
            name = ".".join([*map(_name_of, reversed(owners)), one.node.text.decode()])
            is_member = any(node.type != "mod_item" for node in owners)
            named[one.place.file, name].append((one.symbol, Symbol(name, one.place, is_member)))
    return dict(found[0] for found in named.values() if len(found) == 1)


def _name_of(owner: Node) -> str:
    written = (owner.child_by_field_name("name") or owner.child_by_field_name("type")).text
    return "".join(re.findall(r"\w+", written.decode().partition("<")[0])[-1:])


def _imports(
    occurrences: list[_Occurrence], defined: dict[str, list[_Occurrence]]
) -> Iterator[tuple[str, str]]:
    def file_of(module: _Occurrence | None) -> str | None:
        homes = defined.get(module.symbol, ()) if module and module.symbol.endswith("/") else ()
        if len(homes) > 1:  # a package's library, programs and examples share one symbol
            file = Path(module.place.file)
            roots = [file, *(folder / name for folder in file.parents for name in _ROOTS)]
            is_own = module.node.type in ("crate", "super", "self")
            files = {home.place.file for home in homes}
            wanted = [root.as_posix() for root in roots if is_own]
            wanted += sorted(one for one in files if one.endswith("src/lib.rs"))
            return next((one for one in wanted if one in files), None)
        return homes[0].place.file if homes else None

    at = {(one.place.file, one.node.start_byte): one for one in occurrences}
    for one in occurrences:
        if any(node.type == "visibility_modifier" for node in _around(one.node)):
            continue
        if not one.is_definition and (target := file_of(one)):
            steps = [at.get((one.place.file, step.start_byte)) for step in _next_steps(one.node)]
            if not steps or not all(map(file_of, steps)):
                yield one.place.file, target
        elif one.symbol.endswith("!") and one.node.parent.type == "macro_invocation":
            yield from ((one.place.file, home.place.file) for home in defined.get(one.symbol, ()))


def _next_steps(word: Node) -> list[Node]:
    """The words that follow this one in its path: several, in `a::{b, c}`."""
    is_last = word.parent.type.startswith("scoped") and word.next_sibling is None
    colons = (word.parent if is_last else word).next_sibling
    if colons is None or colons.type != "::" or colons.next_sibling is None:
        return []
    following = colons.next_sibling
    steps = following.named_children if following.type == "use_list" else [following]
    return [step for step in steps if not step.is_extra]


def _around(node: Node) -> Iterator[Node]:
    while node := node.parent:
        yield node


def _occurrences(checkout: Path, index: bytes) -> Iterator[_Occurrence]:
    parser = Parser(Language(tree_sitter_rust.language()))
    for document in map(_fields, _fields(index)[2]):
        file = document[1][0].decode()
        root = parser.parse((checkout / file).read_bytes()).root_node
        for occurrence in map(_fields, document[2]):
            row, after = _varint(occurrence[1][0], 0)
            column = _varint(occurrence[1][0], after)[0]
            node = root.descendant_for_point_range((row, column), (row, column + 1)) or root
            symbol, roles = occurrence[2][0].decode(), sum(occurrence[3])
            if not symbol.startswith("local "):
                yield _Occurrence(Place(file, row + 1), symbol, bool(roles & _DEFINITION), node)


def _fields(message: bytes) -> dict[int, list[Any]]:
    """A protocol buffer's fields by number. SCIP has only integers and strings of bytes."""
    fields, at = defaultdict(list), 0
    while at < len(message):
        key, at = _varint(message, at)
        value, at = _varint(message, at)
        if key & 7:
            value, at = message[at : at + value], at + value
        fields[key >> 3].append(value)
    return fields


def _varint(data: bytes, start: int) -> tuple[int, int]:
    end = next(at for at in range(start, len(data)) if data[at] < 0x80) + 1
    return sum((byte & 0x7F) << 7 * n for n, byte in enumerate(data[start:end])), end
