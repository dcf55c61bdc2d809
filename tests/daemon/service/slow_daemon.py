"""The real daemon, except that `todo` holds its write open until a file `go` appears in the
caller's folder, and `finding` fails while quoting its text."""

import os
import sys
import time

from margent_daemon.service.startup import become_daemon

started = become_daemon(sys.argv[-1])

from margent_daemon.service import areas, server  # noqa: E402
from margent_daemon.sources.memory import notes  # noqa: E402
from margent_protocol.operations.notes import Finding, Todo  # noqa: E402


def slow_todo(op, call):
    reply = notes.todo(op, call)
    while not os.path.exists(call.path("go")):
        call.progress("waiting", 1, 70_000)
        time.sleep(0.01)
    return reply


def faulty_finding(op, call):
    notes.finding(op, call)
    raise ValueError(op.text)


areas.handlers().update({Todo: slow_todo, Finding: faulty_finding})
server.run(*started)
