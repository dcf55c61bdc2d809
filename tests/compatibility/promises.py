"""What the last release's docs show of the catalogue. Later ones may add, but not remove."""

import re
from pathlib import Path

from msgspec import inspect

from margent_mcp import tools
from margent_protocol.catalogue import OPERATIONS
from margent_protocol.declaration import fields_of, result_type_of

SNAPSHOT = Path(__file__).with_name("catalogue.txt")


def of_today():
    found = {f"tool {tool['name']}": set() for tool in tools.definitions()}
    found["tool more"] = {*tools.BY_NAME, *tools.TOOLS}
    for op in OPERATIONS.values():
        verb, fields = op.declared.verb, fields_of(op)
        places = [field.name for field in fields if not field.flag]
        found[f"{verb} takes"] = {
            *(field.name for field in fields),
            *(field.flag for field in fields if field.flag),
            *(f"{name}#{place}" for place, name in enumerate(places, 1)),
            *(
                f"{field.name}={choice}"
                for field in fields
                for kind in _within(inspect.type_info(field.type))
                if isinstance(kind, inspect.LiteralType)
                for choice in kind.values
            ),
        }
        found[f"{verb} needs"] = {field.name for field in fields if field.required}
        found[f"{verb} returns"] = set(_paths(inspect.type_info(result_type_of(op))))
    return found


def documented(promises, docs):
    """Without the fields and choices that none of these pages names."""
    named = set(re.findall(r"[\w-]+", " ".join(re.findall(r"`[^`]+`", docs))))
    return {
        subject: {
            word
            for word in words
            if not subject.endswith(" returns") or named.issuperset(word.split("."))
        }
        for subject, words in promises.items()
    }


def recorded():
    rows = (line.partition(":") for line in SNAPSHOT.read_text().splitlines())
    return {subject: set(words.split()) for subject, _, words in rows}


def broken(before, now):
    faults = [f"{subject}: it is gone" for subject in before.keys() - now.keys()]
    for subject in before.keys() & now.keys():
        if subject.endswith(" needs"):
            faults += [f"{subject} {name}: it is new" for name in now[subject] - before[subject]]
        else:
            faults += [f"{subject} {word}: it is gone" for word in before[subject] - now[subject]]
    return sorted(faults)


def record(promises):
    rows = (" ".join([f"{subject}:", *sorted(words)]) for subject, words in promises.items())
    SNAPSHOT.write_text("\n".join(sorted(rows)) + "\n")


def _within(kind):
    yield kind
    inner = [getattr(kind, name, None) for name in ("type", "item_type", "value_type")]
    for each in filter(None, [*inner, *getattr(kind, "types", ())]):
        yield from _within(each)


def _paths(kind, above=()):
    for struct in _within(kind):
        if isinstance(struct, inspect.StructType) and struct.cls not in above:
            for field in struct.fields:
                yield (name := field.encode_name)
                yield from (f"{name}.{p}" for p in _paths(field.type, (*above, struct.cls)))
