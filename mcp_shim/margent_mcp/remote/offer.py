"""The stdio server's tools or, when read-only, those of them that only read.

A gateway tool only reads if its server says so with `readOnlyHint`.
"""

from collections.abc import Awaitable, Callable
from typing import Any

from margent_mcp import gateway, messages, tools
from margent_mcp.remote.calls import ask
from margent_protocol import catalogue
from margent_protocol.declaration import Effect

Definition = dict[str, Any]
Report = Callable[[float, float | None, str | None], Awaitable[None]]

_READ_ONLY = "This connection is read-only"
_READERS = {name: op for name, op in tools.BY_NAME.items() if op.declared.effect is Effect.READS}
_MORE_THAT_READS = {
    "description": tools.description_of_more(_READERS),
    "annotations": {"readOnlyHint": True, "openWorldHint": False},
}


class Offer:
    def __init__(self, instance: str | None, read_only: bool) -> None:
        self._instance = instance
        self._read_only = read_only

    @property
    def instructions(self) -> str:
        caveat = f" {_READ_ONLY}, so nothing can be added." if self._read_only else ""
        return tools.INSTRUCTIONS + caveat

    async def definitions(self) -> list[Definition]:
        own, relayed = tools.definitions(), await self._relayed(new_session=True)
        if not self._read_only:
            return own + relayed
        own = [tool | _MORE_THAT_READS if tool["name"] == catalogue.MORE else tool for tool in own]
        return list(filter(_only_reads, own + relayed))

    async def call(self, name: str, arguments: dict[str, Any], report: Report) -> messages.Message:
        """A message with a `result` or an `error`. An unknown tool raises InputError."""
        if order := gateway.order_for(name, arguments):
            return await self._relay(name, order, report)
        wanted = tools.interpret(name, arguments)
        if isinstance(wanted, tools.Reply):
            is_listing = name == catalogue.MORE and not (wanted.is_error or arguments.get("op"))
            if self._read_only and is_listing:
                wanted = tools.listing(_READERS)
            return messages.tool_result(0, wanted)
        if self._read_only and catalogue.find(wanted.op).declared.effect is not Effect.READS:
            return _refusal(wanted.op)
        reported = -1

        async def on_progress(text: str, done: int, total: int) -> None:
            nonlocal reported
            if done > reported:  # MCP's progress may only rise
                reported = done
                await report(done, total or None, text)

        return messages.answered(0, await ask(wanted, self._instance, on_progress))

    async def _relay(self, name: str, order: tools.Order, report: Report) -> messages.Message:
        if self._read_only:
            offered = await self._relayed(new_session=False)
            if not any(tool["name"] == name and _only_reads(tool) for tool in offered):
                return _refusal(name)

        async def on_progress(text: str, *_: int) -> None:
            told = gateway.progress(text)
            await report(told["progress"], told.get("total"), told.get("message"))

        return messages.relayed(0, await ask(order, self._instance, on_progress))

    async def _relayed(self, *, new_session: bool) -> list[Definition]:
        answer = await ask(gateway.listing(new_session=new_session), self._instance)
        return gateway.definitions(answer)


def _only_reads(tool: Definition) -> bool:
    return (tool.get("annotations") or {}).get("readOnlyHint") is True


def _refusal(name: str) -> messages.Message:
    text = (
        f"{_READ_ONLY}, and {name[:100]} is not known to only read. "
        "The user can start `margent serve-http --allow-writes`."
    )
    return messages.tool_result(0, tools.Reply(text, is_error=True))
