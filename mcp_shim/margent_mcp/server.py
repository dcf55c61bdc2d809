"""`margent-mcp`: lines in, lines out, and a thread for each call that needs the daemon.

Every call connects afresh, so a daemon that restarted or left in between does not matter.
"""

import os
import sys
import threading
import time
from collections.abc import Callable
from typing import BinaryIO, NoReturn

from margent_client.connection import Connection
from margent_client.requests import send
from margent_mcp import folder, gateway, messages
from margent_mcp.announcer import Announcer
from margent_mcp.roots import Roots

_LINGER_SECONDS = 15.0  # for calls still running when stdin ends; the daemon finishes them anyway
_turns = threading.Semaphore(16)  # so that a flood of calls cannot use up the file descriptors


def main() -> NoReturn:
    folder.enter()
    try:
        Server(sys.stdout.buffer).serve(sys.stdin.buffer)
    except KeyboardInterrupt:
        pass  # how Claude Code ends its servers
    os._exit(0)  # the interpreter's clean-up aborts if a thread is writing


class Server:
    def __init__(self, output: BinaryIO) -> None:
        self._output = output
        self._writing = threading.Lock()
        self._calls: list[_RunningCall] = []
        self._roots = Roots(self._write)
        self._announcer = Announcer(self._roots, lambda: self._write(messages.LIST_CHANGED))

    def serve(self, lines: BinaryIO) -> None:
        for line in lines:
            self._calls = [running for running in self._calls if running.is_alive()]
            match messages.react(line, with_gateway=True):
                case messages.Listing(request_id):
                    with self._announcer.telling() as republished:
                        self._write(messages.listed(request_id, republished))
                case messages.Call() as call:
                    self._calls.append(_RunningCall(call, self._roots, self._write))
                    self._calls[-1].start()
                case messages.Cancellation(request_id):
                    for running in self._calls:
                        if running.call.id == request_id:
                            running.cancel()
                case dict() as message:
                    self._write(message)
            self._roots.hear(line)
        deadline = time.monotonic() + _LINGER_SECONDS
        for running in self._calls:
            running.join(deadline - time.monotonic())

    def _write(self, message: messages.Message) -> None:
        with self._writing:
            try:
                self._output.write(messages.encode(message))
                self._output.flush()
            except BrokenPipeError:
                os._exit(0)  # the host has gone


class _RunningCall(threading.Thread):
    def __init__(
        self, call: messages.Call, roots: Roots, write: Callable[[messages.Message], None]
    ) -> None:
        super().__init__(daemon=True)
        self.call = call
        self._write = write
        self._connection = Connection()
        folder.follow_data()
        self._roots = roots
        self._request_id = b""
        self._is_relayed = call.order.op == gateway.CALL
        self._is_cancelled = False
        self._reported = -1

    def run(self) -> None:
        self._roots.refresh()
        request = self._roots.request_for(self.call.order)
        self._request_id = request.id
        with _turns:
            if self._is_cancelled:
                return
            answer = send(self._connection, request, self._report)
            self._connection.close()
        if not self._is_cancelled:
            reply = messages.relayed if self._is_relayed else messages.answered
            self._write(reply(self.call.id, answer))

    def cancel(self) -> None:
        self._is_cancelled = True
        self._connection.cancel(self._request_id)

    def _report(self, text: str, done: int, total: int) -> None:
        if self._is_cancelled:
            self.cancel()  # the first may have come before there was a connection
        elif self.call.progress_token is not None and self._is_relayed:
            self._write(messages.relayed_progress(self.call.progress_token, text))
        elif self.call.progress_token is not None and done > self._reported:
            self._reported = done  # MCP's progress may only rise
            self._write(messages.progress(self.call.progress_token, text, done, total))
