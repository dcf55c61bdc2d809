"""The tables of JPA's entities, in Java or Kotlin."""

from collections.abc import Iterable, Sequence

from margent_daemon.sources.code.facts import Table
from margent_daemon.sources.code.lexical.annotations import Annotation, named

_NOT_A_COLUMN = ("Transient", "OneToMany", "ManyToMany")

Field = tuple[str, Sequence[Annotation]]


def tables_of(
    model: str, line: int, annotations: Sequence[Annotation], fields: Iterable[Field]
) -> list[Table]:
    if not named(annotations, "Entity"):
        return []
    name = _name(annotations, "Table") or _name(annotations, "Entity") or model
    columns = tuple(
        _name(own, "Column", "JoinColumn") or field
        for field, own in fields
        if not named(own, *_NOT_A_COLUMN)
    )
    return [Table(name, line, columns, model)]


def _name(annotations: Sequence[Annotation], *kinds: str) -> str | None:
    given = (value[0] for one in named(annotations, *kinds) for value in one.values("name"))
    return next((text[1:-1] for text in given if text[0] == '"'), None)
