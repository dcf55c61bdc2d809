"""SQL files and migrations: the tables that they create, alter and drop."""

import re

from margent_daemon.sources.code.facts import Facts
from margent_daemon.sources.code.language import Language
from margent_daemon.sources.code.languages.sql.tables import tables_in
from margent_daemon.sources.code.lexical.layout import PlainResolver

_UNDOING = re.compile(r"(?<![a-z])down\.sql$", re.IGNORECASE)

LANGUAGE = Language(
    name="sql",
    family="sql",
    suffixes=(".sql", ".ddl"),
    manifests=(),
    parse=lambda text, _suffix: Facts(tables=list(tables_in(text))),
    resolver=PlainResolver,
    is_test=lambda _file: False,
    tests_for=lambda _file, _tree: (),
    # Undoing a migration is no part of the schema's history.
    placed=lambda file, facts: ([], [] if _UNDOING.search(file) else facts.tables),
)
