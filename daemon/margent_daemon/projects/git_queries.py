"""Questions to git about a repository's identity, which go on when a hook cannot wait for them."""

import dataclasses
import math
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, NamedTuple, TypeVar

from margent_daemon.projects import git
from margent_daemon.projects.git import Repository, Unanswered

_HOOK_SECONDS = 1.0  # for all of a hook's questions, and for any one since it was first asked
_KEPT_SECONDS = 300.0

AnswerT = TypeVar("AnswerT")


class _Question(NamedTuple):
    root: str
    asked: float
    answer: Future[Any]
    earlier_failure: Unanswered | None

    def failure(self) -> Unanswered | None:
        error = self.answer.exception() if self.answer.done() else None
        return error if isinstance(error, Unanswered) else None


class Inquiries:
    """The recent questions, each running in a thread of its own or already answered."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._questions: dict[Hashable, _Question] = {}  # oldest first

    def begin(self, *, is_hook: bool) -> "Inquiry":
        """Starts the questions of one caller."""
        return Inquiry(self, time.monotonic() + _HOOK_SECONDS if is_hook else math.inf)

    def failure_in(self, root: str) -> Unanswered | None:
        """Why git last failed in a checkout, if it did."""
        with self._lock:
            asked = [each for each in self._questions.values() if each.root == root]
        return (asked[-1].failure() or asked[-1].earlier_failure) if asked else None

    def question(
        self, key: Hashable, root: str, ask: Callable[[], object], *, is_needed: bool
    ) -> _Question:
        """The question with this key. One that git was too slow for is repeated only if needed."""
        now = time.monotonic()
        with self._lock:
            while self._questions:
                oldest = next(iter(self._questions))
                if now - self._questions[oldest].asked < _KEPT_SECONDS:
                    break
                del self._questions[oldest]
            known = self._questions.get(key)
            failure = known.failure() if known else None
            if known and not (failure and (is_needed or not failure.is_slow)):
                return known
            self._questions.pop(key, None)
            question = self._questions[key] = _Question(root, now, Future(), failure)
        threading.Thread(target=_answer, args=(question.answer, ask), daemon=True).start()
        return question


@dataclasses.dataclass(frozen=True)
class Inquiry:
    """One caller's questions. Each raises Unanswered if git fails, or the caller cannot wait."""

    inquiries: Inquiries
    deadline: float
    is_needed: bool = True

    def optional(self) -> "Inquiry":
        """The same inquiry, for answers that the caller can go without."""
        return dataclasses.replace(self, is_needed=False)

    def remote(self, repository: Repository) -> str | None:
        if not git.config_mentions(repository, "remote"):
            return None
        return self._ask(git.remote_of, repository, git.config_mark(repository))

    def root_commit(self, repository: Repository) -> str | None:
        return self._ask(git.root_commit_of, repository, git.identity_mark(repository))

    def has_commit(self, repository: Repository, commit: str) -> bool:
        return self._ask(git.has_commit, repository, git.identity_mark(repository), commit)

    def _ask(
        self, ask: Callable[..., AnswerT], repository: Repository, mark: str, *more: str
    ) -> AnswerT:
        key = (ask, repository, mark, more)
        question = self.inquiries.question(
            key, repository.root, lambda: ask(repository, *more), is_needed=self.is_needed
        )
        until = min(self.deadline, question.asked + _HOOK_SECONDS)
        seconds = None if self.deadline == math.inf else max(until - time.monotonic(), 0)
        try:
            answer: AnswerT = question.answer.result(seconds)
        except TimeoutError:
            raise Unanswered("git has not answered yet", is_slow=True) from None
        return answer


def _answer(future: Future[Any], ask: Callable[[], object]) -> None:
    try:
        future.set_result(ask())
    except Exception as error:  # noqa: BLE001 - whoever waits gets it
        future.set_exception(error)
