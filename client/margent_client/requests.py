"""Operations by name or by type, for the callers that can afford to import msgspec."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, cast

import msgspec

from margent_client.connection import Connection, asking
from margent_client.terminal import show_progress
from margent_protocol import frames
from margent_protocol.declaration import PLAN, Operation, ResultT, result_type_of
from margent_protocol.errors import InputError, MargentError, error_for


def current_folder() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:
        raise InputError("the current folder has been deleted") from None


def request_for(
    op: str,
    fields: dict[str, Any],
    instance: str | None = None,
    channel: frames.Channel = "command",
) -> frames.Request:
    try:
        return frames.Request(*asking(), op, msgspec.json.encode(fields), instance, channel)
    except UnicodeEncodeError:
        raise InputError("the text is not valid UTF-8") from None


def send(
    connection: Connection,
    request: frames.Request,
    on_progress: Callable[[str, int, int], None] | None = None,
) -> frames.Result | frames.Failure:
    """The daemon's answer, or the failure to reach it."""
    try:
        reply = connection.exchange(frames.encode(request), on_progress)
    except MargentError as error:
        return frames.failure_of(error)
    except OSError as error:
        connection.close()
        return frames.failure_of(MargentError(f"the daemon cannot be reached: {error}"))
    except KeyboardInterrupt:
        connection.cancel(request.id)
        raise
    answer = frames.decode_to_caller(reply)
    assert isinstance(answer, frames.Result | frames.Failure)
    return answer


class Daemon(NamedTuple):
    """Typed calls over one connection. A failure is raised as the error that it was."""

    connection: Connection
    instance: str | None = None

    def call(
        self, op: Operation[ResultT], folder: str | None = None, channel: frames.Channel = "command"
    ) -> tuple[ResultT, str]:
        """The result and its text for a reader, as if asked in `folder`."""
        request = request_for(op.declared.name, msgspec.to_builtins(op), self.instance, channel)
        if folder is not None:
            request = msgspec.structs.replace(request, folder=os.fsencode(folder))
        result, answer = self._answered(op, request)
        return result, answer.text

    def plan(self, op: Operation[ResultT]) -> tuple[ResultT, str]:
        """The result of an operation that lacks its `yes`, and the plan to give `carry_out`."""
        request = request_for(op.declared.name, msgspec.to_builtins(op), self.instance)
        result, answer = self._answered(op, request)
        return result, answer.plan

    def carry_out(self, op: Operation[ResultT], plan: str) -> ResultT:
        """Fails unless the operation would still do what the plan said."""
        fields = msgspec.to_builtins(op) | {PLAN: plan}
        return self._answered(op, request_for(op.declared.name, fields, self.instance))[0]

    def _answered(
        self, op: Operation[ResultT], request: frames.Request
    ) -> tuple[ResultT, frames.Result]:
        answer = send(self.connection, request, show_progress)
        if isinstance(answer, frames.Failure):
            raise error_for(answer.code, answer.message, answer.status)
        result = msgspec.json.decode(answer.data, type=result_type_of(type(op)))
        return cast(ResultT, result), answer


def ask(op: Operation[ResultT]) -> ResultT:
    """One call, from here, over a connection of its own."""
    with contextlib.closing(Connection()) as connection:
        return Daemon(connection).call(op)[0]
