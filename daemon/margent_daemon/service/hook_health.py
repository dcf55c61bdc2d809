"""Around each hook: answering the doctor's probe, and telling the user of lasting failures."""

import contextlib
import json
import logging
import re
from collections.abc import Callable

from margent_daemon.hook_events.hosts.dialects import DIALECTS
from margent_daemon.runtime.call import Call
from margent_daemon.runtime.core import Core
from margent_daemon.runtime.log import describe
from margent_protocol import arrivals, trouble
from margent_protocol.errors import InputError
from margent_protocol.operations.health import PROBE
from margent_protocol.wire import HOST_VARIABLE

_log = logging.getLogger(__name__)


class _Arrivals:
    """Notes for `doctor` that a host's hooks arrive, once a minute at most."""

    def __init__(self) -> None:
        self._noted: dict[str, float] = {}

    def note(self, call: Call) -> None:
        host, now = call.caller.variables.get(HOST_VARIABLE, ""), call.core.clock()
        host = host if host in DIALECTS else "claude-code"
        if abs(now - self._noted.get(host, 0)) >= arrivals.PRECISION_SECONDS:
            self._noted[host] = now
            with contextlib.suppress(OSError):
                arrivals.note(call.core.data, host, now)


def echo(core: Core, mark: object) -> bytes | None:
    """Answers a probe with its own mark, and the data folder that it reached."""
    is_probe = isinstance(mark, str) and mark.startswith(PROBE)
    return json.dumps({"probe": mark, "data": str(core.data)}).encode() if is_probe else None


def watched(call: Call, event: str, respond: Callable[[], bytes]) -> bytes:
    """Runs a hook, counts its failure, and adds the day's notice if one is due."""
    data, now, output = str(call.core.data), call.core.clock(), b""
    trouble.recovered(data, trouble.DAEMON)
    call.core.state(_Arrivals).note(call)
    try:
        output = respond()
    except InputError:
        raise  # such as an ignored folder, in which nothing is said
    except Exception as error:  # noqa: BLE001 - the notice matters most when all else fails
        _log.error("Hook failed: %s", describe(error))
        call.has_failed = True
    kind = f"{trouble.HOOKS}.{re.sub('[^A-Za-z]', '', event[:40])}"
    with contextlib.suppress(OSError):
        if call.has_failed:
            trouble.failed(data, kind, now)
        else:
            trouble.recovered(data, kind)
        entry_point = call.caller.variables.get("CLAUDE_CODE_ENTRYPOINT", "")
        if event in trouble.TELLING_EVENTS and (line := trouble.notice(data, now, entry_point)):
            whole = json.loads(output or b"{}")
            said = "\n".join(filter(None, [whole.get("systemMessage"), line]))
            return json.dumps(whole | {"systemMessage": said}).encode()
    return output
