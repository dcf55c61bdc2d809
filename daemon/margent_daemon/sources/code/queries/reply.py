"""The reply to a question about code, which says when a scan is still running."""

from collections.abc import Sequence
from typing import TypeVar

from margent_daemon.runtime.call import Reply
from margent_daemon.text.layout import printable
from margent_protocol.operations.code import Answer

STILL_SCANNING = "A scan is still running, so this may be incomplete."

AnswerT = TypeVar("AnswerT", bound=Answer)


def answered(
    result: AnswerT, lines: Sequence[str], *, scanning: bool, found: bool = True
) -> Reply[AnswerT]:
    result.scanning = scanning
    text = "\n".join([*lines, *([STILL_SCANNING] if scanning else [])])
    return Reply(result, printable(text), 0 if found else 1)
