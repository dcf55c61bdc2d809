"""Why a language or a framework may run code that nothing names."""

import re
from collections.abc import Iterator

from margent_daemon.indexing.project_files import Excluded
from margent_daemon.sources.code.discovery import suffix_of
from margent_daemon.sources.code.facts import DEFAULT, Definition, Import, Name
from margent_daemon.sources.code.graph.linked_uses import linking_to
from margent_daemon.sources.code.graph.lookup import Lookup
from margent_daemon.sources.code.graph.resolution import Meaning, Resolution, module_of
from margent_daemon.sources.code.graph.symbols import Symbol, last_part
from margent_daemon.sources.code.graph.visibility import Visibility
from margent_daemon.sources.code.queries.lines import redacted_lines
from margent_daemon.sources.code.queries.names import Found
from margent_daemon.sources.code.queries.projects import Scanned

_ENTRY = re.compile(r"[Mm]ain|WinMain|DllMain|TestMain|__\w+__|pytest_\w+")
_SPECIAL_MEMBER = re.compile(
    r"__\w+__|constructor|toString|toJSON|valueOf|equals|hashCode|finalize|(?:read|write)Object"
    r"|readResolve|writeReplace|serialVersionUID|Dispose|GetEnumerator|Deconstruct|~\w+|\[.*"
    r"|operator\b.*|Meta"
)
_DECORATOR = re.compile(r"(?:^|\s)(?:@(?:\w+:)?|#\[)([\w.:]+)|^\s*\[([A-Z][\w.]*)")
_INERT = """staticmethod classmethod property cached_property abstractmethod overload dataclass
    cache lru_cache wraps contextmanager final derive inline allow must_use cfg doc deprecated
    Deprecated Obsolete SuppressWarnings Nullable NonNull NotNull interface param return returns"""
_INERT_NAMES = frozenset(_INERT.split())
_INERT_BASES = re.compile(r"[Oo]bject|ABC|Generic|NamedTuple|\w*(?:Error|Exception|Warning)")
_LOADED_BY_PLACE = re.compile(
    r"(?:^|/)(?:(?:migrations|management/commands|templatetags|pages|routes|bin|examples|benches)/"
    r"|app/(?:.*/)?(?:page|layout|route|loading|error|not-found)\.[jt]sx?$"
    r"|(?:conftest|setup|manage|noxfile|wsgi|asgi|apps|admin|__main__)\.py$"
    r"|(?:main|lib|build)\.rs$|(?:middleware|[\w.-]+\.(?:config|stories|d))\.[cm]?[jt]sx?$|\+\w+\.)"
)
_TEST = re.compile(r"(?i)^(?:test|bench|example|fuzz|set_?up|tear_?down)|tests?(?:case)?$")
_SCRIPT = re.compile(r"#!/|if __name__ == .__main__.")


def of_definition(found: Found) -> list[str]:
    """Says why a definition may be used though no code names it."""
    scanned, file, definition = found
    name, resolution = last_part(definition.name), Resolution()
    is_member = name != definition.name
    lines = _lines(scanned, file)
    reasons = [
        f"It handles the route {route.method} {route.path}."
        for route in scanned.facts(file).routes
        if route.handler in (name, definition.name)
    ][:1]
    if (
        _ENTRY.fullmatch(name)
        or (is_member and _SPECIAL_MEMBER.fullmatch(name))
        or (name == "init" and suffix_of(file) == ".go")
    ):
        reasons.append("The language or its tools use this name without a call.")
    if (scanned.is_test(file) and _TEST.search(name)) or name == "tests":
        reasons.append("A test runner finds it by its name.")
    if marks := _decorators(definition, lines):
        reasons.append(f"It is marked with {', '.join(marks)}, which may register or call it.")
    if definition.caller and not reasons:
        reasons.append(f"{definition.caller} may call it without naming it.")
    reasons += _inherited(found, resolution, lines)
    if header := _public_header(found):
        reasons.append(f"{header} declares it, for code that is not scanned.")
    if _is_api(found, resolution):
        reasons.append(f"{scanned.name} exports it as a package, for code that is not scanned.")
    if not is_member and not name.startswith("_") and _LOADED_BY_PLACE.search(file):
        is_exported = name == DEFAULT or any(
            one.path == (name,) for one in scanned.facts(file).exports.values()
        )
        if is_exported and suffix_of(file) not in (".rs", ".go"):
            reasons.append("A framework may load it, for where its file lies.")
    return reasons


def of_file(scanned: Scanned, file: str) -> list[str]:
    """Says why a file may run though nothing imports it."""
    facts, lines = scanned.facts(file), _lines(scanned, file)
    is_program = any(map(_SCRIPT.match, lines)) or any(
        last_part(one.name) in ("main", "Main") for one in facts.definitions
    )
    reasons = {
        "It is a test, which a runner finds.": scanned.is_test(file),
        "It is a program's entry point.": is_program,
        "It declares routes.": facts.routes,
        "A framework or a tool may load it, for its name or place.": _LOADED_BY_PLACE.search(file),
        "Importing anything in its package runs it.": file.endswith("__init__.py"),
        "The files of its package see it without an import.": {*scanned.siblings(file)} - {file},
        "Other files use it through the linker: see `impact`.": any(linking_to(scanned, file)),
        f"It is what others get by importing {scanned.name}.": any(
            entry.file == file for entry in _entries(scanned, file)
        ),
    }
    return [reason for reason, holds in reasons.items() if holds]


def is_public(found: Found) -> bool:
    """Whether code outside the project could import a definition."""
    scanned, file, definition = found
    steps = definition.name.split(".")
    if not scanned.packages or scanned.is_test(file) or re.search(r"(?:^|/)internal/", file):
        return False
    if suffix_of(file) == ".go":
        return steps[-1][:1].isupper()
    if suffix_of(file) in (".java", ".cs", ".rs"):
        return bool(re.search(r"\b(?:public|protected|pub) ", definition.signature))
    is_hidden = steps[-1].startswith(("_", "#")) or "private " in definition.signature
    return not is_hidden and any(
        one.path[:1] == (steps[0],) for one in scanned.facts(file).exports.values()
    )


def _inherited(found: Found, resolution: Resolution, lines: list[str]) -> Iterator[str]:
    _, file, definition = found
    owner_name, _, name = definition.name.rpartition(".")
    owner = found.symbol._replace(name=owner_name or name)
    holder = resolution.definition(owner) if owner_name else None
    above = "\n".join(lines[: definition.line])
    blocks = re.findall(r"^\s*(?:unsafe )?(?:impl|trait)\b.*", above, re.MULTILINE)
    if overridden := resolution.overridden(found.symbol):
        yield f"It overrides {overridden[0].name}, whose callers may reach it."
    elif re.search(r"\boverride\b", definition.signature):
        yield "It overrides a member, whose callers may reach it."
    elif holder and (holder.kind == "enum" or "Enum" in holder.signature.partition("(")[2]):
        yield "It belongs to an enum, whose members are also reached by value and by iteration."
    elif holder and holder.kind in ("variable", "constant", "function"):
        yield f"It is an entry of {holder.name}, which may be read by key or passed on whole."
    elif holder and holder.kind in ("interface", "trait"):
        yield f"It belongs to {holder.name}, which others may implement without naming it."
    elif owner_name and suffix_of(file) == ".rs" and blocks and " for " in blocks[-1]:
        yield "It implements a trait, whose users may reach it."
    elif owner_name and suffix_of(file) == ".go" and name[:1].isupper():
        yield "It is exported, so an interface or an encoder may reach it."
    elif "private " not in definition.signature and (base := _outside_base(owner, resolution)):
        whose = "Its class" if owner_name else "It"
        yield f"{whose} extends {base}, which is not scanned and may use it."


def _outside_base(owner: Symbol, resolution: Resolution) -> str | None:
    """Names an ancestor of a class that lies outside the scanned code."""
    pending, seen = [owner] if resolution.is_type(owner) else [], {owner}
    while pending:
        definition = resolution.definition(symbol := pending.pop())
        for base in definition.bases if definition else ():
            if symbol.codebase.facts(symbol.file).linkage:
                meant: Meaning = Lookup(symbol.codebase).meaning(symbol.file, base)
            else:
                meant = resolution.meaning(module_of(symbol), base)
            if not meant and not _INERT_BASES.fullmatch(written := _written(symbol, base)):
                return written
            pending += [one for one in meant if one not in seen]
            seen.update(meant)
    return None


def _written(symbol: Symbol, name: Name) -> str:
    if name.path or name.root < 0:
        return "".join(name.path[-1:])
    imported = symbol.codebase.facts(symbol.file).imports[name.root]
    return imported.name if imported.name and imported.name != DEFAULT else imported.module


def _decorators(definition: Definition, lines: list[str]) -> list[str]:
    first = definition.first_line - 1
    while first > 0 and "".join(lines[first - 1 : first]).lstrip().startswith("#["):
        first -= 1
    *above, own = lines[first : definition.line] or [""]
    head = [*above, own.partition(last_part(definition.name))[0]]
    marks = (found[1] or found[2] for line in head for found in _DECORATOR.finditer(line))
    return [mark for mark in dict.fromkeys(marks) if last_part(mark) not in _INERT_NAMES]


def _public_header(found: Found) -> str | None:
    """Names a header in an `include` folder that declares a C or C++ definition."""
    scanned, file, definition = found
    if scanned.facts(file).linkage is None:
        return None
    declared = Visibility(scanned).seen(file, definition.name)
    return next((one.file for one in declared if "/include/" in f"/{one.file}"), None)


def _is_api(found: Found, resolution: Resolution) -> bool:
    """Whether it, or its class, is in `__all__` or comes with importing the package itself."""
    top = found.symbol._replace(name=found.definition.name.partition(".")[0])
    name = top.name or ""
    uses = found.scanned.facts(found.file).uses
    return is_public(found) and (
        any(use.is_string and use.name.path == (name,) for use in uses)
        or any(top in resolution.member(one, name) for one in _entries(found.scanned, found.file))
    )


def _entries(scanned: Scanned, file: str) -> Iterator[Symbol]:
    """Yields the modules that another project gets by importing this one's packages."""
    for package in scanned.packages:
        family, _, name = package.partition(":")
        if family == scanned.family(file):
            for target in scanned.view.resolver(file).locate(None, Import(name, None, 0)):
                yield Symbol(scanned, target.file, None)


def _lines(scanned: Scanned, file: str) -> list[str]:
    try:
        return redacted_lines(scanned.view.on_disk.text(file))
    except Excluded:
        return []
