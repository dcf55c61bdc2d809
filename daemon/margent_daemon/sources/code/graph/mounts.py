"""A route's whole paths, where other files mount its router under a prefix."""

from msgspec.structs import replace

from margent_daemon.sources.code.facts import MOUNTS, Import, Mount, Route
from margent_daemon.sources.code.graph.resolution import Meaning, Resolution
from margent_daemon.sources.code.graph.symbols import Codebase, Symbol

_MOST_PREFIXES = 20


class Mounts:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._resolution = Resolution()
        self._prefixes: dict[Symbol, list[tuple[str, Mount]]] = {}
        self._mounts: dict[Symbol, list[tuple[str, Mount]]] = {}  # with their files, by router
        self._followed: set[tuple[str, Route]] = set()
        for file in codebase.mentioning(MOUNTS):
            for mount in codebase.facts(file).mounts:
                for router in self._routers(file, mount):
                    self._mounts.setdefault(router, []).append((file, mount))
                    if router.codebase is codebase:
                        self._followed.add((file, mount.at))

    def served(self, file: str, route: Route) -> list[Route]:
        """Lists a route's whole paths. One that only includes known routes has none."""
        return [] if (file, route) in self._followed else self._whole(file, route)

    def _whole(self, file: str, route: Route) -> list[Route]:
        if route.router is None:
            return [route]
        router, own = route.router
        paths = []
        for prefix, mount in self._above(Symbol(self._codebase, file, router)):
            path = prefix + (route.path.removeprefix(own) if mount.replaces_prefix else route.path)
            paths.append(path.rstrip("/") if mount.drops_last_slash else path)
        return [replace(route, path=path or "/") for path in dict.fromkeys(paths or [route.path])]

    def _above(self, router: Symbol) -> list[tuple[str, Mount]]:
        if router not in self._prefixes:
            self._prefixes[router] = []  # in case it is mounted within itself
            self._prefixes[router] = [
                (route.path.rstrip("/"), mount)
                for file, mount in self._mounts.get(router, ())
                for route in self._whole(file, mount.at)
            ][:_MOST_PREFIXES]
        return self._prefixes[router]

    def _routers(self, file: str, mount: Mount) -> Meaning:
        resolution = self._resolution
        if mount.module is None:
            meaning = resolution.meaning(Symbol(self._codebase, file, None), mount.mounted)
            return [value for meant in meaning for value in resolution.as_value(meant)]
        modules = self._codebase.locate(file, Import(mount.module, None, mount.at.line))
        return [found for one in modules for found in resolution.member(one, *mount.mounted.path)]
