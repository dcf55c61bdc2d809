"""What a language's own tool says of a checkout. Paths are relative to it."""

from typing import NamedTuple

from msgspec import Struct


class Place(NamedTuple):
    file: str
    line: int


class Symbol(Struct):
    name: str  # as `margent code uses` takes it: `Order`, `Order.save`
    defined: Place
    is_member: bool = False  # a method, field or variant
    uses: set[Place] = set()
    neutral: set[Place] = set()  # count neither way: imports, exports, further declarations


class Truth(Struct):
    files: set[str]  # that the tool read. Nothing is judged in the others.
    imports: set[tuple[str, str]]  # (importer, imported)
    symbols: list[Symbol]
    unread: set[Place] = set()  # lines of those files that the tool left out
