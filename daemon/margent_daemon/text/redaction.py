"""Takes secrets out of text that is about to be stored.

A secret is known by its shape or by what stands before it, never by looking random, so commit
hashes and UUIDs survive. Time is linear: a pattern either fails within a bounded stretch or
consumes all that it read, and a function then judges the match. Redacting twice changes nothing.
"""

import re
from collections.abc import Callable, Container
from typing import Any, NamedTuple

from margent_daemon.text import later

REDACTED = "[REDACTED]"

# Not inside a word, though the \n of a quoted string or a terminal's colour may come before.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=[\d\[]m))"
# Well-known prefixes, and what must follow them.
_KEYS = {
    "sk-": r"[\w-]{20,}+",
    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_": r"[A-Za-z0-9]{10,}+",
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"\w{20,}+",
    "glpat- GOCSPX- AIza sb_secret_": r"[\w-]{20,}+",
    "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-": r"[\w-]{10,}+",
    "AKIA ASIA": r"[A-Z0-9]{16}(?![A-Za-z0-9])",
    "npm_ hf_ gsk_ xai- dop_v1_ shpat_ lin_api_ sbp_ ntn_": r"[A-Za-z0-9]{30,}+",
    "pypi-AgE ya29. dckr_pat_ hvs. AGE-SECRET-KEY-": r"[\w-]{24,}+",
    "SG.": r"[\w-]{16,32}+\.[\w-]{16,}+",
    "hooks.slack.com/services/ discord.com/api/webhooks/": r"[\w/-]{20,}+",
}
_PASSWORD_NAME = r"pass(?:word|wd|phrase)|(?<![a-z])pwd|(?<=[_.-])pass"
_KEY_NAME = (
    r"secret(?:_key_base)?|token|(?:api|access|secret|private|signing|encryption|account)[_ -]?key"
)
_NEXT_NAME = r"(?:[,;&]|(?<=\())\w{1,40}+="  # ends a value, as in a query string
_VALUE = (
    r"""(?:(?P<quote>\\?["'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n])){1,4096}+)(?P=quote)"""
    rf"""|\\?["'`]?(?P<secret>(?:(?!{_NEXT_NAME})[^\s"'`])++))"""
)
# A value that only stands for a secret.
_PLACEHOLDER = later.regex(
    r"\[REDACTED\]|\$[{(]|\$[A-Z_]+\d?$|\$[a-z_]+$|\{|<.*>$|%[s(]|%\w+%$|[*x.…]+$|your[_ -]", re.I
)
# Unquoted code: a call, a subscript, an attribute, a name in snake or camel case, a path.
_CODE = later.regex(
    r"[A-Za-z_][\w.:]*+[(\[]|[(\[=]|[A-Za-z_]++(?:\??\.[A-Za-z_]++)+!?$|[a-z]*+(?:_[a-z]++)+$"
    r"|[A-Z]++(?:_[A-Z]++)+$|[A-Za-z]*(?:Password|Token|Secret|Key|Str)$|[~.]{0,2}/[\w./-]*+$"
)
_NO_VALUE = later.regex(
    r"none|null|nil|undefined|true|false|yes|no|str|string|bytes|int|bool|any|await|new|required"
    r"|optional|password|passwd|pwd|token|secret|value",
    re.I,
)
_CLOSERS = ",;:.)]}\\"


def _always(match: re.Match[str]) -> bool:
    return True


def _is_jwt(match: re.Match[str]) -> bool:
    return match["secret"].count(".") >= 2


def _is_not_words(match: re.Match[str]) -> bool:
    return not re.fullmatch(r"(?:[A-Z]?[a-z]{1,15}+(?:[_./-]|$))++|[A-Z_]++", match["secret"])


def _is_literal(match: re.Match[str]) -> bool:
    return not _PLACEHOLDER.match(match["secret"])


def _is_assigned_secret(match: re.Match[str]) -> bool:
    value = match["quoted"] or match["secret"].rstrip(_CLOSERS)
    if not value or _PLACEHOLDER.match(match["quoted"] or match["secret"]):
        return False
    if match["quoted"]:
        return bool(match["password"]) or (len(value) >= 6 and " " not in value)
    if _CODE.match(value) or _NO_VALUE.fullmatch(value):
        return False
    as_in_a_shell = match["sign"] == "="
    if value.isalpha():  # which prose is full of
        ends_line = match.string[match.end() : match.end() + 1] in "\r\n"
        as_in_a_file = ends_line and value == match["secret"] and value.isascii()
        is_set = as_in_a_shell or (as_in_a_file and bool(match["password"] or ":" in match["sign"]))
        return len(value) >= 20 or (is_set and len(value) >= (4 if match["password"] else 8))
    if match["password"]:
        return len(value) >= 4 and (as_in_a_shell or not re.fullmatch(r"[a-z'-]+", value))
    return len(value) >= 8 and not re.fullmatch(r"[\d,._]{,12}|[a-z'-]{,19}", value)


def _is_told_password(match: re.Match[str]) -> bool:
    value = match["quoted"] or match["secret"]
    looks_typed = len(value) >= 6 and re.match(r"[^A-Za-z]*+[A-Za-z]\D*+\d", value)
    is_hash_name = re.match(r"(?i)sha-?\d|argon2|pbkdf2|base64|utf-?8", value)
    return bool(looks_typed and not is_hash_name and not _PLACEHOLDER.match(value))


class _Shape(NamedTuple):
    cues: tuple[str, ...]  # the pattern runs only on text that holds one of these, in any case
    pattern: re.Pattern[str]  # its group `secret`, or `quoted`, is what goes
    is_secret: Callable[[re.Match[str]], bool]


def _shape(cues: str, pattern: str, is_secret: Callable[[re.Match[str]], bool]) -> _Shape:
    return _Shape(tuple(cues.lower().split()), later.regex(pattern, re.ASCII), is_secret)


def _key_shape(prefixes: str, rest: str) -> _Shape:
    start = "|".join(map(re.escape, prefixes.split()))
    # "sk-" also starts names such as sk-learn-pipeline-example.
    judge = _is_not_words if prefixes == "sk-" else _always
    return _shape(prefixes, rf"{_START}(?P<secret>(?:{start}){rest})", judge)


_SHAPES = (
    _shape(
        "-----begin",
        r"(?s)(?P<secret>-----BEGIN [A-Z0-9 ]{,30}PRIVATE KEY(?: BLOCK)?-----"
        r".*?(?:-----END [A-Z0-9 ]{,50}-----|\Z))",
        _always,
    ),
    _shape("eyJ", rf"{_START}(?P<secret>eyJ[\w-]{{7,}}+(?:\.{{1,2}}[\w-]++)*+)", _is_jwt),
    *(_key_shape(prefixes, rest) for prefixes, rest in _KEYS.items()),
    _shape(
        "bearer", r"(?i:bearer)[ \t]{1,8}(?P<secret>[\w~+/-][\w.~+/-]{6,}[\w~+/-]=*)", _is_not_words
    ),
    _shape(
        "authorization",
        r"""(?i:authorization[\\"':= ]{1,8}(?:basic|token|bearer) )(?P<secret>[\w.~+/=-]{8,}+)""",
        _is_not_words,
    ),
    _shape(
        "://",
        r"""://[^\s/:"'()]{,256}+:(?!\d++[/?#,])"""
        r"""(?P<secret>[^\s/"']{1,2048}|[^\s@"']{1,128}+)@""",
        _is_literal,
    ),
    _shape(
        "curl",
        r"""\s(?:-u|--user)[ =]["']?[\w.@-]{1,64}+:(?!\d+\s)(?P<secret>[^\s"']++)""",
        _is_literal,
    ),
    _shape(
        "pass pwd secret token key",
        r"(?=[aepstAEPST][aceinoprwACEINOPRW])"  # how those names start: only for speed
        rf"(?i:(?P<password>{_PASSWORD_NAME})|{_KEY_NAME})"
        r"""(?:\\?["']\]?|\*\*|: str(?:ing)?(?= =))?"""
        rf"(?P<sign>[ \t]{{,40}}+(?::=|=>|=(?!=)|:(?!:)(?:\*\*(?= ))?)[ \t]{{,40}}+){_VALUE}",
        _is_assigned_secret,
    ),
    _shape(
        "--pass --token --secret --api-key",
        rf"--(?:(?P<password>password|passphrase)|token|secret|api-key)(?P<sign> )(?!-){_VALUE}",
        _is_assigned_secret,
    ),
    _shape("password", rf"(?i:password (?:is|was|to)):? {_VALUE}", _is_told_password),
)
_CUES = {cue for shape in _SHAPES for cue in shape.cues}


def redact(text: str, *, keeping_lines: bool = False) -> str:
    """The text with each secret replaced. If that cannot be finished, none of it is kept."""
    try:
        if cues := set(filter(text.lower().__contains__, _CUES)):
            for shape in _SHAPES:
                if not cues.isdisjoint(shape.cues):
                    text = _without(shape, text, keeping_lines)
    except Exception:  # noqa: BLE001  A fault must not become a leak.
        return REDACTED
    return text


def holds_secret(text: str) -> bool:
    return redact(text) != text


def is_secret_value(term: str, value: str) -> bool:
    """Whether the term names a secret, and the value gives that secret itself."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", term).lower()
    named = r"pass(?:word|wd|phrase|code)?|pwd?|secret|token|key|credential|pin"
    if not (found := re.search(rf"(?:\b(?:{named})|password)s?\b", words)):
        return False
    pieces = [piece.strip("\"'`.,;()") for piece in value.split()]
    pieces = [p for p in pieces if p and not _PLACEHOLDER.match(p) and not _CODE.match(p)]
    is_password = "pass" in found[0] or "pw" in found[0]
    is_about = re.search(r"polic|hash|manager|length|rule|reset|stor|vault|rotat|field", words)
    if is_password and not is_about and len(value.split()) == len(pieces) == 1:
        return len(pieces[0]) >= 4 and not re.search(r"(?i)password$|vault|://", pieces[0])
    return any(
        len(p) >= 8 and "://" not in p and len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", p)) >= 3
        for p in pieces
    )


def redact_within(data: Any, sparing: Container[str] = ()) -> Any:
    """Lists and dicts, with every string redacted but those under the outermost keys named."""
    if isinstance(data, str):
        return redact(data)
    if isinstance(data, list | tuple):
        return type(data)(map(redact_within, data))
    if isinstance(data, dict):
        return {key: item if key in sparing else redact_within(item) for key, item in data.items()}
    return data


def _without(shape: _Shape, text: str, keeping_lines: bool) -> str:
    def replace(match: re.Match[str]) -> str:
        if not shape.is_secret(match):
            return match[0]
        start, end = match.span("secret" if match["secret"] else "quoted")
        breaks = "\n" * text.count("\n", start, end) if keeping_lines else ""
        return text[match.start() : start] + REDACTED + breaks + text[end : match.end()]

    return shape.pattern.sub(replace, text)
