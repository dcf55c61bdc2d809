"""The verbs and records of what is learnt from conversations."""

from margent_daemon.runtime.area import Area

AREA = Area(
    handlers={},
    records=[],
)
