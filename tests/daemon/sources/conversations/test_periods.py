from datetime import UTC, datetime

import pytest

from margent_daemon.sources.conversations import periods
from margent_protocol.errors import InputError

NOW = datetime(2027, 1, 15, 8, tzinfo=UTC).timestamp()  # a Friday


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("auth last week", "2027-01-04", "2027-01-11"),
        ("in March", "2026-03-01", "2026-04-01"),
        ("last month", "2026-12-01", "2027-01-01"),
        ("two days ago", "2027-01-13", "2027-01-14"),
        ("the last 3 days", "2027-01-12", "2027-01-16"),
        ("on Monday", "2027-01-11", "2027-01-12"),
        ("on May 3rd, 2023?", "2023-05-03", "2023-05-04"),
        ("3 May 2023", "2023-05-03", "2023-05-04"),
        ("May 2023", "2023-05-01", "2023-06-01"),
        ("on 2024-02-29", "2024-02-29", "2024-03-01"),
        ("in 2025", "2025-01-01", "2026-01-01"),
    ],
)
def test_a_date_is_read(text, start, end):
    assert [stamp[:10] for stamp in periods.mentioned(text, NOW).periods[0].stamps] == [start, end]


@pytest.mark.parametrize("text", ["it may fail", "port 2024", "2026-13-45", "march the rows"])
def test_other_words_are_no_date(text):
    assert periods.mentioned(text, NOW) is None


def test_a_flag_is_a_time_and_nothing_else():
    assert periods.bounds("--to", "2026-03-01T14:00+02:00", NOW)[0] == "2026-03-01T12:00:00.000Z"
    assert periods.bounds("--to", "7d", NOW)[0] == "2027-01-08T08:00:00.000Z"
    for typed in ("2026-02-30", "before yesterday", "", "9999-12-31"):
        with pytest.raises(InputError, match="--to takes a time"):
            periods.bounds("--to", typed, NOW)
