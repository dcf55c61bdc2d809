"""What Java's and Kotlin's readers share: packages, imports and annotations."""

from collections.abc import Iterable

from tree_sitter import Node

from margent_daemon.sources.code.facts import Name, Route, UseKind
from margent_daemon.sources.code.languages.java.routes import routes_of
from margent_daemon.sources.code.lexical.annotations import Annotated, Annotation, annotation_in
from margent_daemon.sources.code.lexical.class_reader import ClassReader
from margent_daemon.sources.code.lexical.grammar import child_of
from margent_daemon.sources.code.lexical.scopes import Binding, Mention, Scope, binding_of, extended
from margent_daemon.sources.code.syntax import line_of, text_of


class JvmReader(ClassReader):
    package = ""

    def annotations_of(self, node: Node) -> list[Annotation]:
        modifiers = child_of(node, "modifiers")
        written = modifiers.named_children if modifiers else ()
        kinds = self.grammar.decorations
        return [annotation_in(text_of(one), line_of(one)) for one in written if one.type in kinds]

    def routes_of(self, method: Annotated) -> Iterable[Route]:
        return routes_of(method, self.constants)

    def bind_import(self, path: tuple[str, ...], word: str, scope: Scope, line: int) -> None:
        name = self._qualified(path, _class_position(path, len(path) - 1), line)
        scope.bind(word, Binding(name, is_type=True))
        self.uses.add(name, "import", line)

    def may_be_member(self, mention: Mention) -> bool:
        word = mention.path[0]
        is_type = word[:1].isupper() and not word.isupper()
        return mention.space == "member" or (mention.space != "type" and not is_type)

    def record(self, mention: Mention, kind: UseKind, line: int) -> None:
        super().record(mention, kind, line)
        if mention.path[0] and not self.may_be_member(mention) and binding_of(mention) is None:
            for holder in self.holders(mention.scope):  # it may be a base's nested type
                own = kind if len(mention.path) == 1 else "other"
                self.uses.add(extended(holder, mention.path[:1]), own, line, len(holder.path), True)

    def unbound(self, mention: Mention, line: int) -> Name | None:
        at = _class_position(mention.path, 0)
        is_dotted = all(word.isidentifier() for word in mention.path[:at])
        if is_dotted and (at > 1 or (at and mention.space == "type")):
            return self._qualified(mention.path, at, line)
        return super().unbound(mention, line)

    def _qualified(self, path: tuple[str, ...], at: int, line: int) -> Name:
        return extended(self.imported(".".join(path[:at]), path[at], line), path[at + 1 :])


def _class_position(path: tuple[str, ...], default: int) -> int:
    """Finds the class in a dotted name: by convention, the first part with a capital."""
    return next((at for at, word in enumerate(path) if word[:1].isupper()), default)
