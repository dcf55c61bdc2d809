"""Finds a secret in the sentence around the word that announces it, in any language."""

from margent_daemon.text import lazy_regex
from margent_daemon.text.secrets import values
from margent_daemon.text.secrets.assignments import Name, is_given
from margent_daemon.text.secrets.finder import Span
from margent_daemon.text.secrets.names import Kind

_REACH_CHARS = 120
_REACH_WORDS = 12
# Other scripts end a piece, since some put no space before a password.
_PIECE = lazy_regex.regex(r"[!-~]{1,4096}+|\n|\b(?:é|è|är)\b|[。！？]|[：是为為はが은는]")
_LINKS = frozenset(
    """is 's was to be now : = - -> => ist lautet es est é è e er är on je jest adalah la
    ： 是 为 為 は が 은 는""".split()  # noqa: SIM905
)
_OPENERS, _CLOSERS, _QUOTES = "\"'`(*", "\"'`)*,;:.?", "\"'`"
_CODE_MARK = lazy_regex.regex(r"[=;{}\[\]<>|]|\w\(")
_IN_CODE = lazy_regex.regex(r"""[(\[\]{}<>.=/_"@;]|'(?!s )""")
_FRAGMENT = lazy_regex.regex(r"[A-Za-z_.-]++=[^=]|.*\\n|\.\w+\(")
_PASSPHRASE = lazy_regex.regex(r"[a-z]{4,}+(?:-[a-z]{4,}+){2,}+|\d{6,}+")
_NAMED_AFTER = lazy_regex.regex(
    r"(?<![!-~])([!-~]{6,200}+) (is|was|as|for|ist|als|es|como|est|comme) "
    r"(?:(?:the|my|our|your|its|a|das|la|el|le) )?(?:[\w-]{1,20} ){,3}$"
)


def after(name: Name, text: str) -> Span | None:
    """The first thing in the rest of the sentence that looks like what the name announces."""
    if _IN_CODE.match(text, name.end) or name.before.endswith(("/", "$", "{")):
        return None
    is_linked, is_open, at = False, False, name.end
    for count in range(_REACH_WORDS):
        found = _PIECE.search(text, at, at + _REACH_CHARS)
        if not found or found.start() > name.end + _REACH_CHARS:
            break
        found = _PIECE.match(text, found.start()) or found
        piece, at = found[0], found.end()
        if piece == "\n" or piece.startswith("```"):
            if is_open:
                continue
            break
        value = piece.lstrip(_OPENERS).rstrip(_CLOSERS)
        if values.REDACTED in piece:
            break
        is_quoted = piece[0] in _QUOTES[:2] and piece[0] in piece[1:]
        judged = value[: values.JUDGED_CHARS]
        if _is_told(name, judged, is_linked, is_next=count == 0, is_quoted=is_quoted):
            start = found.start() + piece.index(value)
            return start, start + len(value)
        is_linked = piece.rstrip(":").lower() in _LINKS or piece.endswith(":")
        is_open = is_linked and piece.endswith((":", "：", "is"))
        if not is_linked and (piece[-1] in ".!?。！？" or _CODE_MARK.search(judged)):
            break
    return None


def before(name: Name, text: str) -> Span | None:
    """A secret that is named afterwards, as in "use … as the password"."""
    if not any(map(str.isdigit, name.before)):
        return None
    start = name.end - len(name.text)
    if not (found := _NAMED_AFTER.search(text, max(0, start - _REACH_CHARS), start)):
        return None
    value = found[1].lstrip(_OPENERS).rstrip(_CLOSERS)
    is_password = found[2] != "for" and name.kind is Kind.PASSWORD and values.is_made_up(value)
    is_key = found[2] != "for" and name.kind is Kind.KEY
    if not is_password and not _is_told(name, value, is_key, is_next=False, is_quoted=False):
        return None
    start = found.start() + found[1].index(value)
    return start, start + len(value)


def _is_told(name: Name, value: str, is_linked: bool, *, is_next: bool, is_quoted: bool) -> bool:
    if _FRAGMENT.match(value):
        return False
    if len(value) < 4 or (value.isalpha() and value.islower() and not is_quoted):
        return False
    if name.kind is Kind.PASSWORD and name.text.lower() not in ("pass", "pin"):
        if is_linked and (
            _PASSPHRASE.fullmatch(value) or (is_quoted and is_given(name.kind, value))
        ):
            return True
        is_near = (is_linked or is_next) and not (is_next and values.is_digest(value))
        return values.is_made_up(value) if is_near else values.is_strong(value)
    if "=" in value.rstrip("="):
        return False
    if name.kind is not Kind.HINT and (is_linked or is_next) and values.is_strong(value):
        return True
    if name.kind is Kind.KEY and is_linked and values.is_opaque(value):
        return True
    if values.is_digest(value):
        is_sure = name.kind is Kind.KEY or "-" not in value
        return is_sure and (is_linked or is_next) and len(value) >= 20 and values.is_random(value)
    is_mixed = value.lower() != value != value.upper()
    return (is_linked or is_next or is_mixed) and values.is_generated(value)
