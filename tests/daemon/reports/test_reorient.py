from margent_daemon.text.layout import tokens_in
from transcripts import Transcript


def refunds(folder, session="refunds", **fields):
    return (
        Transcript(folder, session, **fields)
        .user("Make refunds idempotent.")
        .tool("Edit", file_path=str(folder.path / "pay/refund.py"))
        .tool("TodoWrite", todos=[{"content": "Backfill the keys", "status": "pending"}])
        .assistant("We decided to key refunds by sequence number.")
    )


def test_recent_lists_each_conversation_once_with_all_its_projects(clocked, lab):
    blog = clocked.repository("blog")
    lab.git("worktree", "add", "-q", "-b", "keys", str(clocked.home / "lab-keys"))
    both = refunds(clocked.folder("lab-keys"), gitBranch="keys")
    both.tool("Read", file_path=str(blog.path / "feed.py")).index()
    Transcript(blog, "feed", "2026-04-01").user("Fix the feed.").index()
    Transcript(blog, "script", "2026-05-01", entrypoint="sdk-cli").user("Lint it.").index()
    Transcript(blog, "empty", "2026-05-01").command("/clear").index()
    blog.text("index-chat", "--from", both.path, "--instance", "copies")

    assert [each["session"] for each in lab.json("recent")["sessions"]] == ["feed", "refunds"]
    told = lab.text("recent", "1", env={"CLAUDE_CODE_SESSION_ID": "feed"})
    assert told.endswith("lab (keys, worktree lab-keys) + blog: Make refunds idempotent.\n")
    assert lab.json("reorient", "blog")["files"] == ["feed.py"]


def test_reorient_tells_work_decisions_files_and_todos_in_under_300_tokens(clocked, lab):
    assert lab.run("reorient").status == 1
    refunds(lab).index()
    for n in range(12):
        lab.text("todo", f"Todo {n}: {'renew the certificate ' * 9}")

    text = clocked.repository("blog").text("reorient", "lab")

    for part in (
        "refunds idempotent",
        "by sequence number",
        "pay/refund.py",
        "Backfill",
        "Todo 11",
    ):
        assert part in text
    assert tokens_in(text) < 300
    assert lab.json("reorient", env={"CLAUDE_CODE_SESSION_ID": "refunds"})["sessions"] == []


def test_it_is_given_once_after_a_long_absence(lab):
    refunds(lab).index()
    script = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}
    assert "sequence number" in lab.hook("SessionStart", "script", script).context
    assert "sequence number" in lab.hook("SessionStart", source="startup").context
    assert lab.read("pay/refund.py") == ""
    assert "Recent work" not in lab.hook("SessionStart", "next").context


def test_touching_another_projects_file_names_that_project(clocked, lab):
    refunds(lab).index()
    blog = clocked.repository("blog")
    assert blog.hook("SessionStart").context == ""
    assert "margent reorient lab" in blog.read(lab.path / "pay/refund.py")


def test_nothing_is_given_after_a_short_absence(lab):
    refunds(lab, start="2027-01-13").index()
    assert "Recent work" not in lab.hook("SessionStart").context
