"""A property's other names: those that Lombok generates, and those between Java and Kotlin."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from margent_daemon.sources.code.facts import HERE, Alias, Definition, Name
from margent_daemon.sources.code.lexical.annotations import Annotation, named

_FLAG = re.compile(r"is(?![a-z]|$)")
_GETTER = re.compile(r"get([A-Z]+(?=[A-Z][a-z])|[A-Z]+)(\w*)")
_SETTER = re.compile(r"set[A-Z]")
_ASSIGNED = "="
_BUILDERS = ("Builder", "SuperBuilder")


class Field(NamedTuple):
    definition: Definition
    own: Sequence[Annotation]
    around: Sequence[Annotation]  # of its class and its constructors


def capitalized(word: str) -> str:
    return word[:1].upper() + word[1:]


def getter_of(word: str) -> str:
    """The name by which Java reads a Kotlin property."""
    return word if _FLAG.match(word) else f"get{capitalized(word)}"


def setter_of(word: str) -> str:
    return f"set{capitalized(word[2:] if _FLAG.match(word) else word)}"


def assignment_to(word: str) -> str:
    """The name under which Kotlin's `total = 1` finds Java's `setTotal`."""
    return setter_of(word) + _ASSIGNED


def as_properties(definitions: Sequence[Definition]) -> Iterator[Alias]:
    """Java's getters as Kotlin reads them (`getURLPath()` is `urlPath`), and its setters."""
    taken = {one.name for one in definitions if "private" not in one.signature.split()}
    for one in definitions:
        owner, _, word = one.name.rpartition(".")
        if f" {word}()" in one.signature and (found := _GETTER.fullmatch(word)):
            name = f"{owner}.{found[1].lower()}{found[2]}"
            if name not in taken:
                yield Alias(name, one.name, one.returns, is_foreign=True)
        elif one.kind == "method" and _SETTER.match(word):
            yield Alias(one.name + _ASSIGNED, one.name, is_foreign=True)


def lombok_members(field: Field) -> Iterator[Alias]:
    definition, signature = field.definition, field.definition.signature.split()
    owner, _, word = definition.name.rpartition(".")
    around = () if "static" in signature else field.around
    type_, itself = next(iter(definition.bases), None), Name(HERE, tuple(owner.split(".")))

    def has(own: str, *implying: str) -> bool:
        given = named(field.own, own) or named(around, own) or named(around, *implying)
        return bool(given) and given[0].words("", "value") != ["NONE"]

    def method(name: str, returns: Name | None) -> Alias:
        return Alias(f"{owner}.{name}", definition.name, returns, is_method=True)

    is_flag = "boolean" in signature
    stem = capitalized(word[2:] if is_flag and _FLAG.match(word) else word)
    is_fluent = _setting([*field.own, *around], ("Accessors",), "fluent") == "true"
    if has("Getter", "Data", "Value"):
        yield method(word if is_fluent else ("is" if is_flag else "get") + stem, type_)
    if has("Setter", "Data") and not is_fluent and "final" not in signature:
        yield method(f"set{stem}", itself)
    if has("With", "Wither"):
        yield method(f"with{stem}", itself)
    if named(around, *_BUILDERS):
        builder = _builder_of(owner, around)
        prefix = _setting(around, _BUILDERS, "setterPrefix")
        for name in (word, *_singular(word, field.own)):
            name = prefix + capitalized(name) if prefix else name
            yield method(f"{builder.path[-1]}.{name}", builder)


def lombok_builder(made: Definition, annotations: Sequence[Annotation]) -> Iterator[Alias]:
    """The builder itself, and the ways into it and out of it."""
    if not named(annotations, *_BUILDERS):
        return
    builder = _builder_of(made.name, annotations)
    start = _setting(annotations, _BUILDERS, "builderMethodName") or "builder"
    end = _setting(annotations, _BUILDERS, "buildMethodName") or "build"
    name = ".".join(builder.path)
    yield Alias(name)
    yield Alias(f"{made.name}.{start}", None, builder, is_method=True)
    yield Alias(f"{made.name}.toBuilder", None, builder, is_method=True)
    yield Alias(f"{name}.{end}", None, Name(HERE, builder.path[:-1]), is_method=True)


def _builder_of(owner: str, annotations: Sequence[Annotation]) -> Name:
    path = owner.split(".")
    given = _setting(annotations, _BUILDERS, "builderClassName")
    return Name(HERE, (*path, given or f"{path[-1]}Builder"))


def _singular(word: str, annotations: Sequence[Annotation]) -> list[str]:
    regular = re.sub(r"(?<=ss|ch|sh)es$|s$", "", re.sub(r"ies$", "y", word))
    return [(one.words("", "value") or [regular])[0] for one in named(annotations, "Singular")]


def _setting(annotations: Sequence[Annotation], kinds: Sequence[str], key: str) -> str:
    return next((word for one in named(annotations, *kinds) for word in one.words(key)), "")
