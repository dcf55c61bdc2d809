"""While a long write, such as an import, holds a store."""

import contextlib
import shlex
import threading

import pytest

from harness import PATIENCE_SECONDS
from margent_daemon.store import database
from margent_protocol import catalogue
from margent_protocol.declaration import Effect
from transcripts import Transcript

READS = [
    op.declared.example
    for op in catalogue.OPERATIONS.values()
    if op.declared.effect is Effect.READS and not op.declared.local
]


@pytest.fixture
def stocked(lab):
    lab.write("pay/tax.py", "def rate():\n    return 7\n")
    lab.write("docs/tax.md", "# Tax\n\nThe tax rate is rounded down.\n")
    lab.write("CLAUDE.md", "Use tabs.\n")
    lab.text("scan", ".")
    lab.text("index-docs", "docs")
    lab.text("rules", "import", ".")
    lab.add("tax rate", "7 percent")
    lab.rule("money", "Use integer cents", "--path", "pay/**")
    Transcript(lab).user("What is the tax rate?").assistant("The tax rate is 7.").index()
    lab.write("pay/tax.py", "def rate():\n    return 8\n")
    lab.write("docs/tax.md", "# Tax\n\nThe tax rate is rounded up.\n")
    lab.write("CLAUDE.md", "Use spaces.\n")
    return lab


@contextlib.contextmanager
def writers_held(machine, monkeypatch):
    """Yields the stores whose writer this thread has waited for as a write would."""
    taken, done, waited = threading.Event(), threading.Event(), []
    exclusively = database.Database.exclusively

    def hold():
        stores = machine.core.stores
        with stores.open("lab").writing(), stores.open("global").writing():
            taken.set()
            done.wait()

    def watched(store, patience=None):
        is_ours = threading.current_thread() is threading.main_thread()
        is_held = store.write_lock.is_held_for(0) and store.path.name == "margent.db"
        if is_ours and is_held and not patience:
            waited.append(store.path)
            raise database.BusyError("it would have waited")
        return exclusively(store, patience)

    machine.drains_jobs = False
    holder = threading.Thread(target=hold)
    holder.start()
    taken.wait()
    monkeypatch.setattr(database.Database, "exclusively", watched)
    try:
        yield waited
    finally:
        done.set()
        holder.join()
        machine.core.jobs.wait(PATIENCE_SECONDS)
        machine.drains_jobs = True


def test_every_read_is_answered(stocked, monkeypatch):
    with writers_held(stocked.machine, monkeypatch) as waited:
        answers = {line: stocked.run(*shlex.split(line)[1:]) for line in READS}
    assert {line: done.stderr for line, done in answers.items() if done.status == 3} == {}
    assert not waited


def test_what_reads_and_hooks_note_in_passing_is_written_afterwards(stocked, monkeypatch):
    talk = Transcript(stocked, "session-1").user("Make refunds idempotent.").write()
    with writers_held(stocked.machine, monkeypatch) as waited:
        assert stocked.answer("tax rate") == "7 percent"
        assert stocked.answer("the walrus port") is None
        known = stocked.json("pulse", "tax rate")
        assert known["memories"] and known["docs"] and not known["left_out"]
        assert "rate" in stocked.text("code", "find", "rate")
        stocked.hook("SessionStart", source="startup")
        assert "integer cents" in stocked.edit("pay/tax.py").context
        stocked.hook("PreCompact", transcript_path=str(talk))
    assert not waited
    assert "walrus" in stocked.text("gaps")
    assert "idempotent" in stocked.hook("SessionStart", source="compact").context
