"""`gateway add`, `remove`, `list` and `origin`."""

import os
import shlex

from margent_daemon.gateway import search, tools
from margent_daemon.gateway.errors import WorkerError
from margent_daemon.gateway.pool import pool_of
from margent_daemon.gateway.register import Registration
from margent_daemon.gateway.worker import Worker
from margent_daemon.projects import registry
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.store.records import new_id
from margent_daemon.text.layout import counted
from margent_daemon.text.redaction import REDACTED, redact
from margent_protocol.errors import InputError
from margent_protocol.operations import gateway as ops

_WORST_FIRST: tuple[ops.State, ...] = ("failing", "starting", "ready", "asleep")
_SECRET_FLAGS = ("key", "token", "secret", "password")


def add(op: ops.GatewayAdd, call: Call) -> Reply[ops.Server]:
    pool, server = pool_of(call), _registration(op, call)
    _check_unique(server, pool.register.servers())
    try:
        if not op.unchecked:
            _try_out(call, server)
        with pool.register.changing() as servers:
            _check_unique(server, servers)
            servers.append(server)
    except BaseException:
        pool.dismiss(server)
        raise
    shown = _shown(call, server)
    tools = "its tools" if op.unchecked else counted(len(shown.tools), "tool")
    where = f"in {shown.project}" if shown.project else "everywhere"
    lines = [
        f"Added {op.name}: {tools}, offered {where} as {op.name}__TOOL.",
        "A host that allows all of Margent's tools without asking allows these too.",
    ]
    return Reply(shown, "\n".join(lines))


def _registration(op: ops.GatewayAdd, call: Call) -> Registration:
    if not ops.SERVER_NAME.fullmatch(op.name):
        raise InputError(
            f"{op.name!r} cannot name a server. Use up to 32 letters and digits, with single "
            "hyphens or underscores between them."
        )
    if any("\0" in word for word in (*op.command, *op.env)):
        raise InputError("a command or a variable cannot hold a NUL character")
    if any(pair.find("=") < 1 for pair in op.env):
        raise InputError("--env takes NAME=value")
    project, root = _project(call, op.project) if op.project else (None, None)
    (program, *words), folder = op.command, op.folder
    if not op.per_worktree:
        if os.path.dirname(program) and not (folder or project):
            # Not resolved: a venv's python is a link.
            program = os.path.abspath(os.path.join(call.caller.folder, program))
        folder = call.folder(folder) if folder else root
    elif folder and (folder.startswith("~") or os.path.isabs(folder)):
        raise InputError("with --per-worktree, --folder is relative to each worktree")
    return Registration(
        id=new_id(),
        name=op.name,
        command=[program, *words],
        env=dict(pair.split("=", 1) for pair in op.env),
        folder=folder,
        project=project,
        per_worktree=op.per_worktree,
        pulse_tool=op.pulse_tool,
        origin=op.origin,
    )


def _project(call: Call, typed: str) -> tuple[str, str]:
    """Returns a project's id and a checkout's root: the caller's, if that is one."""
    project = call.project_named(typed)
    checkouts = registry.checkouts(call.registry(), "id = ?", project.id)
    if not checkouts:
        raise InputError(f"the project {project.name} has no folder on this machine")
    checkout = next((each for each in checkouts if each.relative(call.path("."))), checkouts[0])
    call.core.projects.claim(checkout)
    call.commit()  # for a snapshot of the registry that has the claim
    return project.id, checkout.root


def _check_unique(server: Registration, servers: list[Registration]) -> None:
    if any((each.name, each.project) == (server.name, server.project) for each in servers):
        raise InputError(f"the gateway already has a server {server.name!r}; remove it first")


def _worker_to_try(call: Call, server: Registration) -> Worker:
    if server.per_worktree and server.project:  # the caller may be in another project
        folder = os.path.join(_project(call, server.project)[1], server.folder or "")
        return pool_of(call).worker(server, os.path.normpath(folder))
    return tools.worker_of(call, server)


def _try_out(call: Call, server: Registration) -> None:
    worker = _worker_to_try(call, server)
    try:
        pool_of(call).await_ready(call, worker)
    except WorkerError:
        raise InputError(f"{server.name} was not added: {worker.last_error}") from None
    if server.pulse_tool:
        search.search_tool(worker)


def remove(op: ops.GatewayRemove, call: Call) -> Reply[ops.Removed]:
    pool, server = pool_of(call), _meant(call, op.name, op.project)
    if server.origin is not None and not op.force:
        raise InputError(
            f"{op.name} was adopted. `margent gateway release {op.name}` gives it back to its "
            "host, and --force removes it for good."
        )
    with pool.register.changing() as servers:
        servers[:] = [each for each in servers if each.id != server.id]
    pool.dismiss(server)
    return Reply(ops.Removed(op.name), f"Removed {op.name}.")


def origin(op: ops.GatewayOrigin, call: Call) -> Reply[ops.Origin]:
    kept = _meant(call, op.name, op.project).origin
    text = "was not adopted" if kept is None else "was adopted; --json gives its origin"
    return Reply(ops.Origin(op.name, kept), f"{op.name} {text}.")


def _meant(call: Call, name: str, project: str | None) -> Registration:
    """Finds the server that a name means. A unique name does, even if its project has gone."""
    same = [server for server in pool_of(call).register.servers() if server.name == name]
    if len(same) == 1 and project is None:
        return same[0]
    return tools.named(call, name, call.narrowed_to(project))


def list_(_: ops.GatewayList, call: Call) -> Reply[ops.Servers]:
    servers = [_shown(call, server) for server in pool_of(call).register.servers()]
    empty = "The gateway has no servers. `margent gateway add` or `adopt` gives it one."
    return Reply(ops.Servers(servers), "\n".join(map(_described, servers)) or empty)


def _shown(call: Call, server: Registration) -> ops.Server:
    pool = pool_of(call)
    workers = pool.workers_of(server)
    tools = next((each.tools for each in workers if each.tools), pool.register.tools(server))
    if server.per_worktree:  # a worktree that was deleted is no fault
        workers = [each for each in workers if each.pid or each.has_folder()]
    return ops.Server(
        name=server.name,
        command=_without_secrets(server.command),
        env=sorted(server.env),
        folder=server.folder,
        project=call.project_name(server.project),
        per_worktree=server.per_worktree,
        pulse_tool=server.pulse_tool,
        adopted=server.origin is not None,
        tools=[tool["name"] for tool in tools or []],
        state=min((each.state for each in workers), key=_WORST_FIRST.index, default="asleep"),
        workers=[ops.Worker(w.folder, w.state, w.pid, w.restarts, w.last_error) for w in workers],
    )


def _without_secrets(command: list[str]) -> list[str]:
    return [
        REDACTED if flag.startswith("-") and flag.lower().endswith(_SECRET_FLAGS) else redact(word)
        for flag, word in zip(["", *command], command, strict=False)
    ]


def _described(server: ops.Server) -> str:
    marks = [
        server.state,
        counted(len(server.tools), "tool"),
        f"in {server.project}" if server.project else "everywhere",
        *(["per worktree"] if server.per_worktree else []),
        *(["adopted"] if server.adopted else []),
        *([f"pulse asks {server.pulse_tool}"] if server.pulse_tool else []),
    ]
    lines = [f"{server.name}: {', '.join(marks)}", f"  {shlex.join(server.command)}"]
    for worker in server.workers:
        notes = [worker.state, *([f"process {worker.pid}"] if worker.pid else [])]
        notes += [counted(worker.restarts, "restart")] if worker.restarts else []
        notes += [f"last error: {worker.last_error}"] if worker.last_error else []
        lines.append(f"  {worker.folder}: {', '.join(notes)}")
    return "\n".join(lines)
