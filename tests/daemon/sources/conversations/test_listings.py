import pytest

from transcripts import Transcript


@pytest.fixture(autouse=True)
def history(lab):
    late = Transcript(lab, "late", "2026-04-01").command("/review", "42").user("Drop redis-cli")
    late.tool("Bash", command="git push").tool("Edit", file_path=str(lab.write("a.py"))).index()
    Transcript(lab, "early", "2026-03-02").user("Try Redis").assistant("Redis works.").index()


def test_pages_add_up(lab):
    pages = [lab.json("chat", "list", "--page-size", 4, "--page", n) for n in (1, 2, 3)]
    assert [(p["total"], p["shown"], p["remaining"]) for p in pages] == [
        (6, 4, 2),
        (6, 2, 0),
        (6, 0, 0),
    ]
    assert [row["session"] for row in pages[0]["rows"]] == ["early", "early", "late", "late"]


def test_filters(lab):
    for flags, total in [
        ("--session ear", 2),
        ("--kind human", 3),
        ("--to 2026-03-02", 2),
        ("--from 2026-03-03", 4),
        ("--path a.py", 1),
    ]:
        assert lab.json("chat", "list", *flags.split())["total"] == total, flags
    assert lab.json("chat", "first", "--match", "redis")["first"]["text"] == "Try Redis"


def test_counts(lab):
    for by, groups in {
        "day": {"2026-03-02": 2, "2026-04-01": 1},
        "month": {"2026-03": 2, "2026-04": 1},
        "session": {"early": 2, "late": 1},
        "kind": {"human": 2, "assistant": 1},
    }.items():
        assert lab.json("chat", "count", "--match", "redis", "--by", by)["groups"] == groups
    for match, total in {"redis NOT try": 2, "redis-cli": 1, "red*": 3, "title:x": 0}.items():
        assert lab.json("chat", "count", "--match", match)["total"] == total
    assert "FTS5" in lab.error("chat", "count", "--match", "redis AND")


def test_commands(lab):
    assert lab.json("chat", "commands")["commands"] == {"/review": 1}
    for name, total in {"review": 1, "/review": 1, "git push": 1, "/git": 0}.items():
        assert lab.json("chat", "commands", "--command", name)["total"] == total
