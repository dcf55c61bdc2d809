"""Judges a value by its own looks: generated, made up by a person, code or a placeholder."""

from margent_daemon.text import lazy_regex

REDACTED = "[REDACTED]"
JUDGED_CHARS = 128  # of a longer value, only the start is looked at

_PLACEHOLDER = lazy_regex.regex(
    r"\[REDACTED|\\?\$[{(]|\\?\$[A-Z_][A-Z_\d]*+(?![a-z])|\\?\$[a-z_]+(?:[A-Z][a-z]+)*+(?![\w$!@#])"
    r"|\$\d$|\$(?i:env):|[#@]?\{|<[\w <(-].*>$|<[\w-]+$|%[sdvq(]$|%[({]|%\w+%$|@\w+@$|__\w+__$"
    r"|[\W_]*$|.{,12}(?:\*{3}|\.{3}|…|•{3}|(?i:x{4}))|(?i:x+$)|\[[A-Za-z_ -]+\]$"
    r"|\^?\[.*\][+*]\$?$"
    r"|(?i:(?:[a-z]+[_-]){,2}(?:your|insert|replace|enter|placeholder|redacted)(?:[_ -]|$))"
    r"|(?i:[a-z_-]+[_-]here$|change[_-]?me$|op://|vault:|arn:|ENC\[|env[:(])"
)
# Unquoted code: a call, a subscript, an attribute, a name in snake case, a type, a regex.
_CODE = lazy_regex.regex(
    r"[&*!@]*+[A-Za-z_$][\w.:$?>-]*+!?[(\[<{]|[(\[=|>]|[&*!]?[A-Za-z_$][\w$]*+"
    r"(?:(?:[?!]?\.|->|::)[A-Za-z_#][\w$]*+)++!?$|[a-z]*+\d*+(?:_[a-z]++\d?)++$"
    r"|[A-Z]++\d?(?:_[A-Z]++\d?)++$|[&*!:@][A-Za-z_]++$|/\^|\\[a-zA-Z]"
)
# A path, an address, a file's name, a version, a date or a quantity.
_LOCATOR = lazy_regex.regex(
    r"(?:~|\.{,2}|[A-Z]:)[/\\][\w./\\@~-]*+$|[a-z][\w+.-]*+://|[\w.+-]++@[\w-]++(?:\.[a-z]{2,}+)++$"
    r"|[\w./@-]+\.(?:[a-z]{1,5}|local|example|internal|properties)(?::[\d:-]+|/\S*)?$"
    r"|[\w.-]++(?:/[a-z_.-]++\d?)++/?$|[\^~>=v]{,2}\d++(?:\.[\dx]++)++(?:-[\w.]+)?$|\d{4}-\d\d-\d\d"
    r"|[\d.,+]++(?:-[a-z]++|[a-z]{1,2}|(?:min|sec|day|hour|bit|byte|char)[a-z]*)$"
    r"|#[\da-fA-F]{6}$|--?[a-z][a-z\d-]*+$"
)
# Words of the trade that hold a digit.
_TERM = lazy_regex.regex(
    r"(?i)sha-?\d++|md[45]|argon2(?:id?|d)?|pbkdf2|base-?(?:32|58|64)|utf-?\d++|oauth-?[12]|auth0"
    r"|aes-?\d++|rsa-?\d++|[hrep]s(?:256|384|512)|(?:ed|x|curve)25519|x\.?509|pkcs#?\d++|chacha20"
    r"|1password|[2m]fa|fido2|ipv[46]|i18n|l10n|k8s|e2e|ec2|\bs3|u?int\d++|float\d++|win32|log4j"
    r"|(?:python|sqlite|boto|web|http|tls|ssl|uuid|blake|scram|rfc|iso|cve|gpt)-?v?\d++|v\d++\b"
)
_SELF_NAMED = lazy_regex.regex(
    r"(?!(?i:super|my|top|very)).*?(?:(?<![a-z])(?=[a-z])|(?=[A-Z]))"
    r"(?i:passw(?:or)?d|secret|token|key|credential)s?(?![a-z])"
)
_RUNS = lazy_regex.regex(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])|\d++")
_CHUNKS = lazy_regex.regex(r"[A-Za-z\d]++")
_NUMBERED = lazy_regex.regex(r"(?:[A-Z]?[a-z]{2,}+)++V?\d++")
_DIGITS = lazy_regex.regex(r"\d++")
_WORD = lazy_regex.regex(r"(?i)(?=...)[^aeiouy\d]{,3}+(?:[aeiouy]{1,3}+[^aeiouy\d]{,4}+)++")
_WORDS = lazy_regex.regex(r"[\W_]*+(?:(?:[A-Z]?[a-z]{1,15}+|[A-Z]{1,15}+)[\W_]*+)++")
_DIGEST = lazy_regex.regex(
    r"(?i)[\da-f]{7,}+|(?:\w+:)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?::.*)?"
)
# A symbol glued to a word, where no expression would have it.
_JUMBLE = lazy_regex.regex(r"(?=[^.'\"]{8,}+$).*?[A-Za-z\d](?:[@#%^&$]|[!*](?![(\[),]|$))")
_SYMBOL = lazy_regex.regex(r"[!@#$%^&*+?~]")


def is_literal(value: str) -> bool:
    """Whether it is a value itself, and does not only stand for one."""
    return not _PLACEHOLDER.match(value[:JUDGED_CHARS])


def is_code(value: str) -> bool:
    """Whether an unquoted value is an expression."""
    if not _CODE.match(value):
        return False
    longest = max(_CHUNKS.findall(value), key=len, default="")
    return not _JUMBLE.match(value) and not (len(longest) >= 10 and is_random(longest))


def is_locator(value: str) -> bool:
    """Whether it is a path, an address, a version, a date or a quantity."""
    return bool(_LOCATOR.match(value)) and not (
        value[0] == "/" and len(value) >= 30 and "." not in value and is_random(value)
    )


def is_words(value: str) -> bool:
    """Whether it is made of words alone, as a phrase or an identifier is."""
    return bool(_WORDS.fullmatch(value := value[:JUDGED_CHARS])) and not is_random(value)


def is_digest(value: str) -> bool:
    """Whether it may be a hash or a UUID."""
    return bool(_DIGEST.fullmatch(value))


def is_label(value: str) -> bool:
    """Whether it only speaks of a secret, as `newPassword` and `db-secret-v2` do."""
    return len(value) <= 60 and bool(_SELF_NAMED.match(value)) and is_words(_TERM.sub("", value))


def is_random(value: str) -> bool:
    """Whether it looks generated: it changes often between cases and digits, and spells little."""
    runs = _RUNS.findall(value := value[:JUDGED_CHARS])
    if (chars := sum(map(len, runs))) < 8:
        return False
    chunks = _CHUNKS.findall(value)
    numbers = max(len(_DIGITS.findall(chunk)) for chunk in chunks)
    changes = len(runs) - len(chunks)
    spelled = sum(len(run) for run in runs if _WORD.fullmatch(run)) / chars
    if numbers >= 4 or (numbers == 3 and spelled < 0.7):
        return True
    if numbers and changes >= 2 and max(map(len, chunks)) >= 16 and spelled < 0.4:
        return True
    if not numbers:
        return chars >= 12 and changes * 3 >= chars and spelled < 0.7
    return changes >= 3 and changes * 6 >= chars and spelled < 0.55


def is_opaque(value: str) -> bool:
    """Whether it is one long run of letters and digits that is no numbered identifier."""
    is_mixed = value.isalnum() and not _NUMBERED.fullmatch(value) and is_made_up(value)
    return len(value) >= 12 and is_mixed


def is_generated(value: str, shortest: int = 12) -> bool:
    """Whether it is random, and is no placeholder, code or path."""
    return len(value) >= shortest and is_random(value) and _is_plain(value)


def is_made_up(value: str) -> bool:
    """Whether it looks like a password: letters with digits or symbols that make no known term."""
    if len(value) < 6 or " " in value or not value.isprintable() or not _is_plain(value):
        return False
    rest = _TERM.sub("", value)
    if len(rest) >= 8 and is_random(rest):
        return True
    has_extras = _DIGITS.search(rest) or _SYMBOL.search(rest.strip("*?!"))
    return bool(has_extras) and sum(map(str.isalpha, rest)) >= 3


def is_strong(value: str) -> bool:
    """Whether it looks like a password even where nothing says that one comes next."""
    if len(value) < 8 or not is_made_up(value) or is_digest(value):
        return False
    has_both_cases = value.lower() != value != value.upper()
    has_symbol = bool(_SYMBOL.search(value))
    return is_random(value) or (
        sum(map(str.isdigit, value)) >= 2 - has_symbol and (has_both_cases or has_symbol)
    )


def _is_plain(value: str) -> bool:
    value = value[:JUDGED_CHARS]
    return is_literal(value) and not is_code(value) and not is_locator(value)
