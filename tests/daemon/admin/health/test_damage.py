import pytest


def spoil_records(clocked):
    """A page of them, so that the store still opens."""
    query = "SELECT pageno FROM dbstat WHERE name = 'records' AND pagetype = 'leaf' LIMIT 1"
    with clocked.core.stores.open("lab").reading() as db:
        page = db.execute(query).get
    clocked.core.stores.close_all()
    with open(store := clocked.data / "lab/margent.db", "r+b") as file:
        size = int.from_bytes(file.read(18)[16:])
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    return store.read_bytes()


@pytest.mark.parametrize("name", ["lab/margent.db", "registry.db"])
@pytest.mark.parametrize("spoilt", [lambda b: b"", lambda b: b[:9_000], lambda b: b"junk" * 999])
def test_a_ruined_store_is_set_aside_told_of_and_restored(lab, clocked, name, spoilt):
    lab.add("staging port", "5433")
    lab.text("backup")
    clocked.core.stores.close_all()
    (clocked.data / name).write_bytes(ruin := spoilt((clocked.data / name).read_bytes()))
    for words in (["list"], ["todo", "anything"]):
        assert "`margent restore --" in lab.error(*words, status=3)
    assert not (clocked.data / name).exists()
    assert "margent restore" in lab.hook("SessionStart").message
    assert "margent restore" in str(lab.json("health", "check"))
    if name != "registry.db":
        assert clocked.repository("other").add("queue", "Redis")
    kept = lab.json("restore", "--yes")["replaced"]
    assert kept["damaged"] and (clocked.data / kept["path"]).read_bytes() == ruin
    assert lab.answer("staging port") == "5433" and lab.run("health", "check").status == 0
    clocked.now += 90_000
    assert lab.hook("SessionStart").message == ""


def test_a_store_emptied_while_open_keeps_its_log(lab, clocked):
    lab.add("staging port", "5433")
    (clocked.data / "lab/margent.db").write_bytes(b"")
    assert "set aside" in lab.error("list", status=3)
    assert "`margent repair --yes`" in lab.error("restore")
    assert "no backup" in lab.text("health", "rebuild", "--yes")
    assert b"5433" in next(clocked.data.glob(".backups/lab/*.damaged-wal")).read_bytes()


@pytest.mark.parametrize(
    "meet",
    [
        lambda lab: lab.run("list"),
        lambda lab: lab.run("backup"),
        lambda lab: lab.prompt("Set aardvark0 to value0"),
    ],
)
def test_damage_met_in_use_is_set_aside_and_salvage_fills_in_from_a_backup(lab, clocked, meet):
    for n in range(6):  # each fills most of a page, so the first page is in the backup
        lab.add(f"aardvark{n}", f"value{n} " + "filler " * 25)
    lab.text("backup")
    lab.add("deploy day", "Tuesday")
    ruin = spoil_records(clocked)
    meet(lab)
    assert (clocked.data / "lab/margent.db.damaged").read_bytes() == ruin
    assert "from the backup" in lab.text("health", "rebuild", "--yes")
    assert lab.json("list")["total"] == 7 and lab.answer("deploy day") == "Tuesday"


def test_instances_go_on_without_a_damaged_global_store(lab, clocked):
    lab.add("editor", "vim", "--instance", "global")
    clocked.core.stores.close_all()
    (clocked.data / "global/margent.db").write_bytes(b"")
    lab.add("staging port", "5433")
    done = lab.run("query", "staging port")
    assert "5433" in done.stdout and "global/margent.db is damaged" in done.stderr
