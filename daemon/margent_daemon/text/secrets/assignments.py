"""Finds the value that code, a configuration file or a command line gives to a telling name."""

import re
from typing import NamedTuple

from margent_daemon.text import lazy_regex
from margent_daemon.text.secrets import names, values
from margent_daemon.text.secrets.finder import Span
from margent_daemon.text.secrets.names import Kind


class Name(NamedTuple):
    text: str
    kind: Kind
    before: str  # the few characters that lead up to it
    end: int


_Q = r"""\\?["'`]"""
_GAP = r"[ \t]{,40}+"
_SPACE = r"(?:\s|\\n){,80}+"
_NEXT_NAME = r"(?:[,;&]|(?<=\())[A-Za-z][A-Za-z_ -]{,40}+="  # ends a value, as in a query string
_BARE = rf"""(?:(?!{_NEXT_NAME}|</|\\n|\\["'])[^\s"'`\u3000-\u9fff\uac00-\ud7af\uff00-\uffef])"""
_VALUE = (
    rf"(?:(?:[bur@NE]|\[\]byte\()?(?P<quote>\"\"\"|{_Q})"
    r"(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n])){1,4096}+)(?P=quote)"
    rf"|(?:{_Q})?(?P<bare>{_BARE}{{1,{values.JUDGED_CHARS}}}+))"
)
_TYPE = r"(?:: ?[&\w\[\]|.? ']{1,30}?(?= ?= )| string(?= =)|\[\d*\](?= ?=))"
_SIGN = r"(?::=|\?=|=>|<-(?= )|=(?!=)|[:：](?![:-])(?:\*\*(?= ))?)"
_ASSIGNED = lazy_regex.regex(
    rf"(?:{_Q}\]?|\*\*|{_TYPE})?(?P<sign>{_GAP}{_SIGN}{_GAP})"
    rf"(?:[|>][+-]?\r?\n{_GAP}|\(?\r?\n{_GAP}(?={_Q}[^\s\"'`]++{_Q}[,;]?\r?(?:\n|$)))?{_VALUE}"
)
_ELEMENT = lazy_regex.regex(
    rf"""(?:["']?(?: [\w:-]{{1,30}}="[^"\n]{{,80}}"){{,4}}>|</(?:key|name)>{_SPACE}"""
    rf"<(?:string|value)>){_SPACE}(?:<!\[CDATA\[)?(?P<bare>[^<\n]{{1,4096}}?)(?:\]\]>)?{_SPACE}</"
)
_PAIRED = lazy_regex.regex(
    rf"(?:{_Q})?(?:,| \{{)?{_SPACE}"
    rf"(?:(?:type|sensitive|description){_GAP}[:=] ?"
    rf"""(?:"[^"\n]{{,200}}"|\S{{1,20}}){_SPACE}){{,3}}"""
    rf"(?:--type \w+ )?(?:{_Q})?"
    rf"(?:(?i:(?:parameter)?value|default)(?:{_Q})?{_GAP}[:=]"
    rf"|--(?:value|body|secret-string)[ =]|-b )"
    rf"{_GAP}{_VALUE}"
)
_FALLBACK = lazy_regex.regex(
    rf"(?::-|(?:{_Q})?[)\]]?{_GAP}(?:\|\||\?\?|\?:|or|===?|!==?){_GAP}(?={_Q})){_VALUE}"
)
_ARGUMENT = lazy_regex.regex(
    rf"(?:{_Q}\)?{_GAP},{_GAP}(?:default=)?|(?:{_Q}\)\.\w+)?\()(?={_Q}){_VALUE}"
)
_NEXT_WORD = lazy_regex.regex(rf"(?:{_Q})?(?:[ \t]{{1,40}}+|(?= \\\n) \\\n{_GAP})(?!-){_VALUE}")
_CELL = lazy_regex.regex(rf"[`*]{{,2}}{_GAP}[|│]{_GAP}{_VALUE}{_GAP}[|│]")
_VALUE_FIRST = lazy_regex.regex(rf"- value: {_VALUE}\s++name: $")
_REST = lazy_regex.regex(rf"{_BARE}*+")

_SETTER = lazy_regex.regex(r"(?i:\b(?:ENV|ARG|setx?|setenv|define|set -[a-z]+)) $")
_DEFINITION = lazy_regex.regex(r"""(?i:define|setenv|putenv|setproperty)\( ?\\?["']$""")
_STATEMENT = lazy_regex.regex(r"(?i)\b(?:with|login|encrypted|set) $")
_NO_VALUE = lazy_regex.regex(
    r"(?i)none|null|nil|undefined|true|false|yes|no|on|off|str|string|bytes|int|bool|boolean|any"
    r"|await|new|required|optional|value|text|number|unknown|object|empty|unset|hidden|missing"
    r"|include|omit|same-origin|inherit|write|read|default|enabled|disabled|varchar|pass|pwd"
)
_WORD_OR_NUMBER = lazy_regex.regex(r"[\d,._]{,12}|[a-z'-]{,19}")
_PHRASE = lazy_regex.regex(r"[A-Z][a-z]*+(?: \S++)++|.*[.:!?…]|\S++(?: \S++){6,}+")
_CLOSERS = ",;:.)]}\\"


def after(name: Name, text: str) -> Span | None:
    """Where the secret stands that is given to the name, if one is."""
    if (found := _ASSIGNED.match(text, name.end)) and _is_assigned(name, found):
        return _span(found)
    for form in (_ELEMENT, _PAIRED):
        if (found := form.match(text, name.end)) and _is_set(name, found):
            return _span(found)
    for form in (_FALLBACK, _ARGUMENT, _NEXT_WORD, _CELL):
        if found := form.match(text, name.end):
            if form is _NEXT_WORD and not _takes_a_word(name, found):
                continue  # prose, which is judged as such
            if _is_set(name, found) if _is_setting(name, form) else _stands_out(name, found):
                return _span(found)
    if name.before.endswith("name: "):
        start = name.end - len(name.text)
        found = _VALUE_FIRST.search(text, max(0, start - values.JUDGED_CHARS), start)
        return _span(found) if found and _is_set(name, found) else None
    return None


def is_given(kind: Kind, value: str) -> bool:
    """Whether a value is a secret, where nothing but such a name's value can stand."""
    value = value[: values.JUDGED_CHARS]
    if not values.is_literal(value) or _NO_VALUE.fullmatch(value) or values.is_label(value):
        return False
    if kind is Kind.HINT:
        is_id = values.is_digest(value) and (len(value) < 32 or "-" in value)
        is_issued = values.is_opaque(value) or values.is_generated(value)
        return is_issued and " " not in value and not is_id
    may_be_typed = kind is Kind.PASSWORD and "/" not in value and any(map(str.isdigit, value))
    if values.is_locator(value) and not may_be_typed:
        return False
    if kind is Kind.PASSWORD:
        return len(value) >= 3 and not (values.is_words(value) and _PHRASE.fullmatch(value))
    if " " in value or not value.isascii():
        return False
    return len(value) >= 20 if values.is_words(value) else len(value) >= 6


def _value(found: re.Match[str]) -> str:
    return found.groupdict().get("quoted") or found["bare"].rstrip(_CLOSERS)


def _is_quoted(found: re.Match[str]) -> bool:
    return not found["bare"]


def _span(found: re.Match[str]) -> Span:
    if _is_quoted(found):
        return found.span("quoted")
    start, end = found.span("bare")
    if end - start == values.JUDGED_CHARS and (rest := _REST.match(found.string, end)):
        end = rest.end()
    return start, start + len(found.string[start:end].rstrip(_CLOSERS))


def _is_assigned(name: Name, found: re.Match[str]) -> bool:
    value = _value(found)
    if not values.is_literal(found["quoted"] or found["bare"]):
        return False
    if name.kind is Kind.HINT and "=" in value.rstrip("="):  # cookies, each judged by itself
        return False
    if _is_vague(name):
        return _stands_out(name, found)
    if _is_quoted(found):
        is_expression = value[0] in " ,)" and value[-1] in " ,("  # between two strings
        return not is_expression and is_given(name.kind, value)
    as_in_a_shell = found["sign"] == "="
    is_variable = as_in_a_shell and name.text.isupper()
    if values.is_code(value) and not (is_variable and _is_no_reference(value)):
        return False
    if name.kind is Kind.HINT or not is_given(Kind.PASSWORD, value):
        return is_given(name.kind, value)
    is_password = name.kind is Kind.PASSWORD
    if value.isalpha():  # which prose is full of
        ends_line = found.string[found.end() : found.end() + 1] in "\r\n"
        as_in_a_file = ends_line and value == found["bare"] and value.isascii()
        is_set = as_in_a_shell or (as_in_a_file and (is_password or ":" in found["sign"]))
        return values.is_random(value) or (is_set and len(value) >= (4 if is_password else 8))
    if is_password:
        return len(value) >= 4 and (as_in_a_shell or not _is_one_word(value))
    if values.is_locator(value):
        return False
    if is_variable:
        return len(value) >= (8 if value.isdigit() else 6)
    return len(value) >= 8 and not _WORD_OR_NUMBER.fullmatch(value)


def _is_one_word(value: str) -> bool:
    return values.is_words(value) and value.count("-") < 2 and not values.is_made_up(value)


def _is_no_reference(value: str) -> bool:
    """Whether what reads as code is, after `NAME=`, more likely a password with punctuation."""
    is_open = value.count("(") + value.count("[") > value.count(")") + value.count("]")
    is_snake_case = value.islower() and value.isidentifier()
    return is_snake_case or (any(map(str.isdigit, value)) and (is_open or value.islower()))


def _is_vague(name: Name) -> bool:
    """Whether the name is as often one of something harmless: `pass`, or `tokenStream`."""
    if name.text.lower() in ("pass", "pw", "pin", "pat", "clave", "parola"):
        return True
    return not name.text.isupper() and not names.ends_with_its_kind(name.text)


def _is_set(name: Name, found: re.Match[str]) -> bool:
    value = _value(found)
    if not _is_quoted(found) and (not values.is_literal(found["bare"]) or values.is_code(value)):
        return False
    return _stands_out(name, found) if _is_vague(name) else is_given(name.kind, value)


def _stands_out(name: Name, found: re.Match[str]) -> bool:
    value = _value(found)
    if name.kind is Kind.PASSWORD:
        return values.is_made_up(value)
    is_typed = name.kind is Kind.KEY and values.is_strong(value)
    return is_typed or (is_given(name.kind, value) and values.is_generated(value))


def _takes_a_word(name: Name, found: re.Match[str]) -> bool:
    is_identifier = not name.text.isalpha() or not (name.text.islower() or name.text.istitle())
    return _is_setting(name, _NEXT_WORD) or is_identifier or _is_quoted(found)


def _is_setting(name: Name, form: re.Pattern[str]) -> bool:
    """Whether what comes before the name shows that its value comes next."""
    if form is _ARGUMENT:
        return bool(_DEFINITION.search(name.before))
    if form is not _NEXT_WORD:
        return False
    if name.text.isupper():
        return bool(_SETTER.search(name.before) or _STATEMENT.search(name.before))
    return name.text == "requirepass"
