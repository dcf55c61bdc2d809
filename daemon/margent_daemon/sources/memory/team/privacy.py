"""What must not reach a repository by accident."""

import re

from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import citations
from margent_daemon.sources.memory import secrets
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.text.redaction import REDACTED, holds_secret

_CITES_CONVERSATION = re.compile(r"(?:conversation|session|chat|transcript)\b|.*\.jsonl\b", re.I)
_PERSONAL_PATH = re.compile(
    r"(?<![\w.*/-])(?:file://)?(?:/home/|/Users/|/root/|/var/folders/|[A-Z]:[\\/]Users[\\/])[^\s\"']+"
)


def objection(call: Call, body: MemoryBody) -> str | None:
    """Why it cannot be shared, and what to do about that."""
    text = _text_of(body)
    if body.kind == "preference":
        return "a preference is personal. If the team should follow it, add it as a rule."
    if body.imported:
        return f"it was imported from {body.source}. Commit that file instead, if it is the team's."
    if secrets.is_secret(body):
        return "its value looks like a secret. Edit it to say where the secret is kept."
    if REDACTED in text or holds_secret(text):
        return "it holds, or held, something that looks like a secret. Edit that out first."
    is_elsewhere = body.source_project not in (None, call.checkout.project.id)
    if is_elsewhere or (body.anchor and not body.source_project):
        return 'its source is a file outside this project. Edit it with --source "" first.'
    return None


def doubt(call: Call, body: MemoryBody) -> str | None:
    """What may be private, though only its owner can tell."""
    text, stores = _text_of(body), [db for _, db in call.stores()]
    is_promoted = not body.anchor and _CITES_CONVERSATION.match(body.source or "")
    if is_promoted or any(citations.cites(db, text) for db in stores):
        return "it cites a conversation"
    if any(citations.quotes(db, body.value) for db in stores):
        return "it quotes a conversation"
    if path := _own_path(call, f"{text}\n{body.forbid or ''}"):
        return f"it names {path}, a path on this machine"
    return None


def _text_of(body: MemoryBody) -> str:
    texts = [body.term, body.value, body.category, body.source, *body.cues, *body.occasions]
    return "\n".join(filter(None, texts))


def _own_path(call: Call, text: str) -> str | None:
    for folder in (call.checkout.root, call.home, str(call.core.data)):
        if folder != "/" and re.search(rf"(?<![\w.*-]){re.escape(folder)}(?![\w-])", text):
            return folder
    found = _PERSONAL_PATH.search(text)
    return found[0] if found else None
