"""Svelte: a component is read as the TypeScript that its scripts and markup amount to."""

from dataclasses import replace

from margent_daemon.sources.code.facts import DEFAULT, HERE, Definition, Facts, Name
from margent_daemon.sources.code.languages import javascript


def _parse(text: str, _suffix: str) -> Facts:
    from margent_daemon.sources.code.languages.javascript.reader import typescript
    from margent_daemon.sources.code.languages.svelte.markup import as_script

    facts = typescript(as_script(text))
    last_line = text.rstrip().count("\n") + 1
    facts.definitions.insert(0, Definition(DEFAULT, "component", 1, 1, last_line, "component"))
    facts.exports[DEFAULT] = Name(HERE, (DEFAULT,))
    return facts


LANGUAGE = replace(javascript.LANGUAGE, name="svelte", suffixes=(".svelte",), parse=_parse)
