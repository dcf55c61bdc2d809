"""The areas that make up the daemon, and their handlers and tables taken together."""

import functools

from margent_daemon.admin import area as admin
from margent_daemon.admin import migrations
from margent_daemon.gateway import area as gateway
from margent_daemon.guard import area as guard
from margent_daemon.hook_events import area as hook_events
from margent_daemon.reports import area as reports
from margent_daemon.runtime.area import Area, Handler
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.search import area as search
from margent_daemon.sources.code import area as code
from margent_daemon.sources.concepts import area as concepts
from margent_daemon.sources.conversations import area as conversations
from margent_daemon.sources.docs import area as docs
from margent_daemon.sources.experience import area as experience
from margent_daemon.sources.memory import area as memory
from margent_daemon.store.schema import Schema
from margent_daemon.transfer import area as transfer
from margent_daemon.workflow import area as workflow
from margent_protocol.declaration import AnyOperation
from margent_protocol.operations.pages import AnswerPage, ReadPage


def _read_page(op: ReadPage, call: Call) -> Reply[AnswerPage]:
    page = call.core.long_answers.page(op.id)
    return Reply(page, page.text)


AREAS = (
    Area(lambda: {ReadPage: _read_page}),
    admin.AREA,
    search.AREA,
    memory.AREA,
    conversations.AREA,
    code.AREA,
    docs.AREA,
    concepts.AREA,
    experience.AREA,
    guard.AREA,
    workflow.AREA,
    hook_events.AREA,
    reports.AREA,
    gateway.AREA,
    transfer.AREA,
)
SCHEMA = Schema(
    [table for area in AREAS for table in area.tables],
    [kind for area in AREAS for kind in area.records],
    [portable for area in AREAS for portable in area.portables],
    migrations.STORE,
    migrations.REGISTRY,
)


@functools.cache
def handlers() -> dict[type[AnyOperation], Handler]:
    return {op: handler for area in AREAS for op, handler in area.handlers().items()}
