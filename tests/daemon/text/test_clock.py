import pytest

from margent_daemon.text.clock import day_of, for_reading, in_zone

EVENING_IN_LOS_ANGELES = "2026-03-02T02:30:00.000Z"


@pytest.mark.parametrize(
    ("zone", "read"),
    [
        ("America/Los_Angeles", "2026-03-01 18:30 PST"),
        (":Asia/Kolkata", "2026-03-02 08:00 IST"),
        ("JST-9", "2026-03-02 11:30 JST"),
        ("EST5EDT,M3.2.0,M11.1.0", "2026-03-01 21:30 EST"),
        ("", "2026-03-02 02:30 UTC"),
        ("No/Such_Place", "2026-03-02 02:30 UTC"),
        ("../../etc/passwd", "2026-03-02 02:30 UTC"),
    ],
)
def test_a_time_is_read_in_the_callers_zone(zone, read):
    with in_zone(zone):
        assert for_reading(EVENING_IN_LOS_ANGELES) == read
        assert day_of(EVENING_IN_LOS_ANGELES) == read[:10]


def test_each_caller_of_one_daemon_gets_its_own_day(lab):
    lab.add("tax rate", "7 percent")  # at 08:00 UTC on the 15th
    for zone, day in [("Pacific/Honolulu", "2027-01-14"), ("Asia/Tokyo", "2027-01-15")]:
        assert f"fact of {day}" in lab.text("pulse", "tax rate", env={"TZ": zone})
