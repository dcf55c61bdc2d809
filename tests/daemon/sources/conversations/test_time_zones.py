"""Days and times are the caller's."""

import pytest

from transcripts import Transcript

WEST, EAST = {"TZ": "America/Los_Angeles"}, {"TZ": "Asia/Kathmandu"}


@pytest.fixture
def chat(lab):
    """At 18:30 on 28 February in Los Angeles."""
    chat = Transcript(lab, start="2026-03-01T02:30:00").user("We decided on the walrus plan.")
    chat.index()
    return chat


@pytest.mark.parametrize(
    ("start", "end", "total"),
    [
        ("2026-02-28", "2026-02-28", 1),
        ("2026-03-01", "2026-03-01", 0),
        ("2026-02", "2026-02", 1),
        ("2026-02-28T18:00", "2026-02-28T19:00", 1),
        ("2026-03-01T02:00Z", "2026-03-01T03:00Z", 1),
        ("yesterday", "yesterday", 1),
    ],
)
def test_typed_times(lab, chat, start, end, total):
    lab.machine.now = 1_772_409_600 + 3_600  # 17:00 on 1 March there, and 2 March in UTC
    assert lab.json("chat", "count", "--from", start, "--to", end, env=WEST)["total"] == total


def test_shown_days_are_local_and_json_stays_in_utc(lab, chat):
    for words in (["recall", "walrus"], ["decisions"], ["recent"], ["reorient"], ["chat", "list"]):
        assert "2026-02-28" in lab.text(*words, env=WEST), words
    for verb in ("digest", "focus"):
        assert "2026-02-28" in lab.text(verb, chat.session, env=WEST)
    assert lab.json("chat", "list", env=WEST)["rows"][0]["at"] == "2026-03-01T02:30:01.000Z"


def test_counts_are_by_the_callers_days(lab):
    for start in ("2026-02-28T18:14:00", "2026-02-28T18:15:00"):  # midnight is at 18:15 in UTC
        Transcript(lab, start=start).user("Hello").index()
    by_day = lab.json("chat", "count", "--by", "day", env=EAST)["groups"]
    assert by_day == {"2026-02-28": 1, "2026-03-01": 1}
    by_month = lab.json("chat", "count", "--by", "month", env=EAST)["groups"]
    assert by_month == {"2026-02": 1, "2026-03": 1}
