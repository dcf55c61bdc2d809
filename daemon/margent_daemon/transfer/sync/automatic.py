"""`sync auto`: a job syncs, so nothing that starts one waits for it."""

import contextlib
import math
import time

from margent_daemon.projects import sync_state
from margent_daemon.runtime.call import Call
from margent_daemon.transfer.sync.git_remote import SyncError

_GATHER_SECONDS = 1.0  # so that a burst of changes is one commit
_BETWEEN_TURNS_SECONDS = 60.0


class _LastSync:
    started = -math.inf  # on the monotonic clock


def soon(call: Call, *_: object) -> None:
    if call.settings.sync_auto:
        call.core.state(_LastSync).started = time.monotonic()
        call.in_background("sync", _sync)


def between_turns(call: Call, *_: object) -> None:
    if time.monotonic() - call.core.state(_LastSync).started >= _BETWEEN_TURNS_SECONDS:
        soon(call)


def _sync(call: Call) -> None:
    from margent_daemon.transfer.sync import exchange

    call.core.jobs.stopping.wait(_GATHER_SECONDS)
    if call.settings.sync_auto and sync_state.find(call.registry()):
        with contextlib.suppress(SyncError):  # `sync status` and `doctor` tell of it
            exchange.run(call)
