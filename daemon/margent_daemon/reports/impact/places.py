"""Every place that names a constant, a key or a string: where another like it would go."""

import re
from collections.abc import Iterator, Sequence

from margent_daemon.runtime.call import Call
from margent_daemon.sources.code.graph.resolution import Resolution
from margent_daemon.sources.code.graph.symbols import last_part
from margent_daemon.sources.code.graph.usages import usages_of
from margent_daemon.sources.code.queries import names, text_search
from margent_daemon.sources.code.queries.lines import redacted_lines
from margent_daemon.sources.code.queries.names import Found
from margent_daemon.sources.code.queries.projects import Projects, Scanned
from margent_daemon.sources.code.queries.source import numbered_source
from margent_daemon.sources.code.queries.spellings import Spellings, is_plain
from margent_daemon.sources.code.queries.text_search import Findings
from margent_daemon.text.redaction import REDACTED
from margent_protocol.operations.code import TextKind, TextMention

_VALUE_KINDS = frozenset({"variable", "constant", "field", "property", "macro"})
_LONGEST_DECLARATION = 3  # lines
# After the name: `= "x"`, `: str = "x"`, `("x")` as in an enum, `: "x"`, or ` "x"` as in a macro.
_STRING = r"""\b(?:[^="'`(]*=\s*\(?|\s*[(:]|\s)\s*(["'`])([^"'`\n]+)\1\s*(?:$|[,;)}#/]|as\b)"""


def is_constant(found: Found) -> bool:
    """Whether a definition is a value. A plain word must be an enum's, or stand for a string."""
    owner, _, name = found.definition.name.rpartition(".")
    holder = Resolution().definition(found.symbol._replace(name=owner))
    if found.definition.kind not in _VALUE_KINDS:
        return False
    is_of_enum = holder and "enum" in f"{holder.kind} {holder.signature}".lower()
    return bool(is_of_enum or not is_plain(name) or (not owner and _value(found)))


def of_constants(call: Call, projects: Projects, constants: Sequence[Found]) -> Findings:
    return _search(call, projects, constants[0].scanned, None, constants)


def of_text(call: Call, projects: Projects, project: str | None, text: str) -> Findings:
    """Finds a key or a string, and the uses of the constants that stand for it."""
    all_found = Findings([], [])
    for scanned in projects.all(project):
        found = _search(call, projects, scanned, text, ())
        if constants := [*_standing_for(scanned, text, found.mentions)]:
            found = _search(call, projects, scanned, text, constants)
        all_found.mentions.extend(found.mentions)
        all_found.unread.extend(found.unread)
    return all_found


def _search(
    call: Call, projects: Projects, scanned: Scanned, text: str | None, constants: Sequence[Found]
) -> Findings:
    spellings = Spellings()
    if text:
        spellings.add_text(text)
        if (key := last_part(text)) != text and key.isidentifier() and not key.islower():
            spellings.add_text(key)
    own_names = [last_part(one.definition.name) for one in constants]
    for one, name in zip(constants, own_names, strict=True):
        spellings.files.append(one.file)
        spellings.add_text(name)
        if value := _value(one):
            spellings.add_text(value, is_value=True)
    # Where the graph knows that a plain word means something else, it does.
    plain = {name for name in own_names if is_plain(name)}
    settled = text_search.settled(scanned, plain)
    found = text_search.search(call, scanned, spellings, settled if plain else lambda *_: ())
    rows = {(one.project, one.file, one.line): one for one in found.mentions}
    declared = {(one.scanned.name, one.file) for one in constants}
    for mention in _in_graph(projects, constants):
        rows.setdefault((mention.project, mention.file, mention.line), mention)
    files: dict[tuple[str, str], list[TextMention]] = {}
    for mention in rows.values():
        files.setdefault((mention.project, mention.file), []).append(mention)
    ordered = sorted(
        files, key=lambda at: (at not in declared, text_search.ORDER.index(files[at][0].kind))
    )
    in_order = [one for at in ordered for one in sorted(files[at], key=lambda one: one.line)]
    return Findings(in_order, found.unread)


def _in_graph(projects: Projects, constants: Sequence[Found]) -> Iterator[TextMention]:
    """Yields the declarations and their uses, which may be under another name or elsewhere."""
    files: dict[tuple[Scanned, str], list[int]] = {}
    for one in constants:
        files.setdefault((one.scanned, one.file), []).append(one.definition.line)
        for usage in usages_of(one.symbol):
            if usage.certain or is_plain(last_part(one.definition.name)):
                files.setdefault((projects.of(usage.codebase), usage.file), []).append(usage.line)
    for (scanned, file), numbers in files.items():
        is_quoted = scanned is constants[0].scanned or scanned in projects.in_this_instance()
        text = scanned.view.on_disk.text(file) if is_quoted else ""
        lines = dict(enumerate(redacted_lines(text), 1))
        kind: TextKind = "test" if scanned.is_test(file) else "program"
        for number in numbers:
            quoted = text_search.quote(lines.get(number, ""))
            within = names.name_around(scanned.facts(file), number)
            yield TextMention(file, scanned.name, number, quoted, kind, within)


def _standing_for(scanned: Scanned, text: str, mentions: Sequence[TextMention]) -> Iterator[Found]:
    for mention in mentions:
        if mention.kind == "program" and text in mention.text:
            for definition in scanned.facts(mention.file).definitions:
                found = Found(scanned, mention.file, definition)
                if definition.line == mention.line and is_constant(found) and _value(found) == text:
                    yield found


def _value(found: Found) -> str | None:
    """Returns the string that a constant stands for, if it is one and no secret."""
    definition = found.definition
    if definition.last_line - definition.line >= _LONGEST_DECLARATION:
        return None
    source = "\n".join(numbered_source(found).values())
    value = re.search(rf"\b{re.escape(last_part(definition.name))}{_STRING}", source)
    return value[2] if value and REDACTED not in value[2] and re.search(r"\w\w", value[2]) else None
