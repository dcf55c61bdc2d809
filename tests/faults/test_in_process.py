import os

import apsw
import pytest
import trio
import trio.testing

from faults.kills import locked
from gateways import add_faulty, where
from harness import eventually
from margent_daemon.runtime.call import Call, Caller
from margent_daemon.runtime.core import Core
from margent_daemon.service.peer import Peer
from margent_daemon.store import database
from margent_daemon.store.failure_causes import obstacle
from margent_daemon.text.clock import DAY
from margent_protocol import frames


def test_a_locked_store_is_named_and_can_be_read(lab, clocked, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_MILLISECONDS", 50)
    lab.add("port", "8443")
    with locked(store := clocked.data / "lab/margent.db"):
        refusal = lab.error("todo", "refused", status=3)
        assert str(store) in refusal and "Another program has locked" in refusal
        for read in (["query", "port"], ["pulse", "port"]):
            done = lab.run(*read)
            assert "8443" in done.stdout and done.status == 0
    assert lab.json("todos")["todos"] == [] and lab.add("host", "example.com")


def test_a_locked_registry_does_not_hold_up_a_verdict(lab, clocked, monkeypatch):
    lab.add("port", "8443")
    monkeypatch.setattr(database.time, "sleep", lambda _: pytest.fail("the hook waited"))
    with locked(clocked.data / "registry.db"):
        assert lab.bash("rm -rf ~").decision == "deny"


def test_rules_and_bans_hold_while_the_registry_is_locked(lab, clocked):
    lab.add("money", "Use cents", "--kind", "rule", "--path", "pay/**", "--hold")
    lab.add(
        "debugger", "None in commits", "--kind", "rule", "--path", "*.js", "--forbid", "debugger"
    )
    with locked(clocked.data / "registry.db"):
        heard = lab.edit("pay/tax.py")
        assert "Use cents" in heard.context and heard.decision == ""  # no retry could pass a hold
        assert lab.edit("app.js", new="debugger").decision == "deny"
    assert lab.edit("pay/tax.py").decision == "deny"


def test_a_vague_failure_is_put_down_to_the_disk_only_if_it_is_full_or_read_only(
    tmp_path, monkeypatch
):
    assert obstacle(apsw.IOError(), tmp_path) is None
    assert "is full" in obstacle(apsw.FullError(), tmp_path)
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert "is read-only" in obstacle(apsw.CantOpenError(), tmp_path)
    assert obstacle(apsw.SQLError(), tmp_path) is None


def test_a_store_cut_short_while_open_is_named_and_mended(lab, clocked):
    lab.add("port", "8443")
    lab.text("backup")
    clocked.core.stores.close_all()
    lab.text("list")
    os.truncate(store := clocked.data / "lab/margent.db", store.stat().st_size // 2)
    assert f"{store} is damaged" in lab.error("add", "--term", "t", "--value", "v", status=3)
    lab.text("health", "rebuild", "--yes")
    assert lab.answer("port") == "8443"


def test_a_call_can_go_on_after_a_part_has_failed(lab, clocked):
    lab.add("port", "8443")
    call, ran = Call(clocked.core, Caller(str(lab.path), {})), []
    with pytest.raises(ValueError, match="a part"), call.transaction():
        call.read("lab")
        call.write("lab")
        call.after_commit(lambda: ran.append("although nothing was committed"))
        raise ValueError("a part")
    with call.transaction():
        assert call.read("lab").execute("SELECT count(*) FROM records").get == 1
        assert call.write("lab").in_transaction
    assert ran == []


def test_an_unfinished_backup_is_deleted_at_the_next_start(lab, clocked):
    lab.add("port", "8443")
    lab.text("backup")
    (backup,) = clocked.core.stores.backups.sound("lab")
    backup.path.with_suffix(".partial").write_text("port 8443")
    Core(clocked.data, clocked.core.clock, clocked.core.schema)
    assert list(backup.path.parent.glob("*Z-*")) == [backup.path]


def test_a_broken_config_file_leaves_the_last_settings_in_force(lab, clocked):
    lab.text("config", "set", "guard_commands.make deploy", "block")
    config = clocked.data / "config.toml"
    config.write_bytes(config.read_bytes()[:-4])
    assert str(config) in lab.run("todos").stderr
    assert lab.bash("make deploy").decision == "deny"


def test_a_clock_that_goes_back_does_not_prolong_a_pause(lab, clocked):
    lab.text("gates", "off", "a rename")
    clocked.now -= 30 * DAY
    assert lab.json("gates", "status")["on"]


def test_a_clock_that_jumps_ends_no_gateway_worker(lab, clocked):
    add_faulty(lab)
    before, ticks = where(lab), []
    clocked.core.clock = lambda: clocked.now + 30 * DAY
    clocked.core.steady_clock = lambda: ticks.append(None) or clocked.now
    eventually(lambda: len(ticks) > 3)
    assert where(lab) == before


async def test_a_caller_that_stalls_in_a_frame_is_given_up(autojump_clock):
    ours, theirs = trio.testing.memory_stream_pair()
    await theirs.send_all(b"\0\0\0\x09half")
    assert await Peer(ours).receive() is None


async def test_a_caller_that_does_not_read_is_hung_up_on(autojump_clock):
    ours, theirs = trio.testing.lockstep_stream_pair()
    peer = Peer(ours)
    assert not await peer.send(frames.Printed(b"an answer"))
    assert await peer.receive() is None
    await theirs.receive_some()  # what had been sent by then
    assert await theirs.receive_some() == b""
