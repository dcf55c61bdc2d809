"""Svelte: a component is read as the TypeScript that its scripts and markup amount to."""

from dataclasses import replace

from margent_daemon.sources.code.facts import Facts
from margent_daemon.sources.code.languages import javascript


def _parse(text: str, _suffix: str) -> Facts:
    from margent_daemon.sources.code.languages.svelte.reader import read

    return read(text)


LANGUAGE = replace(javascript.LANGUAGE, name="svelte", suffixes=(".svelte",), parse=_parse)
