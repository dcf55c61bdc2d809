"""The types of Rust's expressions, with what the standard containers do."""

from tree_sitter import Node

from margent_daemon.sources.code.facts import ITEM, MANY
from margent_daemon.sources.code.languages.rust.paths import PATHS, Path, PathReader
from margent_daemon.sources.code.lexical.grammar import child_of, part_of
from margent_daemon.sources.code.lexical.scopes import Binding, Mention, Scope, stepped
from margent_daemon.sources.code.syntax import line_of, text_of

POINTERS = {"Box", "Rc", "Arc", "Pin", "Cow", "MutexGuard", "RwLockReadGuard", "RwLockWriteGuard"}
CONTAINERS = {"Option", "Result", "Vec", "VecDeque", "BinaryHeap", "Iterator", "IntoIterator"}
CONTAINERS |= {"HashMap", "BTreeMap", "HashSet", "BTreeSet", "RefCell", "Mutex", "RwLock", "Poll"}

# Methods of containers. Their steps lead nowhere from any other type.
_OPENING = "unwrap expect unwrap_or unwrap_or_else unwrap_or_default borrow borrow_mut"
_KEEPING = (
    "as_ref as_mut as_deref as_deref_mut as_slice ok ok_or ok_or_else map_err context with_context"
    " iter iter_mut into_iter values values_mut drain rev filter find cloned copied lock"
    " first last last_mut get get_mut pop pop_front take skip take_while skip_while"
)
_STEPS: dict[str, tuple[str, ...]] = {"clone": ()}
_STEPS |= dict.fromkeys(_OPENING.split(), (ITEM,)) | dict.fromkeys(_KEEPING.split(), (ITEM, MANY))
_ITERATING = {"map", "map_or", "and_then", "filter", "filter_map", "flat_map", "for_each", "find"}
_ITERATING |= {"any", "all", "position", "retain", "is_some_and", "sort_by_key"}
_SAME_VALUE = {"reference_expression", "unary_expression", "parenthesized_expression"}
_SAME_VALUE |= {"await_expression"}
_MARKERS = {"Send", "Sync", "Sized", "Clone", "Copy", "Debug", "Display", "Default", "Unpin"}


class ValueReader(PathReader):
    def argument_held(self, generic: Node, arguments: Node) -> Node | None:
        held = part_of(arguments, 0 if text_of(part_of(generic, "type")).endswith("Result") else -1)
        return part_of(held, "type") if held and held.type == "type_binding" else held

    def type_made(self, value: Node | None, scope: Scope) -> Mention | None:
        if value is None:
            return None
        if value.type in _SAME_VALUE:
            return self.type_within(part_of(value, -1), scope)
        if value.type == "try_expression":
            return stepped(self.type_within(part_of(value, 0), scope), ITEM)
        if value.type == "index_expression" and child_of(value, "range_expression"):
            return self.type_within(part_of(value, 0), scope)
        callee = part_of(value, "function") if value.type == "call_expression" else None
        receiver, method = _method(callee)
        if method in _STEPS:
            return stepped(self.type_within(receiver, scope), *_STEPS[method])
        if callee and callee.type in PATHS:
            owner, name = part_of(callee, "path"), text_of(part_of(callee, "name"))
            if text_of(owner) in POINTERS and name in ("new", "clone"):
                arguments = part_of(value, "arguments")
                return self.type_within(arguments and part_of(arguments, 0), scope)
            if name in ("default", "from") and text_of(owner)[:1].isupper():
                return self.type_declared(owner, scope)
        return super().type_made(value, scope)

    def result_of(self, node: Node, inside: Scope) -> Mention | None:
        """A function that returns a tuple stands for it, with a field for each position."""
        written, around = part_of(node, "return_type"), inside.parent
        generic = self.type_named(written, inside)
        is_held = generic is not None and generic.path[-1] in CONTAINERS
        if written and is_held and (arguments := part_of(written, "type_arguments")):
            written = self.argument_held(written, arguments)
        if not (written and written.type == "tuple_type" and around and around.prefix is not None):
            return super().result_of(node, inside)
        name = text_of(part_of(node, "name"))
        self.add_positions((*around.prefix, name), written.named_children, inside)
        path = ("Self", name) if around.owner is around else (name,)
        return stepped(Mention(around, path, 0), *[MANY] * is_held)

    def add_positions(self, owner: Path | None, types: list[Node], scope: Scope) -> None:
        for position, type_ in enumerate(one for one in types if not one.is_extra):
            self.add_field(owner, str(position), self.type_declared(type_, scope), line_of(type_))

    def bind_bounded(self, name: Node | None, bounds: Node | None, scope: Scope) -> None:
        """Declares a type parameter, with the members of its first trait that is no marker."""
        traits = (self.type_declared(one, scope) for one in (bounds.children if bounds else ()))
        trait = next((one for one in traits if one and one.path[-1] not in _MARKERS), None)
        scope.bind(text_of(name), Binding(None, is_type=True, type=trait))

    def on_type_parameter(self, node: Node, scope: Scope) -> None:
        self.bind_bounded(part_of(node, "name"), part_of(node, "bounds"), scope)
        self.visit_children(node, scope, part_of(node, "name"))

    def on_where_predicate(self, node: Node, scope: Scope) -> None:
        declared = scope.bindings.get(text_of(part_of(node, "left")))
        if declared and declared[-1] == Binding(None, is_type=True):
            self.bind_bounded(part_of(node, "left"), part_of(node, "bounds"), scope)
        self.visit_children(node, scope)

    def on_call_expression(self, node: Node, scope: Scope) -> None:
        callee, arguments = part_of(node, "function"), part_of(node, "arguments")
        receiver, method = _method(callee)
        self.visit(callee, scope, "call")
        for argument in arguments.named_children if arguments else ():
            if argument.type == "closure_expression" and method in _ITERATING:
                self._closure(argument, scope, stepped(self.type_made(receiver, scope), ITEM))
            else:
                self.visit(argument, scope)

    def on_closure_expression(self, node: Node, scope: Scope) -> None:
        self._closure(node, scope, None)

    def _closure(self, node: Node, scope: Scope, given: Mention | None) -> None:
        inside, parameters = scope.inner(), part_of(node, "parameters")
        for parameter in parameters.named_children if parameters else ():
            if parameter.type == "parameter":
                self.visit(parameter, inside)
            else:
                self.declare(parameter, inside, given)
        self.visit_children(node, inside, parameters)


def _method(callee: Node | None) -> tuple[Node | None, str]:
    """The receiver and the name, if a method is what is called."""
    if callee is None or callee.type != "field_expression":
        return None, ""
    return part_of(callee, "value"), text_of(part_of(callee, "field"))
