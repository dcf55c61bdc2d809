"""Import edges: each file's imports, as its language's resolver locates them in the checkout."""

import json
from collections.abc import Iterable, Iterator, Sequence

from margent_daemon.indexing.throttle import paced
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code.discovery import language_of
from margent_daemon.sources.code.facts import Import
from margent_daemon.sources.code.language import Language
from margent_daemon.sources.code.parser import decode_imports
from margent_daemon.sources.code.rows import Scanned
from margent_daemon.sources.code.tree import CheckoutTree, tree_of
from margent_daemon.store.database import AMONG, Db

_FILES_AT_ONCE = 100
_MOST_FOLLOWED = 20  # files that came or went; with more, all imports are resolved again

Edge = tuple[str, bool, str]  # importer, is_package, target


def link(call: Call, instance: str, scanned: Scanned, only: Sequence[str] | None) -> None:
    """Resolves the imports of all files, or only of these, and writes the edges that differ."""
    db = call.read(instance)
    assert db
    tree = tree_of(call, db, scanned)
    files = tree.sources if only is None else only
    for start in paced(call, range(0, len(files), _FILES_AT_ONCE)):
        call.progress("Resolving imports", start, len(files))
        db = call.read(instance)
        assert db
        gone, new = _differences(db, scanned, tree, files[start : start + _FILES_AT_ONCE])
        if gone or new:
            db = call.write(instance, durable=False)
            db.executemany(
                "DELETE FROM code_edges WHERE (checkout, importer, is_package, target)"
                " = (?, ?, ?, ?)",
                [(scanned.n, *edge) for edge in gone],
            )
            rows = [(scanned.n, *edge) for edge in sorted(new)]
            db.executemany("INSERT INTO code_edges VALUES (?, ?, ?, ?)", rows)
    if only is None:
        rows_ = [(scanned.n, package) for package in set(_provided(tree))]
        db = call.write(instance, durable=False)
        db.execute("DELETE FROM code_packages WHERE checkout = ?", (scanned.n,))
        db.executemany("INSERT INTO code_packages VALUES (?, ?)", rows_)


def affected(call: Call, db: Db, scanned: Scanned, came_or_went: Sequence[str]) -> list[str] | None:
    """The files whose imports may now lead elsewhere. None for all."""
    if len(came_or_went) > _MOST_FOLLOWED:
        return None
    tree = tree_of(call, db, scanned)
    packages = db.execute("SELECT package FROM code_packages WHERE checkout = ?", (scanned.n,))
    if {package for (package,) in packages} != set(_provided(tree)):
        return None
    files = list(filter(tree.has, came_or_went))
    for family, language in _present(tree).items():
        each = [language.clues(file, tree) for file in came_or_went]
        suspects = tree.sources if None in each else _importing(db, scanned, each)
        files += [file for file in suspects if (own := language_of(file)) and own.family == family]
    return files


def _importing(db: Db, scanned: Scanned, clues: Iterable[Sequence[str] | None]) -> list[str]:
    """At least the files with an import that holds one of these texts."""
    rows = db.execute(
        "SELECT code_files.path FROM code_files JOIN code_parses ON n = parse WHERE checkout = ?"
        " AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr(imports, CAST(value AS BLOB)))",
        (scanned.n, json.dumps([text for texts in clues for text in texts or ()])),
    )
    return [file for (file,) in rows]


def _differences(
    db: Db, scanned: Scanned, tree: CheckoutTree, files: Sequence[str]
) -> tuple[set[Edge], set[Edge]]:
    values = (scanned.n, json.dumps(files))
    rows = db.execute(
        "SELECT path, imports FROM code_files JOIN code_parses ON n = parse"
        f" WHERE checkout = ? AND path {AMONG}",
        values,
    ).fetchall()
    now = {edge for file, blob in rows for edge in _edges(tree, file, decode_imports(blob))}  # type: ignore[arg-type]
    before: set[Edge] = set(
        db.execute(
            "SELECT importer, is_package, target FROM code_edges"
            f" WHERE checkout = ? AND importer {AMONG}",
            values,
        )
    )
    return before - now, now - before


def _edges(tree: CheckoutTree, file: str, imports: Iterable[Import]) -> Iterator[Edge]:
    language = language_of(file)
    assert language
    resolver = tree.resolver(language)
    for imported in imports:
        if targets := resolver.locate(file, imported):
            yield from ((file, False, target.file) for target in targets if target.file != file)
        else:
            for package in resolver.package_of(imported):
                yield file, True, f"{language.family}:{package}"


def _present(tree: CheckoutTree) -> dict[str, Language]:
    """A language of each family that the checkout has."""
    return {one.family: one for file in tree.sources if (one := language_of(file))}


def _provided(tree: CheckoutTree) -> Iterator[str]:
    for family, language in _present(tree).items():
        yield from (f"{family}:{name}" for name in tree.resolver(language).packages())
