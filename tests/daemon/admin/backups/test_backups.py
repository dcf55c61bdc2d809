import contextlib
import shlex
import shutil
import stat
from pathlib import Path

import apsw
import pytest

from margent_daemon.admin.backups import daily
from margent_daemon.runtime.backups import surplus
from margent_daemon.service.areas import SCHEMA
from margent_daemon.store import snapshots
from margent_daemon.store.backup_folder import Backup
from margent_daemon.text.clock import DAY, HOUR
from transcripts import Transcript


def listed(lab, store="lab"):
    return [each for each in lab.json("backup", "list")["backups"] if each["store"] == store]


def reasons(lab, store="lab"):
    return [each["reason"] for each in listed(lab, store)]


def later(clocked, seconds):
    clocked.now += seconds
    daily.start_if_due(clocked.core)
    clocked.core.jobs.wait(60)


def holders(clocked, text):
    files = (file for file in clocked.data.rglob("*") if file.is_file())
    clocked.core.stores.close_all()
    return [file for file in files if text in file.read_bytes()]


def test_every_table_is_classed_as_kept_or_rebuilt():
    made = set()
    for format_ in SCHEMA.formats:
        db = apsw.Connection(":memory:")
        for migration in format_.migrations:
            db.execute(migration.sql).fetchall()
        made.update(snapshots.tables(db))
    classed = [table.name for table in SCHEMA.tables]
    assert sorted(classed) == sorted(made)


def test_a_backup_has_no_index_and_a_restore_finds_everything_at_once(lab, clocked):
    lab.rule("money", "Use integer cents", "--path", "*.py")
    lab.add("staging port", "5433")
    lab.write("pay.py", "def reimburse(): pass\n")
    lab.write("docs/a.md", "# Refunds\n\nThey take a fortnight.\n")
    Transcript(lab).user("Which port does the walrus use?").index()
    for line in ("scan .", "index-docs docs", "concepts add ledger", "backup"):
        lab.text(*line.split())
    file = Path(listed(lab)[0]["path"])
    assert [stat.S_IMODE(each.stat().st_mode) for each in (file, file.parent)] == [0o600, 0o700]
    assert b"reimburse" not in file.read_bytes() and b"fortnight" not in file.read_bytes()
    lab.add("deploy day", "Tuesday")
    assert "Add --yes" in lab.text("restore") and lab.answer("deploy day") == "Tuesday"
    replaced = lab.json("restore", "--yes")["replaced"]
    assert (lab.answer("staging port"), lab.answer("deploy day")) == ("5433", None)
    assert "integer cents" in lab.edit("pay.py").context
    assert lab.json("recall", "walrus")["hits"] and lab.json("docs", "search", "fortnight")["hits"]
    assert "pay.py" in lab.text("code", "find", "reimburse")
    assert "ledger" in lab.text("concepts", "export")
    assert lab.run("health", "check").status == 0
    lab.text("restore", "--yes")
    assert lab.answer("deploy day") is None
    lab.text("restore", replaced["id"], "--yes")
    assert lab.answer("deploy day") == "Tuesday"


def test_indexing_goes_on_after_the_daemon_ended_in_a_restore(lab, clocked):
    lab.add("staging port", "5433")
    Transcript(lab).user("Which port does the walrus use?").index()
    lab.text("backup")
    stopping = clocked.core.jobs.stopping
    store, replace = clocked.core.stores, clocked.core.stores.replace
    store.replace = lambda *given: (replace(*given), stopping.set())[0]
    lab.error("restore", "--yes", status=3)
    stopping.clear()
    assert not lab.json("recall", "walrus")["hits"]
    later(clocked, 0)
    assert lab.json("recall", "walrus")["hits"] and lab.answer("staging port") == "5433"


def test_daily_backups_follow_the_clock_and_only_authored_changes(lab, clocked):
    lab.add("staging port", "5433")
    later(clocked, 0)
    assert reasons(lab) == reasons(lab, "registry.db") == ["daily"]
    lab.write("pay.py", "def refund(): pass\n")
    lab.text("scan", ".")
    lab.add("deploy day", "Tuesday")
    later(clocked, DAY - HOUR)
    assert len(reasons(lab)) == 1
    later(clocked, HOUR)
    assert len(reasons(lab)) == 2
    with clocked.core.stores.open("lab").writing() as db:
        db.execute("DELETE FROM code_files")
    later(clocked, DAY)
    later(clocked, DAY)
    assert len(reasons(lab)) == 2
    lab.add("queue", "Redis")
    lab.text("config", "set", "backup_daily", "false")
    later(clocked, DAY)
    assert len(reasons(lab)) == 2


def test_an_unchanged_store_is_covered_by_its_last_good_backup(lab, clocked, monkeypatch):
    lab.add("staging port", "5433")
    later(clocked, 0)
    [daily_one], copied, write = listed(lab), [], snapshots.write
    monkeypatch.setattr(snapshots, "write", lambda *args: copied.append(args) or write(*args))
    for _ in range(2):
        said = lab.text("backup", "--instance", "lab")
        [kept] = listed(lab)
        assert said.startswith("1 store unchanged") and kept["id"] in said and not copied
        assert (kept["at"], kept["reason"]) == (daily_one["at"], "manual")
        clocked.core.stores.close_all()
    Path(kept["path"]).write_bytes(bytes(kept["bytes"]))
    assert lab.text("backup", "--instance", "lab").startswith("Backed up 1 store")
    lab.add("queue", "Redis")
    assert lab.text("backup", "--instance", "lab").startswith("Backed up 1 store")
    assert len(listed(lab)) == 3


def test_what_cannot_be_backed_up_is_not_destroyed_and_the_user_is_told(lab, clocked):
    lab.add("staging port", "5433")
    clocked.folder(".margent/.backups/lab")
    (clocked.data / ".backups/lab").rmdir()
    (obstacle := clocked.data / ".backups/lab").touch()
    assert "cannot be backed up" in lab.error("projects", "forget", "lab", "--yes", status=3)
    assert lab.answer("staging port") == "5433"
    for _ in range(3):
        later(clocked, HOUR)
    assert "daily backup keeps failing" in lab.hook("SessionStart").message
    assert reasons(lab, "registry.db") == ["daily"]
    obstacle.unlink()
    lab.text("backup")
    assert lab.run("health", "check").status == 0


def test_rotation_spares_each_stores_newest_and_prefers_those_made_by_hand():
    def ages(cap, *backups):
        made = [Backup(-age, *each.split(), Path(), 10) for age, each in enumerate(backups)]
        return [-each.at for each in surplus(made, cap)]

    some = ("a daily", "a daily", "a daily", "a manual", "b daily")
    assert [ages(cap, *some) for cap in (50, 40, 30, 0)] == [[], [2], [2, 1], [2, 1, 3]]
    assert ages(10**6, *["a before-x"] * 15, "a daily", *["a manual"] * 20) == [14]


def test_the_cap_is_a_setting_and_a_clock_that_goes_back_loses_nothing(lab, clocked):
    lab.text("config", "set", "backup_max_mb", "0")
    for value in ("5433", "5434"):
        lab.add(f"port {value}", value)
        lab.text("backup")
        clocked.now -= DAY
    (only,) = listed(lab)
    assert b"5434" in Path(only["path"]).read_bytes()


@pytest.mark.parametrize(
    "loss", ["projects forget lab --yes", "instances remove lab --yes", "lab", "registry.db"]
)
def test_a_plain_restore_in_the_folder_undoes_a_loss(lab, clocked, loss):
    lab.rule("money", "Use integer cents", "--path", "*.py")
    if " " in loss:
        lab.text(*loss.split())
        assert len(listed(lab)) == 1
    else:
        lab.text("backup")
        clocked.core.stores.close_all()
        (shutil.rmtree if loss == "lab" else Path.unlink)(clocked.data / loss)
    assert lab.edit("pay.py").context == ""
    lab.text("restore", "--yes")
    assert "integer cents" in lab.edit("pay.py", session="next").context


def test_a_backup_of_the_released_format_is_listed_and_restored(lab, clocked):
    lab.add("staging port", "5433")
    old = clocked.core.stores.backups.new_path("lab", "daily")
    with contextlib.closing(apsw.Connection(str(old))) as db:
        db.execute(clocked.core.stores.format_of("lab").migrations[0].sql)
        db.execute("ATTACH ? AS live", (str(clocked.data / "lab/margent.db"),))
        db.execute("INSERT INTO main.records SELECT * FROM live.records; PRAGMA user_version = 12")
    before = old.read_bytes()
    lab.text("restore", listed(lab)[0]["id"], "--instance", "copy", "--yes")
    assert lab.answer("staging port", "--instance", "copy") == "5433"
    assert old.read_bytes() == before


def test_a_bad_backup_is_refused_or_passed_over(lab, clocked):
    lab.add("staging port", "5433")
    assert "no sound backup" in lab.error("restore", "--yes")
    for day in ("Monday", "Tuesday"):
        lab.add("deploy day", day)
        lab.text("backup")
    newest, older = listed(lab)
    assert "several ids" in lab.error("restore", "lab/")
    assert "there is no backup" in lab.error("restore", " ")
    assert "not the registry's" in lab.error("restore", newest["id"], "--registry")
    for content in (b"", b"text", Path(newest["path"]).read_bytes()[:20_000]):
        Path(newest["path"]).write_bytes(content)
        assert "cannot be restored" in lab.error("restore", newest["path"], "--yes")
    assert lab.json("restore")["backup"] == older
    apsw.Connection(older["path"]).pragma("user_version", 9_999)
    assert "newer Margent" in lab.error("restore", "--yes", status=3)
    assert lab.answer("staging port") == "5433"


def test_purging_makes_no_backup_and_names_just_those_with_the_text(lab, clocked):
    lab.add("staging port", "5433")
    lab.text("backup")
    secret = lab.add("diagnosis", "zygomatic")
    lab.text("backup")
    lab.text("forget", secret)
    holder, clean = listed(lab)
    (line,) = lab.json("purge", "--yes")["remains"]
    assert listed(lab) == [holder, clean] and clean["id"] not in line
    lab.text(*shlex.split(line.partition(": margent ")[2]))
    assert listed(lab) == [clean] and holders(clocked, b"zygomatic") == []


def test_erasing_a_conversation_reaches_backups_and_names_damaged_files(lab, clocked):
    transcript = Transcript(lab)
    for _ in range(4):
        transcript.user("The `ZygomaticArch` service needs the ZygomaticArch token.")
    transcript.index()
    assert "zygomatic" in lab.text("concepts", "export").lower()
    lab.text("backup")
    clocked.core.stores.close_all()
    with open(clocked.data / "lab/margent.db", "r+b") as store:
        store.write(b"junk")
    lab.text("restore", "--yes")
    erased = lab.json("chat", "forget", "--match", "zygomatic", "--yes")
    assert erased["backups"] == 1 and reasons(lab) == ["set-aside", "manual"]
    lab.text(*shlex.split(erased["remains"][0].partition(": margent ")[2]))
    assert holders(clocked, b"ygomatic") == []


def test_a_sync_after_a_restore_catches_up_and_the_advice_on_erasing_works(lab, clocked):
    lab.git("init", "-q", "--bare", remote := clocked.root / "remote.git")
    lab.text("sync", "remote", remote)
    lab.add("staging port", "5433")
    for verb in ("sync", "backup"):
        lab.text(verb)
    secret = lab.add("diagnosis", "zygomatic")
    lab.text("sync")
    assert "brings back those that were added" in lab.text("restore", "--yes")
    lab.text("restore", "--registry", "--yes")
    lab.add("queue", "Redis")
    lab.text("sync")
    assert lab.json("list")["total"] == 3
    for verb in ("share", "unshare", "forget"):
        lab.text(verb, secret)
    said = lab.text("purge", "--yes")
    assert str(remote) in said and ".margent/diagnosis.md" in said
    lab.text("sync")
    lab.git("-C", remote, "update-ref", "-d", "refs/heads/margent")
    lab.git("-C", remote, "gc", "-q", "--prune=now")
    lab.text("sync")
    for repository in (remote, clocked.data / ".sync"):
        objects = lab.git("-C", repository, "log", "--all", "--patch", "--text")
        assert "Redis" in objects and "zygomatic" not in objects
