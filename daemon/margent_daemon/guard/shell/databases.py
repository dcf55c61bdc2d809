"""Statements given to a database's client, as an argument or on its input."""

import re

from margent_daemon.guard.shell import paths
from margent_daemon.guard.shell.collector import Report
from margent_daemon.guard.shell.invocation import Invocation
from margent_daemon.text import lazy_regex

_SQL_CLIENTS = """psql pgcli mysql mariadb mycli sqlite3 sqlite litecli duckdb sqlcmd sqlplus cqlsh
    clickhouse clickhouse-client cockroach snowsql usql trino bq wrangler turso influx prisma"""
_TEXT_OR_COMMENT = lazy_regex.regex(r"'[^']*'|--[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_OPTION = lazy_regex.regex(r"^(?:--[\w-]+=|-[ceqQ](?=[A-Za-z]{4}))")
_ALWAYS = lazy_regex.regex(
    r"drop (?:table|database|schema|keyspace|owned|user|role|tablespace|measurement)\b"
    r"|drop (?:view|type|extension) .* cascade$"
    r"|truncate \S|alter table .*\bdrop (?!constraint|default|not null|index|foreign|primary|key)"
)
_EVERY_ROW = lazy_regex.regex(
    r"(?:with \w+ as \( ?)?(?:delete (?:\w+ )?from |update \S+(?: \S+){0,2} set )"
)
_NARROWED = lazy_regex.regex(r"\bwhere\b(?! (?:1 ?= ?1|true|1)$)")
_SUBQUERY = lazy_regex.regex(r"\( ?select [^()]*\)")
_EVERY_RECORD = lazy_regex.regex(
    r"\.objects\.all\(\)\.delete\(|\b[A-Z]\w{0,80}\.(?:delete|destroy)_all\b"
)
_MONGO = lazy_regex.regex(
    r"\.(?:drop(?:Database|AllUsers)?\(|(?:deleteMany|remove)\(\s*(?:\{\s*\}\s*)?\))"
)


def _sql(run: Invocation, report: Report) -> None:
    given = run.arguments("-f --file -i")
    if run.program in ("sqlite3", "sqlite", "duckdb"):
        database = "".join(given.operands[:1])
        if database in ("", ":memory:") or paths.is_temporary(run.path(database), report.place):
            return
    scripts = [report.contents.get(path, "") for path in run.paths(given.values("-f --file -i"))]
    texts = [*(_OPTION.sub("", word) for word in run.words[1:]), run.stdin, *scripts]
    if not given.has("--dry_run") and any(map(destroys, texts)):
        report.flag("sql-destroy", run)


def destroys(sql: str) -> bool:
    bare = re.sub(r"(?m)^\s*(?:[\\.].*|GO)$", ";", _TEXT_OR_COMMENT.sub(" ", sql)).lower()
    is_in_transaction = is_pending = False
    for statement in (" ".join(part.split()) for part in bare.split(";")):
        if statement.startswith(("begin", "start transaction")):
            is_in_transaction = True
        elif statement == "rollback":
            is_in_transaction = is_pending = False
        elif statement in ("commit", "end") and is_pending:
            return True
        elif _ALWAYS.match(statement):
            return True  # not every database can roll these back
        elif _EVERY_ROW.match(statement) and not _NARROWED.search(_SUBQUERY.sub("", statement)):
            if not is_in_transaction:
                return True
            is_pending = True
    return is_pending


def _mongo(run: Invocation, report: Report) -> None:
    if any(map(_MONGO.search, (*run.words, run.stdin))):
        report.flag("database-reset", run)


def _console(run: Invocation, report: Report) -> None:
    if any(map(_EVERY_RECORD.search, (*run.words, run.stdin))):
        report.flag("database-reset", run)


def _redis(run: Invocation, report: Report) -> None:
    given = run.arguments("-h -p -a -n -u --user --pass --cluster", in_front=True)
    verbs = [
        *given.operands[:1],
        *(line.strip().partition(" ")[0] for line in run.stdin.splitlines()),
    ]
    is_bulk = "".join(given.operands[:1]).lower() in ("del", "unlink") and "…*" in run.words[-1]
    if is_bulk or {"flushall", "flushdb"} & {verb.lower() for verb in verbs}:
        report.flag("database-reset", run)


_ROWS = {
    _SQL_CLIENTS: _sql,
    "mongo mongosh": _mongo,
    "manage.py django-admin rails": _console,
    "redis-cli valkey-cli": _redis,
}
PROGRAMS = {name: judge for names, judge in _ROWS.items() for name in names.split()}
