"""What a source of knowledge must offer to take part in a pulse."""

import functools
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from margent_daemon.runtime.call import Call
from margent_daemon.text.question import Word
from margent_daemon.text.words import stems_of

FoundT = TypeVar("FoundT")

_READ_CHARS = 20_000


@dataclass(frozen=True)
class Topic:
    text: str
    words: Sequence[Word]
    project: str | None = None  # the id of the only one to look in

    @functools.cached_property
    def subjects(self) -> list[Word]:
        return [word for word in self.words if word.is_subject] or list(self.words)

    @functools.cached_property
    def stems(self) -> set[str]:
        return {form for word in self.subjects for form in word.own_forms}

    def share_in(self, text: str) -> float:
        """Returns the share of the topic's subjects that a text has, in any form."""
        stems = f" {' '.join(stems_of(text[:_READ_CHARS]))} "
        found = sum(any(f" {form} " in stems for form in word.forms) for word in self.subjects)
        return found / (len(self.subjects) or 1)

    def is_mostly_in(self, text: str) -> bool:
        """Whether a text has most of the topic's subjects: the usual floor of relevance."""
        return self.share_in(text) > 0.5


class Item(NamedTuple):
    data: msgspec.Struct  # for the result
    says: str  # what its line may cut short; without it, the item has no line
    note: str  # its source, its freshness and how to read more; never cut
    is_sure: bool = True  # if not, it is shown only for a topic that something else knows
    passage: str = ""  # what it quotes, if it may be dropped for repeating an earlier line
    project: str | None = None  # its id


@dataclass(frozen=True)
class PulseSource(Generic[FoundT]):
    name: str
    # Up to so many that are relevant, best first. It runs in a thread and a call of its own.
    search: Callable[[Call, Topic, int], Sequence[FoundT]]
    # Never cached, so this is where freshness is judged. None for what is gone.
    show: Callable[[Call, Topic, FoundT], Item | None]
    # Matches the tables that its search reads. Without any, only time empties its cache.
    tables: re.Pattern[str] | None = None
    also_called: Sequence[str] = ()
    refresh: Callable[[Call], None] | None = None  # runs first, even when the search is cached
    scope: Callable[[Call], Hashable] | None = None  # whatever else its search depends on
    seconds: float = 3.0  # after which the pulse goes on without it


AnySource = PulseSource[Any]
