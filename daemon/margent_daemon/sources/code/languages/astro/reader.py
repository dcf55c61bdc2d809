"""Reads an Astro component: its front matter, its markup, and its scripts for the browser."""

import re

from margent_daemon.sources.code.facts import HERE, Facts, Name
from margent_daemon.sources.code.languages.astro.markup import Markup
from margent_daemon.sources.code.languages.javascript.components import component_reading
from margent_daemon.sources.code.languages.javascript.reader import facts_of, typescript_tree, walk
from margent_daemon.sources.code.languages.javascript.scopes import Scope

_CONVENTIONS = {"Props", "getStaticPaths", "prerender", "partial"}
_FRONT_MATTER = re.compile(r"(?:\s|<!--.*?-->)*+---(.*?)^[ \t]*---", re.DOTALL | re.MULTILINE)


def read(text: str) -> Facts:
    reading = component_reading(text)
    if front := _FRONT_MATTER.match(text):
        code = "\n" * text.count("\n", 0, front.start(1)) + front[1]
        walk(reading, typescript_tree(code), reading.module)
    for name in reading.definitions.keys() & _CONVENTIONS:
        reading.amend(Name(HERE, (name,)), caller="Astro")
    markup = Markup(text, front.end() if front else 0)
    walk(reading, typescript_tree(markup.server.text()), reading.module)
    walk(reading, typescript_tree(markup.browser.text()), Scope(prefix=(), holds_vars=True))
    return facts_of(reading)
