"""Tells whether a memory's value is the very secret that its term names."""

from margent_daemon.text import lazy_regex
from margent_daemon.text.secrets import names, values
from margent_daemon.text.secrets.assignments import is_given
from margent_daemon.text.secrets.names import Kind

_LONGEST_TERM = 200
_MOST_WORDS = 60  # of a longer value, only the start is looked at
# What follows these says whose secret it is: "password for the mail host".
_QUALIFIER = lazy_regex.regex(r"(?i) (?:for|of|to|on|in|at|from|für|de|du|do|para|pour) | ?[(,:]")
_QUESTION = lazy_regex.regex(
    r"(?i)\b(?:where|how|who|when|why|hash\w*|stor\w+|rotat\w+|reset\w*|validat\w+|generat\w+)\b"
)
_LOGIN = lazy_regex.regex(r"(?i)\b(?:log ?ins?|credentials?|creds)$")
_PIN = lazy_regex.regex(r"(?i)(?:\b|_)(?:pin|passcode|(?:door|recovery|backup|unlock|pin) codes?)$")
_PIECE = lazy_regex.regex(r"[!-~]++")
_WRAPPING = "\"'`()[],;:."
# What a single word says when it tells where a secret is, or how it is treated.
_KEEPER = lazy_regex.regex(
    r"(?i)1password|bitwarden|vaultwarden|lastpass|keepass\w*|dashlane|keeper|nordpass|doppler"
    r"|infisical|sops|gopass|ssm|kms|env|environment|dotenv|[\w-]*(?:vault|keychain|keyring)|sso"
    r"|[bs]crypt|argon2\w*|pbkdf2|jwt|oauth2?|oidc|iam|n/a|tbd|todo|blank|never|always|ask|random"
    r"|[a-z]{3,}ed|\.\w[\w.]*"
)
_PASSPHRASE = lazy_regex.regex(r"[a-z]{3,}+(?: [a-z]{3,}+){3,}+")
_SENTENCE_WORD = lazy_regex.regex(
    r"\b(?:the|and|for|from|with|are|has|not|ask|see|use|uses|per|via|same|only|must|never|kept"
    r"|lives|every|each|under|inside|vault|team|[a-z]+ed)\b"
)


def is_secret_value(term: str, value: str) -> bool:
    """Whether the term names a secret, and the value gives it instead of telling of it."""
    term = term[:_LONGEST_TERM].strip()
    subject = _QUALIFIER.split(term, maxsplit=1)[0]
    is_login, is_pin = _LOGIN.search(subject), _PIN.search(subject)
    kind = Kind.PASSWORD if is_login or is_pin else names.kind_of(subject) or names.kind_of(term)
    if not kind:
        return False
    value = value.strip()
    is_exact = bool(is_pin) or (
        names.ends_with_its_kind(subject) and bool(names.kind_of(subject)) and not is_login
    )
    is_exact = (is_exact or (term.isupper() and " " not in term)) and not _QUESTION.search(term)
    pieces = [p.strip(_WRAPPING) for p in _PIECE.findall(value[: _MOST_WORDS * 40])[:_MOST_WORDS]]
    if is_exact and len(value.split()) == 1 and _is_whole(kind, value.strip("\"'`"), term):
        return True
    if is_exact and kind is Kind.PASSWORD:
        if _PASSPHRASE.fullmatch(value) and not _SENTENCE_WORD.search(value):
            return True
        if pieces and len(pieces) <= 8 and _is_weak(pieces[0]):  # "hunter2 (until May)"
            return True
    if is_login:
        pieces += [
            part for p in pieces if "://" not in p for part in p.replace(":", "/").split("/")[1:]
        ]
        if len(pieces) <= 4 and any(map(_is_weak, pieces[1:])):
            return True
    return any(_stands_out(kind, piece, is_exact=is_exact) for piece in pieces)


def _is_weak(value: str) -> bool:
    return values.is_made_up(value) and not _KEEPER.fullmatch(value)


def _is_whole(kind: Kind, value: str, term: str) -> bool:
    if _KEEPER.fullmatch(value.rstrip(".")) or values.is_code(value):
        return False
    if kind is Kind.HINT and term.isupper() and values.is_made_up(value):
        return len(value) >= 8
    if kind is Kind.KEY and values.is_words(value):
        return False
    return is_given(kind, value)


def _stands_out(kind: Kind, value: str, *, is_exact: bool) -> bool:
    if values.is_digest(value):
        return is_exact and kind is not Kind.HINT and len(value) >= 32 and "-" not in value
    return values.is_generated(value) or (
        is_exact and kind is not Kind.HINT and values.is_strong(value)
    )
