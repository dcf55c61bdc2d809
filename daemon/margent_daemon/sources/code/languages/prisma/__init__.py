"""Prisma schemas: each model is a definition and a table."""

import re
from dataclasses import replace

from margent_daemon.sources.code.facts import Definition, Facts, Table
from margent_daemon.sources.code.languages import javascript

_OPENING = re.compile(r"\s*(model|view|enum|type)\s+(\w+)\s*\{")
_FIELD = re.compile(r"\s*(\w+)\s+(\w+)")
_MAPPED = re.compile(r'@map\(\s*(?:name:\s*)?"([^"]+)"')


def _parse(text: str, _suffix: str) -> Facts:
    lines = [line.partition("//")[0] for line in text.split("\n")]
    facts, opening, start = Facts(), None, 0
    for number, line in enumerate(lines, 1):
        if found := _OPENING.match(line):
            opening, start = found, number
        elif opening and line.strip() == "}":
            kind, name = opening.groups()
            facts.definitions.append(Definition(name, kind, start, start, number, f"{kind} {name}"))
            opening = None
    models = {found.name: found for found in facts.definitions if found.kind == "model"}
    for model in models.values():
        name, columns = model.name, []
        for line in lines[model.line : model.last_line]:
            mapped, field = _MAPPED.search(line), _FIELD.match(line)
            if field and field[2] not in models and "@relation" not in line:
                columns.append(mapped[1] if mapped else field[1])
            elif mapped and not field:
                name = mapped[1]
        facts.tables.append(Table(name, model.line, tuple(columns), model.name))
    return facts


LANGUAGE = replace(javascript.LANGUAGE, name="prisma", suffixes=(".prisma",), parse=_parse)
