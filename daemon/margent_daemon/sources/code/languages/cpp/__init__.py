"""C++, which `languages/c` reads."""

from dataclasses import replace

from margent_daemon.sources.code.languages import c
from margent_daemon.sources.code.languages.c.conventions import CPP_HEADERS, CPP_SOURCES

LANGUAGE = replace(c.LANGUAGE, name="cpp", suffixes=(*CPP_SOURCES, *CPP_HEADERS))
