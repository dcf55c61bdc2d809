"""The guard without a store, for a tool call that the daemon cannot answer.

The hook runs `python -m margent_daemon.hook_events.guard_fallback DATA SECONDS` with the
payload on stdin, and prints what that prints.
"""

import faulthandler
import os
import sys
from pathlib import Path

from margent_daemon.guard.site import Site
from margent_daemon.hook_events import guard_verdicts
from margent_daemon.hook_events.hosts import translator
from margent_daemon.hook_events.payload import Response
from margent_daemon.runtime.settings import SettingsFile


def output_for(heard: translator.Heard, folder: str, settings: SettingsFile) -> bytes:
    """The guard's answer to a hook that ran in `folder`, in its host's dialect."""
    if heard.event.name != "PreToolUse" or not settings.load().settings.guard:
        return b""
    site = Site(os.path.join(folder, heard.event.cwd or ""), heard.variables, settings)
    response = Response()
    for step in heard.event.steps:
        found = guard_verdicts.objections(step, site)
        if found and found[0].outcome != "warn":
            guard_verdicts.stop(found, response)
        else:
            response.context += map(guard_verdicts.warning, found[: guard_verdicts.MOST_SAID])
    return translator.Translator().output_for(heard, response)


def main(data: str, seconds: str) -> None:
    faulthandler.dump_traceback_later(float(seconds), exit=True)  # even if the hook is killed
    try:
        folder = os.getcwd()
    except FileNotFoundError:
        folder = ""
    if heard := translator.hear(sys.stdin.buffer.read(), os.environ):
        sys.stdout.buffer.write(output_for(heard, folder, SettingsFile(Path(data))))


if __name__ == "__main__":
    main(*sys.argv[1:])
