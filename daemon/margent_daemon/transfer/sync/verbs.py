"""`sync` and its settings, and its row in `doctor`."""

import os
import re
from collections.abc import Iterator

from margent_daemon.projects import sync_state
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.store.stores import REGISTRY
from margent_daemon.text.clock import for_reading
from margent_daemon.text.layout import columns, counted
from margent_daemon.transfer.sync import automatic, conflicts, cursors, exchange, outbox
from margent_daemon.transfer.sync.cursors import Mark
from margent_daemon.transfer.sync.git_remote import GitRemote
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.operations import sync as ops
from margent_protocol.operations.health import Check

_URL = re.compile(r"(?:file|git|https?|ssh)://[^-].*|(?:[^@/:]+@)?[^-@/:][^@/:]*:(?!:|//).+")
_CONTROL = re.compile(r"[\x00-\x1f]")


def sync(_: ops.Sync, call: Call) -> Reply[ops.Synced]:
    done = exchange.run(call)
    result = ops.Synced(done.received, done.sent, conflicts.count(call), done.skipped)
    moved = f"Received {counted(done.received, 'change')} and sent {done.sent:,}."
    lines = [moved if done.received or done.sent else "Up to date."]
    lines += [f"Skipped {reason}" for reason in done.skipped]
    if result.conflicts:
        lines.append(f"{counted(result.conflicts, 'conflict')} to settle: {_where(call)}")
    return Reply(result, "\n".join(lines))


def set_remote(op: ops.SyncRemote, call: Call) -> Reply[ops.Standing]:
    if op.url is None and not op.remove:
        return status(ops.SyncStatus(), call)
    if op.url is not None and op.remove:
        raise InputError("give a URL or --remove, not both")
    url = None if op.url is None else _checked(call, op.url.strip())
    with exchange.locked(call):
        if (earlier := sync_state.find(call.registry())) and earlier.url != url:
            GitRemote(call, earlier.url).discard()
        sync_state.choose(call.write(REGISTRY), url)
        call.commit()
    if url is None:
        call.core.settings.put("sync_auto", False)
        return Reply(_standing(call), "This machine no longer syncs.")
    automatic.soon(call)
    text = f"The remote is {sync_state.without_credentials(url)}. `margent sync` exchanges changes."
    return Reply(_standing(call), text)


def set_auto(op: ops.SyncAuto, call: Call) -> Reply[ops.Standing]:
    if op.switch == "on":
        exchange.required_remote(call)
    call.core.settings.put("sync_auto", op.switch == "on")
    call.settings = call.core.settings.load().settings
    automatic.soon(call)
    return Reply(_standing(call), f"Automatic sync is {op.switch}.")


def set_conversations(op: ops.SyncConversations, call: Call) -> Reply[ops.Standing]:
    call.core.settings.put("sync_conversations", op.switch == "on")
    if op.switch == "on":
        text = "This machine now sends and receives conversations, which git keeps unencrypted."
    else:
        text = "Conversations now stay on this machine. The remote keeps those that it was sent."
    return Reply(_standing(call), text)


def status(_: ops.SyncStatus, call: Call) -> Reply[ops.Standing]:
    now = _standing(call)
    if not now.remote:
        return Reply(now, "This machine does not sync. `margent sync remote URL` sets that up.")
    rows = [
        ("Remote", now.remote),
        ("Automatic", "on" if now.auto else "off"),
        ("Conversations", "on" if now.conversations else "off"),
        ("Last sync", for_reading(now.last_sync) if now.last_sync else "never"),
        ("To send", counted(now.pending, "change")),
    ]
    if now.conflicts:
        rows.append(("Conflicts", f"{now.conflicts:,}: {_where(call)}"))
    if now.error:
        rows.append(("Last attempt", f"failed: {now.error}"))
    return Reply(now, columns(rows))


def check(call: Call) -> Iterator[Check]:
    if not (call.read(REGISTRY) and (chosen := sync_state.find(call.registry()))):
        return
    name, fix = sync_state.without_credentials(chosen.url), "margent sync"
    if chosen.error:
        yield Check("sync", "fault", "the last sync failed", f"{name}: {chosen.error}", fix)
    elif chosen.last_sync:
        yield Check("sync", "ok", f"last synced at {for_reading(chosen.last_sync)}", name)
    else:
        yield Check("sync", "note", "there is a remote, and no sync yet", name, fix)


def _checked(call: Call, typed: str) -> str:
    if not typed or typed.startswith("-") or _CONTROL.search(typed):
        raise InputError(f"{typed!r} is neither a git URL nor a folder")
    if _URL.fullmatch(typed):
        return typed
    if "::" in typed or "://" in typed:
        raise InputError(
            "a remote is reached by https://, ssh://, git://, user@host:path or a path"
        )
    # A disk that is not mounted yet is given in full.
    if not (os.path.isdir(folder := call.path(typed)) or os.path.isabs(typed)):
        raise NotFoundError(f"{typed} is not a folder. `git init --bare` makes a remote.")
    return folder


def _standing(call: Call) -> ops.Standing:
    chosen, settings = sync_state.find(call.registry()), call.core.settings.load().settings
    return ops.Standing(
        sync_state.named(call.registry()),
        settings.sync_auto,
        settings.sync_conversations,
        chosen.last_sync if chosen else None,
        chosen.error if chosen else None,
        _pending(call, chosen) if chosen else 0,
        conflicts.count(call),
    )


def _pending(call: Call, chosen: sync_state.Remote) -> int:
    sources = ((db, cursors.of(db)) for name in call.core.stores.names() if (db := call.read(name)))
    return sum(
        1
        for db, mark in sources
        for _ in outbox.unsent(call, db, mark if chosen.last_sync else Mark(), set())
    )


def _where(call: Call) -> str:
    return ", ".join(
        f"`margent review --instance {name}`"
        for name in call.core.stores.names()
        if (db := call.read(name)) and any(conflicts.in_store(call, name, db))
    )
