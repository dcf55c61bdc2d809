"""Which tsconfig.json or jsconfig.json governs a file, and what it says once extended."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from margent_daemon.sources.code.language import Tree
from margent_daemon.sources.code.languages.javascript import manifests
from margent_daemon.sources.code.languages.javascript.manifests import (
    Json,
    joined,
    mapping,
    strings,
)

_OWN_FOLDER = "${configDir}"


@dataclass(frozen=True)
class Config:
    folder: str
    # Each with the folder of the file that set it, to which it is relative.
    options: dict[str, tuple[object, str]]

    def places(self, option: str) -> list[str]:
        value, origin = self.options.get(option, (None, ""))
        return [self._place(origin, path) for path in strings(value)]

    def _place(self, origin: str, path: str) -> str:
        if path.startswith(_OWN_FOLDER):
            return joined(self.folder, path.replace(_OWN_FOLDER, "."))
        return joined(origin, path)

    def candidates(self, specifier: str) -> list[str]:
        paths, origin = self.options.get("paths", (None, ""))
        bases = self.places("baseUrl")
        mapped = manifests.targets(mapping(paths), specifier)
        found = [self._place(bases[0] if bases else origin, path) for path in mapped]
        return found + [joined(base, specifier) for base in bases]

    def includes(self, file: str) -> bool:
        is_listed = "include" in self.options or "files" in self.options
        patterns = self.places("include") + self.places("files") if is_listed else [self.folder]
        roots = {pattern.partition("*")[0].rstrip("/") for pattern in patterns}
        return file in roots or not roots.isdisjoint(manifests.folders_above(file))


class Configs:
    def __init__(self, tree: Tree, package_folder: Callable[[str], str | None]) -> None:
        self._read: Callable[[str], Json] = cache(lambda file: manifests.read(tree, file))
        self._package_folder = package_folder
        self._options: dict[str, dict[str, tuple[object, str]]] = {}
        self.in_folder = cache(self._in_folder)

    def governing(self, file: str) -> Config | None:
        """Finds the nearest configuration that includes a file, or else the nearest."""
        above = [
            each for folder in manifests.folders_above(file) for each in self.in_folder(folder)
        ]
        return next((each for each in above if each.includes(file)), above[0] if above else None)

    def _in_folder(self, folder: str) -> list[Config]:
        """Returns a folder's own configurations, and those to which they refer."""
        files = [joined(folder, name) for name in ("tsconfig.json", "jsconfig.json")]
        files = [file for file in files if self._read(file)][:1]
        for file in files:
            references = self._read(file).get("references")
            for reference in references if isinstance(references, list) else ():
                for path in strings(mapping(reference).get("path")):
                    referred = self._file(joined(posixpath.dirname(file), path))
                    if referred and referred not in files:
                        files.append(referred)
        return [Config(posixpath.dirname(file), self._extended(file)) for file in files]

    def _file(self, path: str) -> str | None:
        return next(filter(self._read, (path, f"{path}.json", joined(path, "tsconfig.json"))), None)

    def _extended(self, file: str) -> dict[str, tuple[object, str]]:
        if file in self._options:
            return self._options[file]
        options = self._options[file] = {}
        written, folder = self._read(file), posixpath.dirname(file)
        for base in strings(written.get("extends")):
            package, rest = manifests.split_package(base)
            start = folder if base.startswith(".") else self._package_folder(package)
            path = base if base.startswith(".") else rest
            if start is not None and (found := self._file(joined(start, path))):
                options |= self._extended(found)
        own = mapping(written.get("compilerOptions"))
        own = own | {key: written[key] for key in ("include", "files") if key in written}
        options |= {key: (value, folder) for key, value in own.items()}
        return options
