"""The verbs and records of what is learnt from conversations."""

from margent_daemon.runtime.area import Area
from margent_daemon.sources.experience import pitfall_verbs, pitfalls
from margent_protocol.operations.pitfalls import Pitfalls, PitfallsDismiss

AREA = Area(
    handlers={
        Pitfalls: pitfall_verbs.list_,
        PitfallsDismiss: pitfall_verbs.dismiss,
    },
    records=[
        pitfalls.DISMISSALS,
    ],
)
