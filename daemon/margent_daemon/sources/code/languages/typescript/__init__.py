"""TypeScript: JavaScript's rules, with another grammar."""

from dataclasses import replace

from margent_daemon.sources.code.facts import Facts
from margent_daemon.sources.code.languages import javascript


def _parse(text: str, suffix: str) -> Facts:
    from margent_daemon.sources.code.languages.javascript.reader import typescript

    return typescript(text, has_jsx=suffix == ".tsx")


LANGUAGE = replace(
    javascript.LANGUAGE, name="typescript", suffixes=(".ts", ".tsx", ".mts", ".cts"), parse=_parse
)
