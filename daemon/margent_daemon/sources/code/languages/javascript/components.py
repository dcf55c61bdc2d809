"""A file that is a component as a whole, and exports that by default."""

from margent_daemon.sources.code.facts import DEFAULT, HERE, Definition, Name
from margent_daemon.sources.code.languages.javascript.collector import Collector
from margent_daemon.sources.code.languages.javascript.scopes import Reference

COMPONENT = Name(HERE, (DEFAULT,))


def component_reading(text: str) -> Collector:
    reading = Collector()
    last_line = text.rstrip().count("\n") + 1
    reading.definitions[DEFAULT] = Definition(DEFAULT, "component", 1, 1, last_line, "component")
    reading.exports[DEFAULT] = Reference(reading.module, COMPONENT)
    return reading
