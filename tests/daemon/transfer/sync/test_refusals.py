"""What a sync leaves out, and that the rest goes on."""

import json

from harness import REPOSITORY
from margent_daemon.transfer.sync import remote_format


def values(folder):
    return sorted(memory["value"] for memory in folder.json("list")["memories"])


def test_the_page_gives_the_limits():
    page = (REPOSITORY / "docs/limits.md").read_text(encoding="utf-8")
    assert f"may have {remote_format.LARGEST_PARCEL // 2**20} MB" in page
    assert f"over {remote_format.LARGEST_SENT // 2**20} MB" in page
    assert f"`{remote_format.INDEX}` over {remote_format.LARGEST_INDEX // 2**20} MB" in page


def test_what_is_too_large_or_clashes_is_named_and_the_rest_arrives(three, tmp_path, monkeypatch):
    a, b, _ = three
    monkeypatch.setattr(remote_format, "LARGEST_SENT", 1_000)
    long = a.add("essay", "word " * 300)
    for n in "1234":
        a.add(f"port {n}", n)
    done = a.json("sync")
    assert done["sent"] == 4 and f"memory {long}: it is over the limit" in done["skipped"][0]

    a.git("clone", "-q", "-b", "margent", tmp_path / "remote.git", "../edited")
    edited = a.machine.folder("edited")
    first, *_, last = sorted(edited.path.glob("parcels/*/*"))
    copied = json.loads(last.read_text().splitlines()[0])
    copied["record"]["id"] = "copy"
    first.write_text(f"{json.dumps(copied)}\r\n\n{first.read_text()}")
    edited.write("parcels/0000/big.jsonl", "x" * 1_501)
    monkeypatch.setattr(remote_format, "LARGEST_PARCEL", 1_500)
    edited.commit()
    edited.git("push", "-q")
    done = b.json("sync")
    assert (done["received"], values(b)) == (4, ["1", "2", "3", "4"])
    large, clashing = done["skipped"]
    assert "big.jsonl: it is over the limit" in large and "revisions of copy clash" in clashing

    monkeypatch.setattr(remote_format, "LARGEST_INDEX", 10)
    assert "margent.json is over the limit" in b.error("sync", status=3)
