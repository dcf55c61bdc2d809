"""The files that claims cover, whether on disk or still to be written."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from margent_daemon.text import globs
from margent_daemon.workflow.specs.spec import Spec, is_glob
from margent_protocol.operations.specs import Finding


class Territory:
    def __init__(
        self, specs: Sequence[Spec], root: Path, listing: Callable[[], Iterable[str]]
    ) -> None:
        self._specs, self._root = specs, root
        self._on_disk = functools.cache(lambda: list(listing()))
        self._covered = functools.cache(self._covered_by)
        # A glob is among these as text, so that `src/**` is seen to cover `src/new/*.py`.
        self._claimed = {path for spec in specs for path in spec.files + spec.creates}
        self._planned = {path for spec in specs for path in spec.creates}

    def of(self, spec: Spec) -> set[str]:
        files: set[str] = set()
        for path in spec.creates + spec.files:
            if path.startswith("!"):
                files -= self._covered(path[1:])
            else:
                files |= self._covered(path)
        return files

    def gone(self) -> Iterator[Finding]:
        for spec in self._specs:
            placed = [symbol.file for symbol in spec.symbols if symbol.file]
            for path in dict.fromkeys(spec.files + spec.references + placed):
                if not (path.startswith("!") or self._is_there(path)):
                    yield Finding("missing_file", path, [spec.file])

    def _is_there(self, path: str) -> bool:
        if os.path.exists(self._root / path) or self._covered(path) & self._planned:
            return True
        if is_glob(path) and any(os.path.exists(self._root / f) for f in self._covered(path)):
            return True
        return any(path in self._covered(planned) for planned in self._planned)

    def _covered_by(self, path: str) -> set[str]:
        if path == ".":
            return {*self._claimed, *self._on_disk()}
        if is_glob(path):
            known = (*self._claimed, *self._on_disk())
            return {path, *(file for file in known if globs.pattern_matches(path, file))}
        on_disk = self._on_disk() if os.path.isdir(self._root / path) else ()
        return {path, *(f for f in (*self._claimed, *on_disk) if f.startswith(f"{path}/"))}
