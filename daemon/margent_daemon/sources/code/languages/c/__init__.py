"""C, and all that C++ shares with it. A file sees what the files that it includes declare."""

from margent_daemon.sources.code.facts import Facts
from margent_daemon.sources.code.language import Language
from margent_daemon.sources.code.languages.c.conventions import is_test, tests_for
from margent_daemon.sources.code.languages.c.includes import DATABASE, Includes, clues


def _parse(text: str, suffix: str) -> Facts:
    from margent_daemon.sources.code.languages.c.reader import read

    return read(text, suffix)


LANGUAGE = Language(
    name="c",
    family="c",
    suffixes=(".c", ".h"),
    manifests=(),
    parse=_parse,
    resolver=Includes,
    is_test=is_test,
    tests_for=tests_for,
    clues=clues,
    build_records=(DATABASE,),
)
