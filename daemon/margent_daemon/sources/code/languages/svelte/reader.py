"""Reads a Svelte component, whose scripts and markup share one scope."""

from margent_daemon.sources.code.facts import Facts
from margent_daemon.sources.code.languages.javascript.components import component_reading
from margent_daemon.sources.code.languages.javascript.reader import facts_of, typescript_tree, walk
from margent_daemon.sources.code.languages.svelte.markup import as_script

_RUNES = ("state", "derived", "effect", "props", "bindable", "inspect", "host")


def read(text: str) -> Facts:
    reading = component_reading(text)
    walk(reading, typescript_tree(as_script(text)), reading.module)
    bindings = reading.module.bindings
    for (space, name), binding in list(bindings.items()):
        if name not in _RUNES or f"${name}(" not in text:
            bindings.setdefault((space, f"${name}"), binding)  # the store `count` is `$count`
    return facts_of(reading)
