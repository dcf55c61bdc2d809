"""What is gathered while one file is walked."""

from collections.abc import Iterable

from msgspec.structs import replace
from tree_sitter import Node

from margent_daemon.sources.code.facts import HERE, Definition, Import, Name, UseKind
from margent_daemon.sources.code.languages.javascript.nodes import FUNCTIONS, loaded_module, parts
from margent_daemon.sources.code.languages.javascript.scopes import Binding, Reference, Scope, Space
from margent_daemon.sources.code.syntax import last_line_of, line_of, signature_of, text_of

_MEMBERS = {
    "member_expression": ("object", "property"),
    "nested_identifier": ("object", "property"),
    "nested_type_identifier": ("module", "name"),
}
_TRANSPARENT = {"parenthesized_expression", "await_expression", "non_null_expression"}


class Collector:
    def __init__(self) -> None:
        self.module = Scope(prefix=(), holds_vars=True)
        self.roots: list[Node] = []  # kept, so that no two nodes have one id
        self.pending: list[tuple[Node, Scope]] = []
        self.definitions: dict[str, Definition] = {}
        self.bases: dict[str, list[Reference]] = {}
        self.types: dict[str, list[Reference]] = {}  # of variables, fields and aliases
        self.results: dict[str, list[Reference | None]] = {}  # None where one is not known
        self.has_declared_fields = True  # as TypeScript's classes must
        self.imports: dict[Import, int] = {}
        self.exports: dict[str, Reference] = {}
        self.reexported: list[int] = []
        self.uses: list[tuple[Reference, UseKind, int]] = []
        self.owners: dict[int, Name] = {}  # what `this` is in a function, by the node's id
        self.named: dict[int, Name] = {}  # the definition that an expression is, likewise
        self.promised: dict[int, Name] = {}  # the module that `import().then` gives a function
        self.given: dict[int, Reference] = {}  # the type of a callback's first parameter
        self.handed_to: dict[int, str] = {}  # what may call the methods of a nested literal
        self.annotated: set[str] = set()  # the functions whose result is declared
        self.settled: set[int] = set()  # object literals whose members are already defined
        self.chain_ends: dict[int, Node] = {}  # the `c` of `a = b = c`, by the id of `b = c`
        self.calls: list[Node] = []
        self.classes: list[Node] = []

    def visit(self, nodes: Iterable[Node | None], scope: Scope) -> None:
        self.pending += [(node, scope) for node in nodes if node is not None][::-1]

    def visit_rest(self, node: Node, scope: Scope, *handled: Node | None) -> None:
        self.visit((part for part in node.named_children if part not in handled), scope)

    def imported(self, module: str, name: str | None, line: int) -> Name:
        return Name(self.imports.setdefault(Import(module, name, line), len(self.imports)))

    def define(self, path: tuple[str, ...], kind: str, name: Node, whole: Node) -> Name:
        """Overloads and merged declarations are one definition, which spans those that adjoin."""
        qualified, last = ".".join(path), last_line_of(whole)
        if known := self.definitions.get(qualified):
            if next(reversed(self.definitions)) == qualified:
                self.definitions[qualified] = replace(known, last_line=max(last, known.last_line))
        else:
            self.definitions[qualified] = Definition(
                qualified, kind, line_of(name), _first_line(whole), last, _signature(whole)
            )
        return Name(HERE, path)

    def declare(self, name: Node, kind: str, whole: Node, scope: Scope, space: Space) -> Binding:
        binding, identifier = Binding(), text_of(name)
        if scope.prefix is not None:
            binding = Binding(self.define((*scope.prefix, identifier), kind, name, whole))
        scope.bind(identifier, space, binding)
        return binding

    def reference(self, node: Node, scope: Scope) -> tuple[Reference, Node]:
        """The dotted name that an expression or type is, and the node at which it starts."""
        is_type = node.type in ("type_identifier", "nested_type_identifier")
        names = []
        while True:
            if fields := _MEMBERS.get(node.type):
                names.append(text_of(node.child_by_field_name(fields[1])))
                inner = node.child_by_field_name(fields[0])
            else:
                inner = next(iter(parts(node)), None) if node.type in _TRANSPARENT else None
            if inner is None:
                break
            node = inner
        path = tuple(name for name in reversed(names) if name != "prototype")
        head: str | Name | None = None
        if node.type in ("identifier", "type_identifier", "shorthand_property_identifier"):
            head = text_of(node)
        elif module := loaded_module(node):
            head = self.imported(module, None, line_of(node))
        elif node.type in ("this", "super"):
            head = node.type
        space = Space.VALUE if not is_type else Space.EITHER if path else Space.TYPE
        return Reference(scope, head, path, space), node

    def amend(self, defined: Name, **changes: object) -> None:
        qualified = ".".join(defined.path)
        self.definitions[qualified] = replace(self.definitions[qualified], **changes)


def _first_line(node: Node) -> int:
    while (before := node.prev_named_sibling) and before.type == "decorator":
        node = before
    return line_of(node)


def _signature(node: Node) -> str:
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    holder = value if value and value.type in {*FUNCTIONS, "class"} else node
    until = holder.child_by_field_name("body") or value
    if node.type == "type_alias_declaration":
        until = None
    since = next((part for part in node.children if part.type != "decorator"), None)
    return signature_of(node, until, since).removesuffix(" =>")
