"""Go, by `go list` and go/types, on which gopls is built. Needs Go 1.24 or later."""

import json
import os
import subprocess
from pathlib import Path

from truth import Place, Symbol, Truth


def truth(checkout: Path) -> Truth:
    def go(*words: object, stdin: bytes = b"") -> bytes:
        options = {"cwd": checkout, "env": os.environ | {"CGO_ENABLED": "0"}, "input": stdin}
        return subprocess.run(["go", *words], stdout=subprocess.PIPE, check=True, **options).stdout

    def relative(path: str) -> str:
        return Path(path).relative_to(checkout).as_posix()

    packages = go("list", "-deps", "-test", "-json", "./...")
    described = go("run", Path(__file__).resolve().with_name("go_types.go"), stdin=packages)
    files = {relative(file["Path"]): file for file in map(json.loads, described.splitlines())}
    symbols: dict[tuple[str, int], Symbol] = {}
    for path, file in files.items():
        for one in file["Definitions"] or ():
            symbol = Symbol(one["Name"], Place(path, one["Line"]), "." in one["Name"])
            symbols.setdefault((file["Path"], one["Defined"]["Offset"]), symbol)
    for path, file in files.items():
        for use in file["Uses"] or ():
            if symbol := symbols.get((use["Defined"]["Filename"], use["Defined"]["Offset"])):
                symbol.uses.add(Place(path, use["Line"]))
    imports = {(a, relative(b)) for a, file in files.items() for b in file["Imports"] or ()}
    return Truth(set(files), imports, list(symbols.values()))
