"""What a project's manifest says of its name and of where its packages lie."""

import ast
import configparser
import posixpath
from typing import Any, NamedTuple

from margent_daemon.sources.code.languages.python.literals import argument, called, items, string
from margent_daemon.sources.code.languages.python.repairs import parsed
from margent_protocol import toml

# Keys of pyproject.toml's `tool` table. `*` is each item of a list.
_ROOT_KEYS = [
    ("setuptools", "package-dir", ""),
    ("setuptools", "packages", "find", "where", "*"),
    ("poetry", "packages", "*", "from"),
    ("pdm", "build", "package-dir"),
    ("maturin", "python-source"),
    ("uv", "build-backend", "module-root"),
    ("pytest", "ini_options", "pythonpath", "*"),
]
_PACKAGE_KEYS = [
    ("hatch", "build", "targets", "wheel", "packages", "*"),
    ("hatch", "build", "packages", "*"),
]


class Manifest(NamedTuple):
    names: list[str]
    roots: list[str]  # relative to its folder


def manifest_of(file: str, text: str) -> Manifest:
    """Parses a manifest. One that is half written says nothing."""
    reader = {"toml": _pyproject, "cfg": _setup_cfg, "py": _setup_py}[file.rpartition(".")[2]]
    try:
        return reader(text)
    except (ValueError, configparser.Error):
        return Manifest([], [])


def _pyproject(text: str) -> Manifest:
    data = toml.loads(text)
    tool = data.get("tool")
    roots = [root for keys in _ROOT_KEYS for root in _at(tool, *keys)]
    roots += [posixpath.dirname(path) for keys in _PACKAGE_KEYS for path in _at(tool, *keys)]
    return Manifest(_at(data, "project", "name") + _at(tool, "poetry", "name"), roots)


def _at(value: Any, *keys: str) -> list[str]:
    if not keys:
        return [value] if isinstance(value, str) else []
    if keys[0] == "*":
        each = value if isinstance(value, list) else [value]
        return [found for item in each for found in _at(item, *keys[1:])]
    return _at(value.get(keys[0]), *keys[1:]) if isinstance(value, dict) else []


def _setup_cfg(text: str) -> Manifest:
    config = configparser.ConfigParser(interpolation=None, strict=False)
    config.read_string(text)
    folders = config.get("options", "package_dir", fallback="").splitlines()
    roots = [line.strip(" =") for line in folders if line.lstrip().startswith("=")]
    roots += config.get("options.packages.find", "where", fallback="").split()
    modules = config.get("options", "py_modules", fallback="").replace(",", " ").split()
    return Manifest(config.get("metadata", "name", fallback="").split() + modules, roots)


def _setup_py(text: str) -> Manifest:
    """Reads a `setup.py` without running it."""
    names, roots = [], []
    for node in ast.walk(parsed(text) or ast.Module([], [])):
        if isinstance(node, ast.Call) and called(node) == "setup":
            names += [argument(node, None, "name"), *items(argument(node, None, "py_modules"))]
            if isinstance(folders := argument(node, None, "package_dir"), ast.Dict):
                pairs = zip(folders.keys, folders.values, strict=True)
                roots += [folder for package, folder in pairs if string(package) == ""]
    return Manifest([*filter(None, map(string, names))], [*filter(None, map(string, roots))])
