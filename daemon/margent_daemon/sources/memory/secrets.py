"""Memories that hold a secret. A new one is refused, and a stored one is masked for agents.

A record stays whole. Its value leaves the store in two ways, and both are masked here: through the
index, which every search reads, and through `readable`, which every answer and injection uses.
"""

from msgspec.structs import replace

from margent_daemon.runtime.call import Call
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.text.layout import gist
from margent_daemon.text.redaction import REDACTED, is_secret_value, redact
from margent_protocol.errors import InputError

WITHHELD = "[withheld: it looks like a secret]"

_TERM_CHARS = 80


def is_secret(body: MemoryBody) -> bool:
    """Whether the value is a secret that the term, the category or a cue names."""
    if body.is_untitled:
        return False
    if is_secret_value(body.term, body.value):
        return True
    # These say less about the value than its term does, so it has to look like a token too.
    labels = filter(None, [body.category, *body.cues])
    is_named = any(is_secret_value(label, body.value) for label in labels)
    return is_named and len(body.value.split()) == 1 and is_secret_value("token", body.value)


def refuse(body: MemoryBody, typed: str | None = None) -> None:
    """Raises InputError if the value is a secret, or was nothing else as it was `typed`."""
    if typed and body.value == REDACTED and not body.is_untitled:
        body = replace(body, value=typed.strip())
    if is_secret(body):
        raise InputError(
            f'the value of "{gist(redact(body.term), _TERM_CHARS)}" looks like the secret itself, '
            "so nothing was stored. Store where the secret is kept, such as the name of its "
            "variable or of its entry in a vault. If it is no secret, use a term that names none."
        )


def masked(body: MemoryBody) -> MemoryBody:
    """The memory without its secrets, including any that an earlier redaction let through."""
    value = WITHHELD if is_secret(body) else redact(body.value)
    imported = body.imported
    if imported and imported.summary:
        imported = replace(imported, summary=redact(imported.summary))
    return replace(
        body,
        imported=imported,
        term=value if body.is_untitled else redact(body.term),
        value=value,
        source=body.source and redact(body.source),
        cues=tuple(map(redact, body.cues)),
        commands=tuple(map(redact, body.commands)),
    )


def is_kept_from(call: Call) -> bool:
    """Whether the answer goes to a model."""
    return call.caller.is_agent or call.caller.channel == "hook"


def readable(call: Call, body: MemoryBody) -> MemoryBody:
    """The memory as this caller may read it."""
    return masked(body) if is_kept_from(call) else body
