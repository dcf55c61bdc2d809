"""The variables that Rust's patterns bind, and their types."""

from collections.abc import Iterator

from tree_sitter import Node

from margent_daemon.sources.code.facts import ITEM
from margent_daemon.sources.code.languages.rust.paths import PATHS
from margent_daemon.sources.code.languages.rust.values import ValueReader
from margent_daemon.sources.code.lexical.grammar import Binder, child_of, part_of
from margent_daemon.sources.code.lexical.scopes import Binding, Mention, Scope, stepped
from margent_daemon.sources.code.syntax import text_of

_SAME_PATTERN = (
    "ref_pattern",
    "mut_pattern",
    "reference_pattern",
    "or_pattern",
    "captured_pattern",
)


class PatternReader(ValueReader):
    def declare(self, name: Node, scope: Scope, type_: Mention | None, since: int = 0) -> None:
        """Binds a pattern. By convention a capitalised name in one is a constant or a variant."""
        pending = [(name, type_)]
        while pending:
            node, type_ = pending.pop()
            word = text_of(node) if node.type.endswith("identifier") else ""
            if node.type in PATHS or word[:1].isupper():
                self.visit(node, scope)
            elif node.type in ("identifier", "shorthand_field_identifier"):
                scope.bind(word, Binding(None, type=type_, since=since))
            elif node.type == "field_pattern" and (field := part_of(node, "name")):
                self.mention_field(field, type_)
                pending.append((part_of(node, "pattern") or field, stepped(type_, text_of(field))))
            else:
                pending += self._parts(node, type_, scope)

    def _parts(
        self, pattern: Node, type_: Mention | None, scope: Scope
    ) -> Iterator[tuple[Node, Mention | None]]:
        """The patterns within one, with their types."""
        name = part_of(pattern, "type")
        named = self.spelled(name, scope)[0] if name else None
        parts = [part for part in pattern.children if part.is_named or part.type == "_"]
        parts = [part for part in parts if part != name and not part.is_extra]
        yield from [(name, None)] if name else ()
        is_counted = pattern.type in ("tuple_pattern", "tuple_struct_pattern")
        for position, part in enumerate(parts):
            is_counted = is_counted and part.type != "remaining_field_pattern"
            if named and named.path[-1] in ("Some", "Ok", "Ready"):
                yield part, stepped(type_, ITEM)
            elif is_counted:
                yield part, stepped(named or type_, str(position))
            elif pattern.type == "struct_pattern":
                yield part, named
            else:
                yield part, type_ if pattern.type in _SAME_PATTERN else None

    def on_for_expression(self, node: Node, scope: Scope) -> None:
        self.declare_all(node, scope.inner(), Binder("pattern", is_loop=True))

    def on_match_expression(self, node: Node, scope: Scope) -> None:
        value, arms = part_of(node, "value"), part_of(node, "body")
        type_ = self.type_made(value, scope)
        self.visit(value, scope)
        for arm in arms.named_children if arms else ():
            inside, pattern = scope.inner(), child_of(arm, "match_pattern")
            if pattern is None:
                self.visit(arm, scope)
                continue
            guard = part_of(pattern, "condition")
            for part in pattern.named_children:
                if part != guard:
                    self.declare(part, inside, type_)
            self.visit(guard, inside)
            self.visit_children(arm, inside, pattern)
