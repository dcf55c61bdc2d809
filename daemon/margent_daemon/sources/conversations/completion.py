"""A quotation that was cut short, with its sentences whole again."""

import re

from margent_daemon.sources.conversations import prose
from margent_daemon.store.database import Db

_CUT = re.compile(r" ?…")
_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)  # an answer quotes its question
_CLUE_CHARS = 40


def whole(db: Db, uuid: str, quoted: str) -> str:
    """Completes each cut from the message, or from the one before it, which a choice may quote.

    If a cut cannot be found there, the whole message stands for the quotation.
    """
    if not (cuts := [*_CUT.finditer(quoted)]):
        return quoted
    query = "SELECT session, n, text FROM chat_messages WHERE uuid = ? ORDER BY part LIMIT 1"
    session, n, text = db.execute(query, (uuid,)).get
    query = (
        "SELECT text FROM chat_messages WHERE session = ? AND n < ? AND kind = 'assistant'"
        " ORDER BY n DESC LIMIT 1"
    )
    texts = text, db.execute(query, (session, n)).get or ""
    lines = [line for each in texts for line in prose.lines(_QUOTE_MARK.sub("", each))]
    sentences = [each for line in lines for each in prose.sentences(line.lstrip("# "))]
    parts, end = [], 0
    for cut in cuts:
        kept, end = quoted[end : cut.start()], cut.end()
        if (rest := _rest(kept, sentences)) is None:
            return str(text)
        parts.append(kept + rest)
    return "".join(parts) + quoted[end:]


def _rest(kept: str, sentences: list[str]) -> str | None:
    """Returns what is missing from the sentence in which `kept` breaks off."""
    joined = "\n".join(sentences)
    for clue in (kept, kept[-_CLUE_CHARS:]):
        pattern = r";?\s+".join(re.escape(word.removesuffix(";")) for word in clue.split())
        if pattern and (found := re.search(f"{pattern}(.*)", joined)):
            return found[1]
    return None
