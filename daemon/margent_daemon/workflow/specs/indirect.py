"""Specs that meet in the code graph: one changes what the other's code rests on."""

import contextlib
from collections.abc import Iterator, Mapping

from margent_daemon.sources.code.graph.usages import usages_of
from margent_daemon.sources.code.queries.names import Found, definitions_named
from margent_daemon.sources.code.queries.projects import Projects, Scanned
from margent_daemon.workflow.specs.collisions import grouped
from margent_daemon.workflow.specs.relations import Relations
from margent_daemon.workflow.specs.spec import Spec
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.operations.specs import Finding


def collisions(
    projects: Projects, scanned: Scanned, relations: Relations, files: Mapping[Spec, set[str]]
) -> Iterator[Finding]:
    """Finds specs of which one changes what another uses, unless it waits for the other."""
    for subject, one, other in dict.fromkeys(_contacts(projects, scanned, files)):
        if not (
            one is other or relations.are_one_work(one, other) or relations.are_ordered(one, other)
        ):
            yield Finding("indirect", subject, sorted([one.file, other.file]))


def _contacts(
    projects: Projects, scanned: Scanned, files: Mapping[Spec, set[str]]
) -> Iterator[tuple[str, Spec, Spec]]:
    owners = grouped((file, spec) for spec, own in files.items() for file in own)

    def others(file: str, spec: Spec) -> list[Spec]:
        """Returns a file's other claimants, less those that collide directly already."""
        return [] if file in files[spec] else sorted(owners.get(file, ()), key=lambda s: s.file)

    for importer, imported in scanned.view.edges():
        for spec in owners.get(importer, ()):
            for other in others(imported, spec):
                if importer not in files[other]:
                    yield f"{importer} imports {imported}", spec, other
    defined = [(spec, found) for spec in files for found in _defined(projects, scanned, spec)]
    for spec, found in defined:
        name = found.definition.name
        for other in others(found.file, spec):
            yield f"{name} is defined in {found.file}", spec, other
        for use in usages_of(found.symbol):
            if not (use.certain and use.codebase is scanned):
                continue
            users = [
                (around.definition.name, other)
                for other, around in defined
                if around.file == use.file
                and around.definition.line <= use.line <= around.definition.last_line
            ]
            if use.file != found.file:
                users += [(use.file, other) for other in others(use.file, spec)]
            yield from ((f"{user} uses {name}", spec, other) for user, other in users)


def _defined(projects: Projects, scanned: Scanned, spec: Spec) -> Iterator[Found]:
    """The claimed symbols that exist already, and mean one definition."""
    root = scanned.view.checkout.root
    for name, file in spec.symbols:
        with contextlib.suppress(InputError, NotFoundError):
            found = definitions_named(projects, name, f"{root}/{file}" if file else None, root)
            if len(found) == 1 and found[0].scanned is scanned:
                yield found[0]
