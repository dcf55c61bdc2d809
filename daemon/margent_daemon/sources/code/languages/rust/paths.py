"""Rust's `use`, `mod` and `a::b::c`, as imports."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from margent_daemon.sources.code.facts import FREE, HERE, STAR, Facts, Name
from margent_daemon.sources.code.languages.rust.crates import MACRO, STANDARD
from margent_daemon.sources.code.lexical.grammar import child_of, part_of
from margent_daemon.sources.code.lexical.reader import Reader
from margent_daemon.sources.code.lexical.scopes import Binding, Mention, Scope, binding_of, extended
from margent_daemon.sources.code.syntax import line_of, text_of

Path = tuple[str, ...]

WORDS = ("identifier", "type_identifier", "self", "super", "crate")
PATHS = ("scoped_identifier", "scoped_type_identifier")

_PRIMITIVE = re.compile(r"[iuf](\d+|size)|str|char|bool")


class PathReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._declarations: list[tuple[Node, Scope]] = []
        self._modules: dict[Scope, Path] = {}  # those written inline
        self.variants: dict[Path, list[str]] = {}  # of each enum
        self._enums: dict[Scope, list[Name]] = {}  # whose variants a block takes with `use E::*`

    def on_use_declaration(self, node: Node, scope: Scope) -> None:
        self._declarations.append((node, scope))  # it may name what is defined further down

    def on_extern_crate_declaration(self, node: Node, scope: Scope) -> None:
        crate = text_of(part_of(node, "name"))
        name = self.imported(crate, None, line_of(node))
        self._bind(text_of(part_of(node, "alias")) or crate, name, scope)

    def on_mod_item(self, node: Node, scope: Scope) -> None:
        name, body = part_of(node, "name"), part_of(node, "body")
        path = (*(scope.prefix or ()), text_of(name))
        if body:
            self.define(node, name, scope, "module", is_type=True)
            inside = scope.inner(path)
            self._modules[inside] = path
            self.visit_children(body, inside)
            return
        placed = re.fullmatch(r'#\[path\s*=\s*"(.+)"\]', text_of(node.prev_named_sibling))
        module = placed[1] if placed else "::".join(("self", *path))
        self._bind(text_of(name), self.imported(module, None, line_of(node)), scope)

    def _bind(self, word: str, name: Name, scope: Scope) -> None:
        scope.bind(word, Binding(name, is_type=True))
        if scope is self.top:  # even a private one is seen by the modules below
            # A function may share a module's name. Paths find the module without the exports.
            before = self.facts.exports.get(word)
            if before is None or before.root != HERE:
                self.facts.exports[word] = name

    def settled(self) -> Facts:
        for node, scope in self._declarations:
            for path, alias, line in _flattened(node):
                self._use(self._from_file(path, scope), alias, scope, line)
        for mention, _, line in self._mentions:
            self._import_submodule(mention, line)
            self._prefer_variant(mention)
        return super().settled()

    def _import_submodule(self, mention: Mention, line: int) -> None:
        """After `use a`, the path `a::b::C` imports from `a::b`."""
        if mention.space != "type" or len(mention.path) < 3 or not mention.path[1].islower():
            return
        binding = binding_of(mention)
        if binding and (name := binding.name) and name.root >= 0:
            start = self.facts.imports[name.root]
            steps = (start.module, start.name, *name.path, *mention.path[1:])
            self._import(tuple(filter(None, steps)), line)

    def _use(self, path: Path, alias: str, scope: Scope, line: int) -> None:
        if path[0] == "self" and path[1:] and path[1:] in self.variants and scope.prefix is None:
            path = path[1:]
        local = binding_of(Mention(scope, path, 0, "type"))
        start = local.name if local else None
        declared = self.facts.imports[start.root] if start and start.root >= 0 else None
        if declared and declared.name is None and declared.module.startswith("self::"):
            path = (*declared.module.split("::"), *path[1:])  # a `mod`, not a crate of that name
        is_of_block = scope.prefix is None and path[-1][:1].isupper()
        if alias == STAR and not is_of_block:
            if path != ("self",):
                whole = ("self", *path) if start and start.root == HERE else path
                star = self.imported("::".join(whole), STAR, line)
                self.facts.reexported += [star.root] if scope is self.top else []
            return
        is_local = start and (start.root == HERE or self.facts.imports[start.root].name)
        name = extended(start, path[1:]) if start and is_local else self._import(path, line)
        if alias == STAR:
            self._take_variants(name, scope)
        else:
            self._bind(alias, name, scope)
        self.uses.add(name, "import", line)

    def _take_variants(self, enum: Name, scope: Scope) -> None:
        self._enums.setdefault(scope, []).append(enum)
        for variant in self.variants.get(enum.path, ()) if enum.root == HERE else ():
            scope.bind(variant, Binding(extended(enum, (variant,))))

    def _prefer_variant(self, mention: Mention) -> None:
        """After `use Frame::*`, `Data(x)` is a variant, though there is a type `Data` too."""
        is_camel = len(mention.path) == 1 and not mention.path[0].isupper()
        if is_camel and (variants := self.as_members(mention)):
            binding = binding_of(mention)
            if binding and binding.is_type and binding.name:
                mention.scope.bind(mention.path[0], Binding(variants[0]))

    def as_members(self, mention: Mention) -> list[Name]:
        scope: Scope | None = mention.scope if mention.space == "any" else None
        enums: list[Name] = []
        while scope:
            enums += self._enums.get(scope, ())
            scope = scope.parent
        return [extended(enum, mention.path) for enum in enums if mention.path[0][:1].isupper()]

    def _import(self, path: Path, line: int) -> Name:
        """Records a path's import up to its first type. The resolver finds the modules."""
        at = next((at for at, word in enumerate(path) if word[:1].isupper()), len(path) - 1)
        if path[0][:1].isupper():  # a type that came with a glob
            return Name(FREE, path)
        if at == 0:
            return extended(self.imported(path[0], None, line), path[1:])
        return extended(self.imported("::".join(path[:at]), path[at], line), path[at + 1 :])

    def _from_file(self, path: Path, scope: Scope) -> Path:
        """A path written in an inline module, as the file's own module would write it."""
        around: Scope | None = scope
        while around and around not in self._modules:
            around = around.parent
        if around is None or path[0] not in ("self", "super"):
            return path
        module, path = self._modules[around], (path[1:] if path[0] == "self" else path)
        while module and path[:1] == ("super",):
            module, path = module[:-1], path[1:]
        return path if path[:1] == ("super",) else ("self", *module, *path)

    def unbound(self, mention: Mention, line: int) -> Name | None:
        first = mention.path[0]
        if mention.space == "member":
            return self.imported(MACRO, first, line)
        if len(mention.path) == 1 and not first.isupper() and self.as_members(mention):
            return None
        if first in STANDARD or _PRIMITIVE.fullmatch(first):
            return None
        if mention.space == "type" and len(mention.path) > 1 and first.islower():
            return self._import(self._from_file(mention.path, mention.scope), line)
        return super().unbound(mention, line)


def _flattened(declaration: Node) -> Iterator[tuple[Path, str, int]]:
    """Each path of a `use` tree, with the name that it binds and its line."""
    pending: list[tuple[Node | None, Path]] = [(part_of(declaration, "argument"), ())]
    while pending:
        node, prefix = pending.pop()
        if node is None or node.is_extra:
            continue
        if node.type == "use_list":
            pending += [(child, prefix) for child in reversed(node.named_children)]
        elif node.type == "scoped_use_list":
            pending.append((child_of(node, "use_list"), prefix + _words(part_of(node, "path"))))
        else:
            words = _words(part_of(node, "path") if node.type == "use_as_clause" else node)
            if path := prefix + (() if words == ("self",) else words):
                alias = STAR if node.type == "use_wildcard" else text_of(part_of(node, "alias"))
                yield path, alias or path[-1], line_of(node)


def _words(path: Node | None) -> Path:
    return tuple(re.findall(r"[\w#]+", text_of(path)))
