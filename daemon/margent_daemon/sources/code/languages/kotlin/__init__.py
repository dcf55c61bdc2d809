"""Kotlin: it shares Java's packages, so that each sees the other's declarations."""

from dataclasses import replace

from margent_daemon.sources.code.facts import Facts
from margent_daemon.sources.code.languages import java


def _parse(text: str, _suffix: str) -> Facts:
    from margent_daemon.sources.code.languages.kotlin.reader import KotlinReader
    from margent_daemon.sources.code.languages.kotlin.repairs import repaired

    return KotlinReader().read(repaired(text))


LANGUAGE = replace(java.LANGUAGE, name="kotlin", suffixes=(".kt", ".kts"), parse=_parse)
