"""Every frame, as msgspec declares it.

A connection opens with Hello, answered by Welcome; the caller need not wait before it sends its
first request. A request (Hook, Argv or Request) gets any number of Progress frames and then one
answer. The flat frames never change shape; the others may gain fields, with defaults, at the end.
"""

from typing import Literal

import msgspec

from margent_protocol import wire
from margent_protocol.errors import MargentError

# A "trial" is a question that Margent puts to itself, so it is no gap and no use of a memory.
Channel = Literal["command", "mcp", "trial"]


class _Frame(msgspec.Struct, array_like=True, frozen=True):
    pass


class Hello(_Frame, tag=wire.HELLO, frozen=True):
    """A version above the daemon's makes it leave. A caller that only looks sends none."""

    version: bytes


class Welcome(_Frame, tag=wire.WELCOME, frozen=True):
    """When `leaving` is 1 the daemon has read no request, and the caller starts its own."""

    version: bytes
    pid: int
    leaving: int


class Asking(_Frame, frozen=True):
    """What every request carries. `variables` is NAME=value pairs with NUL between them."""

    id: bytes
    folder: bytes
    variables: bytes


class Hook(Asking, tag=wire.HOOK, frozen=True):
    """A host's payload, unread. Answered by Printed."""

    payload: bytes


class Argv(Asking, tag=wire.ARGV, frozen=True):
    """A command line, with NUL between its words. Answered by Printed or RunLocally."""

    words: bytes


class Request(Asking, tag=wire.REQUEST, frozen=True):
    """An operation by name, with its fields as a JSON object. Answered by Result or Failure."""

    op: str
    fields: bytes
    instance: str | None = None
    channel: Channel = "command"


class Printed(_Frame, tag=wire.PRINTED, frozen=True):
    stdout: bytes = b""
    stderr: bytes = b""
    status: int = 0


class RunLocally(_Frame, tag=wire.RUN_LOCALLY, frozen=True):
    """The command line is help, a usage error or a local verb: the caller parses it."""


class Progress(_Frame, tag=wire.PROGRESS, frozen=True):
    message: bytes
    done: int
    total: int


class Cancel(_Frame, tag=wire.CANCEL, frozen=True):
    id: bytes


class Stop(_Frame, tag=wire.STOP, frozen=True):
    """Finish what is running and exit."""


class Result(_Frame, tag=wire.RESULT, frozen=True):
    """`data` is the result object as JSON, and `text` is the same for a reader."""

    data: bytes
    text: str
    status: int = 0
    warning: str = ""
    plan: str = ""  # of a destructive operation: what to send back as `declaration.PLAN`
    remarks: list[str] = []  # the lines of `text` that a caller which shows only `data` must tell

    def printed(self, as_json: bool) -> Printed:
        out = self.data if as_json else self.text.encode()
        warning = f"margent: {self.warning}\n" if self.warning else ""
        return Printed(out + b"\n" if out else b"", warning.encode(), self.status)


class Failure(_Frame, tag=wire.FAILURE, frozen=True):
    code: str
    message: str
    status: int

    def printed(self, as_json: bool) -> Printed:
        error = msgspec.json.encode({"error": {"code": self.code, "message": self.message}})
        line = f"margent: {self.message}\n".encode()
        return Printed(error + b"\n" if as_json else b"", line, self.status)


ToDaemon = Hello | Hook | Argv | Request | Cancel | Stop
ToCaller = Welcome | Printed | RunLocally | Progress | Result | Failure

encode = msgspec.msgpack.Encoder().encode
decode_to_daemon = msgspec.msgpack.Decoder(ToDaemon).decode
decode_to_caller = msgspec.msgpack.Decoder(ToCaller).decode


def failure_of(error: MargentError) -> Failure:
    # A message may quote a file name that is not valid Unicode.
    return Failure(error.code, str(error).encode(errors="replace").decode(), error.status)
