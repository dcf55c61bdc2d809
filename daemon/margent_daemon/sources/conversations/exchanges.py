"""One request of a stored conversation with the work that answered it, and finding such a one."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from margent_daemon.sources.conversations import latest, outline, prose
from margent_daemon.store.database import Db
from margent_daemon.text.words import indexed_phrase, telling_terms, terms_of

_END = outline.WHOLE[1]
_PROMPTS_READ = 20
_MATCHES_READ = 2_000  # the latest, of any kind and project
_MENTIONS_READ = 40
_ERRORS_READ = 5_000
_OPENING_CHARS = 600  # a long text mentions everything, and says at its start what it is about
_ENOUGH_WORDS = 3  # to say what something is about
_ALWAYS = ("", "~")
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
    period: tuple[str, str] = _ALWAYS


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
    """Returns the exchange that holds a message. A mere "commit it" starts no new one."""
    start = next(_requests(db, session, "n <= ? ORDER BY n DESC", message), None)
    if start is None and (opening := outline.first_request(db, session)):
        start = 0, opening.at, opening.text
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
    """Finds the exchange whose words name a topic. `is_talk` lets the agent's words count too."""
    if all(_has_said(db, scope.asker, f'"{stem}"') for stem in topic):
        return None
    kinds = "kind IN ('human', 'assistant')" if is_talk else _IS_REQUEST
    found = _naming(db, scope, topic, kinds)
    if len(topic) == 1 and not is_talk:
        found = [each for each in found if changed_files(db, each.session, each.span)]
    if scope.period == _ALWAYS and _conversations_in(found) > 1:
        found = [each for each in found if _is_opening(db, each)]
        if _conversations_in(found) > 1:
            return None  # it could be any of them
    return max(found, key=lambda each: each.at, default=None)


def with_error(db: Db, scope: Scope, line: str) -> Exchange | None:
    """Finds the latest exchange in which the user pasted an error, or a command printed it."""
    phrase = f'"{indexed_phrase(line)}"'
    if _has_said(db, scope.asker, phrase):
        return None
    printed: list[Any] = db.execute(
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


def _naming(db: Db, scope: Scope, topic: Sequence[str], kinds: str) -> list[Exchange]:
    """Lists the exchanges with a sentence that names a topic."""
    found = []
    for mention in _mentions(db, scope, " AND ".join(f'"{stem}"' for stem in topic), kinds):
        sentence = _sentence_with(topic, mention)
        if sentence and (exchange := around(db, mention.session, mention.n)):
            is_shown = _names(exchange.request, topic)
            found.append(exchange if is_shown else exchange._replace(quotation=sentence))
    return found


def _requests(db: Db, session: int, order: str, message: int) -> Iterator[tuple[int, str, str]]:
    rows: list[Any] = db.execute(
        "SELECT n, at, tool, substr(text, 1, ?) FROM chat_messages"
        f" WHERE session = ? AND {_IS_REQUEST} AND {order} LIMIT ?",
        (prose.READ_CHARS, session, message, _PROMPTS_READ),
    ).fetchall()
    for n, at, tool, text in rows:
        asked = outline.request_in(text, tool)
        if asked and (tool or len(telling_terms(asked)) >= _ENOUGH_WORDS):
            yield n, at, asked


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
    return next((sentence for sentence in said if _names(sentence, topic)), "")


def _names(text: str, topic: Sequence[str]) -> bool:
    """Whether a topic's stems stand together in a text. Scattered, they mean something else."""
    stems = [term.stem for term in terms_of(text) if not term.is_stop_word]
    return any({*stems[at : at + len(topic)]} == {*topic} for at in range(len(stems)))


def _conversations_in(found: Sequence[Exchange]) -> int:
    return len({each.session.n for each in found})


def _is_opening(db: Db, exchange: Exchange) -> bool:
    opening = outline.first_request(db, exchange.session.n)
    return opening is not None and opening.at == exchange.at
