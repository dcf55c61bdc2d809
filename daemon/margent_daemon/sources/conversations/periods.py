"""Stretches of time, as people write them in a question or a flag. Days are the caller's."""

import contextlib
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

from margent_daemon.text.clock import timestamp, zone
from margent_protocol.errors import InputError


class Period(NamedTuple):
    start: datetime
    end: datetime  # just outside it

    @property
    def stamps(self) -> tuple[str, str]:
        return timestamp(self.start.timestamp()), timestamp(self.end.timestamp())


class Mention(NamedTuple):
    words: str
    periods: list[Period]  # latest first: "in March" may be any year's


_YEARS_BACK = 10
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_AMOUNTS = {"a": 1, "a couple of": 2, "a few": 3} | {word: n for n, word in enumerate(_NUMBERS, 1)}
_HOURS = {"h": 1, "d": 24, "w": 7 * 24, "m": 30 * 24, "y": 365 * 24}

_MONTH = (
    "(?P<month>january|february|march|april|june|july|august|september|sept|october|november"
    rf"|december|{'|'.join(_MONTHS)})\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_UNIT = "(?P<unit>day|week|month|year)"
_PLURALS = "(?:day|week|month|year)s"
_AMOUNT = rf"(?P<amount>\d{{1,3}}|{'|'.join(_AMOUNTS)})"


def mentioned(text: str, now: float) -> Mention | None:
    """Finds the period that the most exact date in a text names."""
    today = datetime.fromtimestamp(now, zone()).replace(
        hour=0, minute=0, second=0, microsecond=0, fold=0
    )
    for pattern, read in _READERS:
        if found := re.search(rf"\b(?:{pattern})\b", " ".join(text.lower().split())):
            with contextlib.suppress(ValueError):  # there is no such day
                if periods := read(found.groupdict(), today):
                    return Mention(found[0], periods)
    return None


def bounds(flag: str, typed: str, now: float) -> tuple[str, str]:
    """The first moment of what a flag names, and the first one after it."""
    plain = " ".join(typed.lower().split())
    if ago := re.fullmatch(r"(\d{1,3}) ?([hdwmy])", plain):
        return (timestamp(now - int(ago[1]) * _HOURS[ago[2]] * 3_600),) * 2
    found = mentioned(f"in {plain}", now)
    if found and found.words in (plain, f"in {plain}"):
        return found.periods[0].stamps
    try:
        moment = datetime.fromisoformat(plain.upper())
        moment = moment if moment.tzinfo else moment.replace(tzinfo=zone())
        length = timedelta(milliseconds=1) if ":" in plain else timedelta(days=1)
        return Period(moment, moment + length).stamps
    except (ValueError, OverflowError):
        raise InputError(
            f"{flag} takes a time such as 2026-03-01, 2026-03, 2026-03-01T14:00, 7d or "
            f'"last week", not {typed!r}'
        ) from None


def _calendar(unit: str, day: datetime, back: int = 0) -> Period:
    """The day, week, month or year that lies `back` of them before the one that holds `day`."""
    if unit in ("day", "week"):
        days, into = (7, day.weekday()) if unit == "week" else (1, 0)
        start = day - timedelta(days=into + back * days)
        return Period(start, start + timedelta(days=days))
    months, into = (12, 0) if unit == "year" else (1, day.month - 1)
    first = day.year * 12 + into - back * months
    return Period(
        *(datetime(m // 12, m % 12 + 1, 1, tzinfo=zone()) for m in (first, first + months))
    )


def _dated(parts: dict[str, str], today: datetime) -> list[Period]:
    name, day, year = parts.get("month") or "1", parts.get("day"), parts.get("year")
    month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
    unit = "day" if day else "month" if parts.get("month") else "year"
    periods = []
    for each in [int(year)] if year else range(today.year, today.year - _YEARS_BACK, -1):
        with contextlib.suppress(ValueError):  # 29 February
            periods.append(_calendar(unit, datetime(each, month, int(day or 1), tzinfo=zone())))
    return [period for period in periods if year or period.start <= today]


def _amount(parts: dict[str, str]) -> int:
    return _AMOUNTS.get(parts["amount"] or "a") or int(parts["amount"])


def _ago(parts: dict[str, str], today: datetime) -> list[Period]:
    return [_calendar(parts["unit"], today, _amount(parts))]


def _past(parts: dict[str, str], today: datetime) -> list[Period]:
    length = timedelta(hours=_HOURS[parts["unit"][0]] * _amount(parts))
    return [Period(today - length, today + timedelta(days=1))]


def _this_or_last(parts: dict[str, str], today: datetime) -> list[Period]:
    return [_calendar(parts["unit"], today, int(parts["which"] == "last"))]


def _weekday(parts: dict[str, str], today: datetime) -> list[Period]:
    return [_calendar("day", today, (today.weekday() - _WEEKDAYS.index(parts["name"])) % 7 or 7)]


_READERS: list[tuple[str, Callable[[dict[str, str], datetime], list[Period]]]] = [
    (rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?(?!-)", _dated),
    (rf"{_DAY} (?:of )?{_MONTH},? ?{_YEAR}", _dated),
    (rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?", _dated),
    (rf"{_MONTH},? (?:of )?{_YEAR}", _dated),
    (rf"{_DAY} (?:of )?{_MONTH}", _dated),
    (rf"(?:in|during|from|last|early|late|mid|of|around)[ -]{_MONTH}", _dated),
    (rf"{_AMOUNT} {_UNIT}s? ago", _ago),
    (rf"(?:the last|past|last(?= \w+ {_PLURALS})) (?:{_AMOUNT} )?{_UNIT}s?(?! of)", _past),
    (rf"(?P<which>this|last) {_UNIT}(?! of)", _this_or_last),
    (rf"(?:on|last) (?P<name>{'|'.join(_WEEKDAYS)})", _weekday),
    ("yesterday|last night", lambda _, today: [_calendar("day", today, 1)]),
    ("today|this (?:morning|afternoon|evening)", lambda _, today: [_calendar("day", today)]),
    (rf"(?:in|during|of) {_YEAR}", _dated),
]
