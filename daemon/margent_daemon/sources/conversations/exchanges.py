"""One request of a stored conversation with the work that answered it, and finding such a one."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from margent_daemon.sources.conversations import latest, outline, prose
from margent_daemon.store.database import Db
from margent_daemon.text.words import indexed_phrase, stems_of

_END = outline.WHOLE[1]
_PROMPTS_READ = 20
_MATCHES_READ = 2_000  # the latest, of any kind and project
_MENTIONS_READ = 40
_ERRORS_READ = 5_000
_OPENING_CHARS = 600  # a long text mentions everything, and says at its start what it is about
_MOST_RIVALS = 3  # a topic that more conversations are about names none of them
_IS_REQUEST = "kind = 'human' AND agent IS NULL AND (tool IS NULL OR tool LIKE '/%')"


class Exchange(NamedTuple):
    session: latest.Session
    at: str
    request: str
    span: tuple[int, int]  # the numbers of its first and last message
    quotation: str = ""  # what made it the one, if the request does not show that
    command: str = ""  # that printed the error which was looked for


class Scope(NamedTuple):
    """The conversations that a person held in a project, within a period, except the asking one."""

    project: str
    asker: str
    period: tuple[str, str] = ("", "~")


class _Mention(NamedTuple):
    n: int
    session: int
    kind: str
    tool: str | None
    text: str


def last_of(db: Db, session: latest.Session) -> Exchange | None:
    """Returns a conversation's last real request."""
    return around(db, session.n, _END)


def around(db: Db, session: int, message: int) -> Exchange | None:
    """Returns the exchange that holds a message. A bare "go ahead" starts no new one."""
    start = next(_requests(db, session, "n <= ? ORDER BY n DESC", message), None)
    if start is None:
        return None
    first, at, request = start
    following = next(_requests(db, session, "n > ? ORDER BY n", message), None)
    held = latest.sessions(db, "n = ?", (session,))[0]
    return Exchange(held, at, request, (first, following[0] - 1 if following else _END))


def changed_files(
    db: Db, session: latest.Session, span: tuple[int, int] = outline.WHOLE
) -> list[str]:
    """Lists the project's files that a conversation changed, the most often changed first."""
    rows = db.execute(
        "SELECT file FROM chat_files WHERE session = ? AND message BETWEEN ? AND ?"
        " AND +project = ? AND is_change GROUP BY file ORDER BY count(*) DESC, max(message) DESC",
        (session.n, *span, session.project),
    )
    return [file for (file,) in rows]


def about(db: Db, scope: Scope, topic: Sequence[str], *, is_talk: bool) -> Exchange | None:
    """Finds the exchange that a topic's stems name. Unless it was only talk, it changed files."""
    if all(_has_said(db, scope.asker, f'"{stem}"') for stem in topic):
        return None
    kinds = "kind IN ('human', 'assistant')" if is_talk else _IS_REQUEST
    found: dict[int, Exchange] = {}
    for mention in _mentions(db, scope, " AND ".join(f'"{stem}"' for stem in topic), kinds):
        sentence = _sentence_with(topic, mention)
        exchange = sentence and around(db, mention.session, mention.n)
        if exchange and (is_talk or changed_files(db, exchange.session, exchange.span)):
            quotation = "" if sentence in exchange.request else sentence
            found[mention.session] = exchange._replace(quotation=quotation)
    if len(found) > _MOST_RIVALS:
        return None
    return max(found.values(), key=lambda each: each.at, default=None)


def with_error(db: Db, scope: Scope, line: str) -> Exchange | None:
    """Finds the latest exchange in which the user pasted an error, or a command printed it."""
    phrase = f'"{indexed_phrase(line)}"'
    if _has_said(db, scope.asker, phrase):
        return None
    printed = db.execute(
        "SELECT session_id, at, command FROM (SELECT * FROM chat_commands"
        " WHERE project = ? AND error IS NOT NULL ORDER BY at DESC LIMIT ?) WHERE instr(error, ?)",
        (scope.project, _ERRORS_READ, line),
    ).fetchall()
    if any(session == scope.asker for session, _, _ in printed):
        return None
    for mention in _mentions(db, scope, phrase, _IS_REQUEST):
        return around(db, mention.session, mention.n)
    for session, at, command in printed[:1]:
        before = db.execute(
            "SELECT session, max(m.n) FROM chat_messages m JOIN chat_sessions s ON s.n = session"
            " WHERE s.id = ? AND at <= ? GROUP BY session",
            (session, at),
        ).fetchone()
        if exchange := before and around(db, *before):
            return exchange._replace(command=command)
    return None


def _requests(db: Db, session: int, order: str, message: int) -> Iterator[tuple[int, str, str]]:
    rows = db.execute(
        "SELECT n, at, tool, substr(text, 1, ?) FROM chat_messages"
        f" WHERE session = ? AND {_IS_REQUEST} AND {order} LIMIT ?",
        (prose.READ_CHARS, session, message, _PROMPTS_READ),
    ).fetchall()
    return (
        (n, at, asked) for n, at, tool, text in rows if (asked := outline.request_in(text, tool))
    )


def _has_said(db: Db, session: str, match: str) -> bool:
    first, last = db.execute(
        "SELECT min(n), max(n) FROM chat_messages"
        " WHERE session = (SELECT n FROM chat_sessions WHERE id = ?)",
        (session,),
    ).get
    query = (
        "SELECT 1 FROM chat_words w CROSS JOIN chat_messages m ON m.n = w.rowid"
        " WHERE chat_words MATCH ? AND w.rowid BETWEEN ? AND ?"
        " AND m.session = (SELECT n FROM chat_sessions WHERE id = ?) LIMIT 1"
    )
    return bool(first and db.execute(query, (match, first, last, session)).get)


def _mentions(db: Db, scope: Scope, match: str, kinds: str) -> Iterator[_Mention]:
    """Yields the messages that match an FTS5 expression, the latest first."""
    rows = db.execute(
        "SELECT m.n, session, kind, tool, substr(text, 1, ?) FROM"
        " (SELECT rowid AS n FROM chat_words WHERE chat_words MATCH ? ORDER BY 1 DESC LIMIT ?)"
        " CROSS JOIN chat_messages m USING (n) CROSS JOIN chat_sessions s ON s.n = session"
        f" WHERE {kinds} AND agent IS NULL AND NOT is_scripted AND project = ? AND id != ?"
        " AND at >= ? AND at < ? ORDER BY at DESC LIMIT ?",
        (_OPENING_CHARS, match, _MATCHES_READ, *scope[:2], *scope.period, _MENTIONS_READ),
    ).fetchall()
    return itertools.starmap(_Mention, rows)


def _sentence_with(topic: Sequence[str], mention: _Mention) -> str:
    said = list(prose.sentences(mention.text))
    if mention.kind == "human":
        said.append(outline.request_in(mention.text, mention.tool))
    else:
        said = [sentence for sentence in said if not prose.is_narration(sentence)]
    return next((sentence for sentence in said if {*topic} <= {*stems_of(sentence)}), "")
