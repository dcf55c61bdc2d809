"""From a request frame to its answer. This runs in worker threads, and is the request boundary:
the one place where any exception is caught."""

import contextlib
import dataclasses
import logging
import math
import os
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import apsw
import msgspec

from margent_daemon.admin.health import damage
from margent_daemon.hook_events import events, guard_fallback
from margent_daemon.hook_events.hosts import translator
from margent_daemon.hook_events.ledger import Ledger
from margent_daemon.hook_events.payload import Response
from margent_daemon.projects.resolver import Ignored
from margent_daemon.runtime.backups import back_up
from margent_daemon.runtime.call import READS_PATIENCE, Call, Caller
from margent_daemon.runtime.core import Core
from margent_daemon.runtime.log import describe
from margent_daemon.service import hook_health
from margent_daemon.service.areas import handlers
from margent_daemon.store import receipts
from margent_daemon.store.database import DAMAGE, is_damage
from margent_daemon.store.failure_causes import obstacle
from margent_daemon.store.stores import GLOBAL, REGISTRY
from margent_daemon.text.clock import HOUR
from margent_daemon.text.layout import printable
from margent_daemon.text.redaction import REDACTED, redact, redact_within
from margent_daemon.transfer.sync import automatic
from margent_protocol import frames
from margent_protocol.address import LOG
from margent_protocol.declaration import PLAN, AnyOperation, Effect, Mcp
from margent_protocol.errors import (
    DamagedError,
    ForbiddenError,
    InputError,
    MargentError,
    StoreError,
)
from margent_protocol.operations.pages import ReadPage

_log = logging.getLogger(__name__)

_DAMAGE = (StoreError, *DAMAGE)
_REDACTION_NOTICE = f"What looked like a secret was stored as {REDACTED}."

_Outcome = frames.Result | frames.Failure


class Answer(NamedTuple):
    frame: frames.ToCaller
    if_unsent: Callable[[], None] | None = None


def refusal(request: frames.Asking, error: MargentError) -> Answer:
    if isinstance(request, frames.Hook):
        return Answer(frames.Printed())
    failure = frames.failure_of(error)
    return Answer(failure.printed(as_json=False) if isinstance(request, frames.Argv) else failure)


def _without_secrets(result: frames.Result) -> frames.Result:
    """Redacts an answer that is to be kept, since it may quote its request."""
    clean = redact_within(msgspec.json.decode(result.data))
    data, remarks = msgspec.json.encode(clean), [*map(redact, result.remarks)]
    return msgspec.structs.replace(result, data=data, text=redact(result.text), remarks=remarks)


class Dispatcher:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._writing = weakref.WeakValueDictionary[bytes, threading.Semaphore]()
        self._admitting = threading.Lock()  # a weak dictionary's `setdefault` is not atomic
        self._parsing = threading.Lock()
        self._translator = translator.Translator()
        self._looked_for_damage = -math.inf

    def answer(self, request: frames.Asking, caller: Caller) -> Answer:
        caller = dataclasses.replace(caller, request_id=request.id)
        try:
            if isinstance(request, frames.Hook):
                with self._core.scheduler.hook_turn():
                    return self._hook(request.payload, caller)
            with self._core.scheduler.counting_request():
                if isinstance(request, frames.Argv):
                    return Answer(self._command_line(request, caller))
                assert isinstance(request, frames.Request)
                return Answer(self._by_name(request, caller))
        except Exception as error:  # noqa: BLE001
            return refusal(request, self._explained(type(request).__name__, error))

    def _hook(self, payload: bytes, caller: Caller) -> Answer:
        self._core.last_hook = time.monotonic()
        heard = translator.hear(payload, caller.variables)
        if heard is None or "\0" in (heard.event.cwd or ""):  # Windows would resolve such a path
            return Answer(frames.Printed())
        happened, caller = heard.event, dataclasses.replace(caller, variables=heard.variables)
        if echo := hook_health.echo(self._core, happened.session_id):
            return Answer(frames.Printed(echo))
        folder = os.path.join(caller.folder, happened.cwd or "")
        call = Call(self._core, dataclasses.replace(caller, folder=folder, channel="hook"))
        ledgers = [(event, Ledger(call, event)) for event in self._translator.events_in(heard)]

        def respond() -> bytes:
            response = Response()
            with call.transaction():
                for event, shown in ledgers:
                    response.extend(events.respond(call, event, shown))
                return self._translator.output_for(heard, response)

        def take_back() -> None:
            for _, shown in ledgers:
                shown.take_back()

        try:
            output = hook_health.watched(call, heard.name or happened.name, respond)
            is_unguarded = call.has_failed and not output
        except Ignored:
            raise
        except InputError:  # its place is unknown
            output, is_unguarded = b"", True
        if is_unguarded:
            output = guard_fallback.output_for(heard, caller.folder, self._core.settings)
        if call.has_failed:
            self._look_for_damage()
        return Answer(frames.Printed(output), take_back)

    def _look_for_damage(self) -> None:
        """Starts a job to find a damaged store after a hook failed, once an hour at most."""
        core = self._core
        if abs(core.clock() - self._looked_for_damage) >= HOUR:
            self._looked_for_damage = core.clock()

            def look() -> None:
                damage.set_aside_damaged(core, core.stores.in_use())

            core.jobs.start("damage", look)

    def _command_line(self, request: frames.Argv, caller: Caller) -> frames.ToCaller:
        import typer

        from margent_protocol.command_line import parse

        try:
            words = request.words.decode().split("\0")
        except UnicodeDecodeError:
            raise InputError("the command line is not valid UTF-8") from None
        try:
            with self._parsing:
                parsed = parse(words)
        except typer.TyperException:
            return frames.RunLocally()
        if isinstance(parsed, int) or parsed.op.declared.local:
            return frames.RunLocally()
        caller = dataclasses.replace(caller, instance=parsed.instance)
        answer = self._run(request.id, parsed.op, parsed.fields, caller)
        if caller.is_agent and not parsed.as_json:
            answer = self._paged(parsed.op, answer)
        return answer.printed(parsed.as_json)

    def _by_name(self, request: frames.Request, caller: Caller) -> _Outcome:
        from margent_protocol import catalogue

        op = catalogue.find(request.op)
        if op.declared.local or (request.channel == "mcp" and op.declared.mcp is Mcp.NO):
            raise ForbiddenError(f"this is for the command line only: `margent {op.declared.verb}`")
        try:
            fields = msgspec.json.decode(request.fields, type=dict[str, Any])
        except (ValueError, RecursionError) as error:
            raise InputError(f"the fields are not a JSON object: {error}") from None
        if catalogue.ARGV in fields:
            fields = self._parsed(op, fields.pop(catalogue.ARGV)) | fields
        if echo := hook_health.echo(self._core, fields.get("text")):
            return frames.Result(echo, echo.decode())
        caller = dataclasses.replace(
            caller,
            instance=request.instance,
            channel=request.channel,
            agreed_plan=fields.pop(PLAN, None),
        )
        answer = self._run(request.id, op, fields, caller)
        return self._paged(op, answer) if request.channel == "mcp" else answer

    def _parsed(self, op: type[AnyOperation], words: object) -> dict[str, Any]:
        from margent_protocol import catalogue
        from margent_protocol.command_line import fields_from

        if not (isinstance(words, list) and all(isinstance(word, str) for word in words)):
            raise InputError(f"{catalogue.ARGV} takes a list of words")
        with self._parsing:
            return fields_from(op, words)

    def _paged(self, kind: type[AnyOperation], answer: _Outcome) -> _Outcome:
        """The answer with no more text than an agent should be given at once."""
        if kind is ReadPage or kind.declared.mcp is Mcp.RELAYED:
            return answer
        first_page = self._core.long_answers.first_page
        if isinstance(answer, frames.Failure):
            return msgspec.structs.replace(answer, message=first_page(answer.message))
        return msgspec.structs.replace(answer, text=first_page(answer.text))

    def _run(
        self, request_id: bytes, kind: type[AnyOperation], fields: dict[str, Any], caller: Caller
    ) -> _Outcome:
        from margent_protocol import catalogue

        try:
            op, call = catalogue.build(kind, fields), Call(self._core, caller)
            _ = call.chosen_instance  # a bad name is an error even where it would not be used
            if kind.declared.effect is Effect.READS:
                return self._read(op, call)
            with self._admitting:  # a retry may arrive while the first attempt still runs
                turn = self._writing.setdefault(request_id, threading.Semaphore())
            with turn, call.transaction():
                return self._once(request_id, op, call)
        except Exception as error:  # noqa: BLE001
            return frames.failure_of(self._explained(kind.declared.name, error))

    def _read(self, op: AnyOperation, call: Call) -> frames.Result:
        """Answers a read, even when what it would note in passing cannot be written."""
        call.patience = READS_PATIENCE
        try:
            with call.transaction():
                return self._result(op, call)
        except (apsw.Error, StoreError) as error:
            if not (cause := obstacle(error, self._core.data)):
                raise
        call.can_write = False
        with call.transaction():
            result = self._result(op, call)
        warning = "; ".join(filter(None, [result.warning, f"nothing can be stored. {cause}"]))
        return msgspec.structs.replace(result, warning=warning)

    def _once(self, request_id: bytes, op: AnyOperation, call: Call) -> frames.Result:
        stores = [GLOBAL, REGISTRY]
        # A damaged store fails the handlers that need it, and must not fail the one that mends it.
        with contextlib.suppress(Ignored, *_DAMAGE):
            stores.append(call.instance)
        for name in stores:
            with contextlib.suppress(*_DAMAGE):
                if (db := call.read(name)) and (earlier := receipts.find(db, request_id)):
                    return msgspec.msgpack.decode(earlier, type=frames.Result)
        call.commit()
        if op.declared.backs_up and getattr(op, "yes", False):
            reason = f"before-{op.declared.verb.replace(' ', '-')}"
            call.before_writing = lambda name: back_up(call, name, reason)
        result = self._result(op, call)
        if op.declared.effect is Effect.DESTROYS and getattr(op, "yes", False):
            self._core.long_answers.clear()
        if call.has_committed and not call.written.keys() & stores:
            with contextlib.suppress(*_DAMAGE):
                call.write(REGISTRY)  # for the receipt, as the handler's own transaction has ended
        # The first store written is the last to commit.
        if first := next((db for name, db in call.written.items() if name in stores), None):
            receipts.keep(first, request_id, frames.encode(_without_secrets(result)))
        if call.written:
            call.after_commit(lambda: automatic.soon(call))
        return result

    def _result(self, op: AnyOperation, call: Call) -> frames.Result:
        call.end_if_cancelled()
        reply = handlers()[type(op)](op, call)
        text = printable(reply.text).encode(errors="replace").decode()
        for name, backup in call.backups.items() if call.before_writing else ():
            if name != REGISTRY and backup.path.stem not in text:
                text += f"\nThe backup is {backup.path}"
        if call.has_redacted:
            text += f"\n{_REDACTION_NOTICE}"
            call.remarks.append(_REDACTION_NOTICE)
        # One that the handler overruled is not in the text.
        remarks = [line for line in dict.fromkeys(map(printable, call.remarks)) if line in text]
        problems, stores = [*self._core.settings.load().problems], self._core.stores
        if stores.is_aside(GLOBAL):
            problems.append(str(stores.refusal(GLOBAL)))
        warning = "; ".join(problems)
        return frames.Result(
            msgspec.json.encode(reply.result), text, reply.status, warning, call.plan, remarks
        )

    def _explained(self, doing: str, error: Exception) -> MargentError:
        if isinstance(error, InputError):
            return error
        _log.error("%s failed: %s", doing, describe(error))
        if is_damage(error) and not isinstance(error, DamagedError):
            with contextlib.suppress(apsw.Error, StoreError, OSError):
                for name in damage.set_aside_damaged(self._core, self._core.stores.suspects()):
                    return self._core.stores.refusal(name)
            return StoreError(f"{error}. Run `margent repair`.")
        if isinstance(error, MargentError):
            told = error
        elif isinstance(error, apsw.Error):
            told = StoreError(f"the store in {self._core.data} failed: {error}")
        elif isinstance(error, OSError):
            told = MargentError(f"{error.filename or doing}: {error.strerror or error}")
        else:
            told = MargentError(f"{doing} hit a fault in Margent; see {self._core.data / LOG}")
        cause = obstacle(error, self._core.data)
        return StoreError(f"{told}. {cause}") if cause else told
