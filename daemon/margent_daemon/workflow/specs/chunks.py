"""`spec template`, `spec chunks`, `spec chunk` and `spec dispatch`."""

import os
from collections.abc import Iterator
from pathlib import Path

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.text.layout import columns, counted
from margent_daemon.workflow.specs import chunk_files, spec, templates
from margent_daemon.workflow.specs.plan import Plan
from margent_protocol.errors import InputError
from margent_protocol.operations import specs as ops

_MOST_CHUNKS = 500  # each repeats the header and the observations before it
_NO_CHUNKS = "{} has no chunks. Give each a heading such as `## Chunk 1: Title`."


def template(op: ops.SpecTemplate, call: Call) -> Reply[ops.Template]:
    text = templates.TEMPLATES[op.kind]
    return Reply(ops.Template(text), text.rstrip())


def chunks(op: ops.SpecChunks, call: Call) -> Reply[ops.Chunks]:
    found = Plan(spec.read(Path(call.path(op.plan)))).chunks
    rows = [(str(c.number), f"lines {c.start_line}-{c.end_line}", c.title) for c in found]
    text = columns(rows) if found else _NO_CHUNKS.format(op.plan)
    return Reply(ops.Chunks(found), text, int(not found))


def chunk(op: ops.SpecChunk, call: Call) -> Reply[ops.Assignment]:
    for assignment in _assignments(op, call):
        if assignment.chunk.number == op.number:
            return Reply(assignment, assignment.text)
    raise InputError(f"{op.plan} has no chunk {op.number}; `margent spec chunks` lists them")


def dispatch(op: ops.SpecDispatch, call: Call) -> Reply[ops.Dispatched]:
    assignments = list(_assignments(op, call))
    beside, name = os.path.split(op.plan)  # of a linked plan, beside the link
    written, removed = chunk_files.write(
        Path(call.path(beside or "."), "chunks"), name, assignments
    )
    shown = os.path.join(beside, "chunks", "")
    result = ops.Dispatched([shown + n for n in written], [shown + n for n in removed])
    lines = [f"Wrote {counted(len(written), 'chunk')}:", *(f"  {f}" for f in result.written)]
    return Reply(result, "\n".join([*lines, *(f"Removed outdated {f}" for f in result.removed)]))


def _assignments(op: ops.SpecChunk | ops.SpecDispatch, call: Call) -> Iterator[ops.Assignment]:
    plan = Plan(spec.read(Path(call.path(op.plan))))
    if not plan.chunks:
        raise InputError(_NO_CHUNKS.format(op.plan))
    if len(plan.chunks) > _MOST_CHUNKS:
        raise InputError(f"{op.plan} has over {_MOST_CHUNKS} chunks; split it")
    has_preamble = call.settings.spec_preamble if op.preamble is None else op.preamble
    log = call.settings.spec_command_log if op.command_log is None else op.command_log
    opening = [
        templates.PREAMBLE if has_preamble else "",
        templates.COMMAND_LOG.format(log) if log.strip() else "",
        plan.header(),
    ]
    observations = plan.observations()
    for position, one in enumerate(plan.chunks):
        earlier = [f"### {source}\n\n{text}" for at, source, text in observations if at <= position]
        heading = "## Earlier observations" if earlier else ""
        parts = [*opening, heading, *earlier, plan.text_of(one)]
        yield ops.Assignment(one, "\n\n".join(filter(None, parts)))
