"""The gateway's servers that have a search tool, as sources."""

from collections.abc import Container

from margent_daemon.gateway import search as gateway_search
from margent_daemon.gateway import tools
from margent_daemon.gateway.register import Registration
from margent_daemon.reports.pulse.source import Item, PulseSource, Topic
from margent_daemon.runtime.call import Call
from margent_daemon.text.layout import gist
from margent_daemon.text.redaction import redact
from margent_protocol.errors import StoreError
from margent_protocol.operations.gateway import Finding, republished_name

_FINDING_CHARS = 2_000


def available(call: Call, taken: Container[str]) -> list[PulseSource[Finding]]:
    """Returns the gateway's searchable servers. One called `docs` is `docs-server`."""
    try:
        servers = tools.offered(call).values()
    except StoreError:  # `gateway list` reports it, and Margent's own sources still answer
        return []
    return [
        _source(server, f"{server.name}-server" if server.name.lower() in taken else server.name)
        for server in servers
        if server.pulse_tool
    ]


def _source(server: Registration, name: str) -> PulseSource[Finding]:
    tool = republished_name(server.name, (server.pulse_tool or "").partition(":")[0])

    def search(call: Call, topic: Topic, limit: int) -> list[Finding]:
        texts = gateway_search.search(call, server, topic.text)[:limit]
        return [Finding(tool, gist(redact(text), _FINDING_CHARS)) for text in texts]

    def show(_: Call, topic: Topic, found: Finding) -> Item:
        # "No results" is a text too, so alone it must be about the topic.
        is_sure = topic.is_mostly_in(found.text)
        return Item(found, found.text, f"from {tool}", is_sure, passage=found.text)

    def scope(call: Call) -> tuple[str, int]:
        return server.id, tools.worker_of(call, server).relayed

    return PulseSource(name, search, show, scope=scope)
