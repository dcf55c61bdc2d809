"""What lives as long as the daemon does, and is shared by every call."""

import math
import time
from collections.abc import Sequence
from pathlib import Path

from margent_daemon.area import Area
from margent_daemon.clock import Clock
from margent_daemon.jobs import Jobs
from margent_daemon.long_answers import LongAnswers
from margent_daemon.meaning.models import Models
from margent_daemon.places.resolve import Places
from margent_daemon.settings import SettingsFile
from margent_daemon.store.instances import Stores
from margent_daemon.store.snapshots import Format
from margent_daemon.turns import Turns
from margent_protocol.system import processes


class Core:
    def __init__(
        self, data: Path, clock: Clock, areas: Sequence[Area], steady_clock: Clock = time.monotonic
    ) -> None:
        self.data = data
        self.clock = clock
        self.steady_clock = steady_clock  # for deadlines, since the time of day may jump
        self.areas = areas
        self.kinds = {kind.name: kind for area in areas for kind in area.records}
        self.symbols = next((area.symbols for area in areas if area.symbols), None)
        rebuilt = {table for area in areas for table in area.tables.rebuilt}
        self.shared_store = next((area.shared_store for area in areas if area.shared_store), None)
        self.stores = Stores(
            data,
            clock,
            Format([step for area in areas for step in area.migrations], rebuilt),
            Format([step for area in areas for step in area.registry_migrations], rebuilt),
        )
        self.stores.shelf.drop_unfinished()
        self.places = Places(self.stores)
        self.settings = SettingsFile(data)
        self.jobs = Jobs()
        self.models = Models(data)
        self.turns = Turns()
        self.long_answers = LongAnswers()
        self.last_hook = -math.inf  # on the monotonic clock

    def shrink(self) -> None:
        """Or the daemon would keep the size of its busiest moment."""
        self.stores.drop_caches()
        processes.return_freed_memory()

    def close(self, seconds: float) -> None:
        """Ends the jobs, waiting this long for them at most."""
        self.jobs.stopping.set()
        self.jobs.wait(seconds)
        self.stores.close_all()
