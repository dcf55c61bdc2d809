"""The languages: every folder in `languages/` that offers one."""

import fnmatch
import functools
import importlib
import os
import pkgutil
import re

from margent_daemon.sources.code import languages
from margent_daemon.sources.code.language import Language


@functools.cache
def all_languages() -> tuple[Language, ...]:
    folders = (found.name for found in pkgutil.iter_modules(languages.__path__) if found.ispkg)
    modules = (importlib.import_module(f"{languages.__name__}.{name}") for name in folders)
    return tuple(module.LANGUAGE for module in modules if hasattr(module, "LANGUAGE"))


@functools.lru_cache(maxsize=256)  # it is asked for each of a file's imports
def suffix_of(file: str) -> str:
    return os.path.splitext(file)[1].lower()


def language_of(file: str) -> Language | None:
    return _by_suffix().get(suffix_of(file))


def is_manifest(file: str) -> bool:
    return bool(_manifests().match(file.rpartition("/")[2]))


def is_build_record(file: str) -> bool:
    return file.rpartition("/")[2] in _build_records()


def is_scanned(file: str) -> bool:
    return bool(language_of(file)) or is_manifest(file)


@functools.cache
def _by_suffix() -> dict[str, Language]:
    return {suffix: language for language in all_languages() for suffix in language.suffixes}


@functools.cache
def _build_records() -> set[str]:
    return {name for language in all_languages() for name in language.build_records}


@functools.cache
def _manifests() -> re.Pattern[str]:
    patterns = (pattern for language in all_languages() for pattern in language.manifests)
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "$^")
