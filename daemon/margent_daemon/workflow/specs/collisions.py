"""Specs that claim the same thing."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from margent_daemon.workflow.specs.relations import Relations
from margent_daemon.workflow.specs.spec import ANY_METHOD, Spec
from margent_protocol.operations.specs import Finding, Kind

_Claims = Iterable[tuple[str, Spec]]


def direct(relations: Relations, files: Mapping[Spec, set[str]]) -> Iterator[Finding]:
    specs = relations.open
    claims: dict[Kind, _Claims] = {
        "file": ((file, spec) for spec in specs for file in sorted(files[spec])),
        "symbol": _symbols(specs),
        "route": _routes(specs),
        "table": ((table, spec) for spec in specs for table in spec.tables),
    }
    for kind, own in claims.items():
        for subject, sharing in grouped(own).items():
            if _has_rivals(sharing, relations.are_one_work):
                yield Finding(kind, subject, sorted(spec.file for spec in sharing))


def grouped(claims: _Claims) -> dict[str, set[Spec]]:
    claimants = defaultdict(set)
    for subject, spec in claims:
        claimants[subject].add(spec)
    return dict(claimants)


def _has_rivals(specs: set[Spec], are_one_work: Callable[[Spec, Spec], bool]) -> bool:
    return not all(itertools.starmap(are_one_work, itertools.combinations(specs, 2)))


def _symbols(specs: list[Spec]) -> _Claims:
    """Finds collisions of symbols. A class covers its members, and a bare name any file."""
    claimants = grouped((str(symbol), spec) for spec in specs for symbol in spec.symbols)
    for symbol in dict.fromkeys(symbol for spec in specs for symbol in spec.symbols):
        for name in itertools.accumulate(symbol.name.split("."), "{}.{}".format):
            for covering in (name, f"{symbol.file}::{name}"):
                yield from ((str(symbol), spec) for spec in claimants.get(covering, ()))


def _routes(specs: list[Spec]) -> _Claims:
    """Finds collisions of routes. One without a method covers every method."""
    routes = [(route, spec) for spec in specs for route in spec.routes]
    claimants = grouped((f"{route.method} {route.shape}", spec) for route, spec in routes)
    first = {(route.method, route.shape): route.typed for route, _ in reversed(routes)}
    for (method, shape), typed in sorted(first.items()):
        for covering in (method, ANY_METHOD):
            yield from ((typed, spec) for spec in claimants.get(f"{covering} {shape}", ()))
