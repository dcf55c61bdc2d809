"""package.json and tsconfig.json, as far as they bear on imports."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import Any

import pyjson5

from margent_daemon.sources.code.language import Tree
from margent_daemon.text import plain_yaml

Json = dict[str, Any]


def read(tree: Tree, file: str) -> Json:
    """Parses a manifest. One that is half written configures nothing."""
    text = tree.manifest(file)
    if not text:
        return {}
    try:
        if file.endswith(".yaml"):
            return mapping(plain_yaml.loads(text))
        return mapping(pyjson5.decode(text))
    except (pyjson5.Json5Exception, ValueError, OverflowError):  # the last, of "\UFFFFFFFF"
        return {}


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]


def joined(folder: str, path: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, path))
    return "" if path == "." else path


def folders_above(file: str) -> Iterator[str]:
    while file:
        file = file.rpartition("/")[0]
        yield file


def targets(patterns: Mapping[str, object], specifier: str) -> list[str]:
    """Where `paths`, `exports` or `imports` send it, in order, under any condition."""
    if specifier in patterns:
        return leaves(patterns[specifier])
    for pattern in sorted(patterns, key=lambda key: (key.find("*"), len(key)), reverse=True):
        before, star, after = pattern.partition("*")
        rest = specifier[len(before) :]
        if star and specifier.startswith(before) and rest.endswith(after):
            matched = rest.removesuffix(after)
            return [leaf.replace("*", matched) for leaf in leaves(patterns[pattern])]
    return []


def leaves(value: object) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [leaf for each in value for leaf in leaves(each)]
    return strings(value)


def split_package(specifier: str) -> tuple[str, str]:
    """Splits `@a/b/c` into the package `@a/b` and its subpath `./c`."""
    steps = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(steps[:length]), "/".join([".", *steps[length:]])


def has_framework(tree: Tree, folder: str, name: str) -> bool:
    """Whether a folder's `package.json` names a framework, or its configuration lies there."""
    return f'"{name}"' in (tree.manifest(joined(folder, "package.json")) or "") or any(
        tree.has(joined(folder, f"{name}.config.{suffix}")) for suffix in ("js", "mjs", "ts")
    )
