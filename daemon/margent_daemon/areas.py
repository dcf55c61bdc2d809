"""The areas that make up the daemon."""

from margent_daemon.admin import area as admin
from margent_daemon.backups import area as backups
from margent_daemon.briefing import area as briefing
from margent_daemon.briefing import pages, studying
from margent_daemon.briefing.pulse import area as pulse
from margent_daemon.chat import area as chat
from margent_daemon.checks import area as checks
from margent_daemon.code import area as code
from margent_daemon.concepts import area as concepts
from margent_daemon.docs import area as docs
from margent_daemon.gateway import area as gateway
from margent_daemon.health import area as health
from margent_daemon.memory import area as memory
from margent_daemon.portable import area as portable
from margent_daemon.rules import area as rules
from margent_daemon.rules.following import caught_up
from margent_daemon.search import area as search
from margent_daemon.sharing import area as sharing
from margent_daemon.sync import area as sync

AREAS = (
    admin.AREA,
    health.AREA,
    backups.AREA,
    search.AREA,
    caught_up(sharing.with_the_team(memory.AREA)),
    rules.AREA,
    sharing.AREA,
    chat.AREA,
    code.AREA,
    docs.AREA,
    studying.keeping_up(concepts.AREA),
    checks.AREA,
    caught_up(briefing.AREA),
    caught_up(pulse.AREA),
    pages.AREA,
    gateway.AREA,
    portable.AREA,
    sync.AREA,
)
