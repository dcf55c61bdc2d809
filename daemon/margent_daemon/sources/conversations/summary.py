"""Picks the quotations that sum a conversation up: what was asked, chosen and reported."""

from collections.abc import Sequence

from margent_daemon.sources.conversations import choices
from margent_daemon.sources.conversations.outline import Outcome, Said
from margent_daemon.text.budget import Budget

_REQUEST_CHARS, _REPORT_CHARS, _CHOICE_CHARS = 110, 150, 110


def digest(request: Said | None, chosen: Sequence[Said], end: Outcome, room: int) -> list[Said]:
    """Returns the request, the last choices and the outcome, in order, in `room` characters."""
    news = beyond([request.text] if request else [], chosen)
    wanted = [
        (request, _REQUEST_CHARS),
        (end.report, _REPORT_CHARS),
        *((choice, _CHOICE_CHARS) for choice in news[-1:]),
        (end.delivery, _CHOICE_CHARS),
        *((choice, _CHOICE_CHARS) for choice in reversed(news[:-1])),
    ]
    budget, picked = Budget(room), list[Said]()
    for said, limit in wanted:
        line = choices.shortened(said.text, limit) if said else ""
        if said and not any(line in other.text for other in picked) and budget.take(line):
            picked.append(said._replace(text=line))
    return sorted(picked, key=lambda said: said.at)


def beyond(titles: Sequence[str], chosen: Sequence[Said]) -> list[Said]:
    """Leaves out the choices that these titles already tell, such as a session's opening plan."""
    starts = ((said, said.text.removeprefix(choices.APPROVED)[:60]) for said in chosen)
    return [said for said, start in starts if not any(start in title for title in titles)]
