import pytest

from harness import SILENCE
from margent_daemon.sources.conversations import uses
from margent_daemon.text.clock import DAY


def bash(folder, command, session="session-1"):
    made = [{"tool_name": "Bash", "tool_input": {"command": command}}]
    return folder.hook("PostToolBatch", session, tool_calls=made)


def counted(folder, kind, *options):
    return [(p["text"], p["count"], p["sessions"]) for p in folder.json("patterns", *options)[kind]]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("grep -rnA 3 --include '*.py' 'def pay' . | head", [("search", "def pay")]),
        ("rg -t py -e one -e two src", [("search", "one"), ("search", "two")]),
        ("rg -tpy -- -flag", [("search", "-flag")]),
        ("git grep -n Refund", [("search", "Refund")]),
        ("find . -name '*.sql' | xargs grep -l drop", [("search", "*.sql"), ("search", "drop")]),
        ("KEY=1 timeout 60 pytest -q 2>&1 | grep FAILED", [("command", "pytest -q")]),
        ("cd pay && cat a.py", [("file", "pay/a.py")]),
        ("python3 -c 'print(1)'; ls; rg --files", []),
        ("python - <<EOF\ngrep word\nEOF", []),
    ],
)
def test_what_a_command_line_uses(line, expected):
    assert uses.of_call("Bash", {"command": line}) == expected


def test_counting_is_silent_goes_on_in_a_pause_and_suggests_facts(lab):
    lab.write("pay/refund.py")
    lab.text("gates", "off", "a demo")
    for session in "aab":
        line = "rg RETRY_LIMIT; sed -n 1,9p pay/refund.py; make check"
        assert bash(lab, line, session) == SILENCE
    lab.hook("PostToolUse", "c", tool_name="Grep", tool_input={"pattern": "RETRY_LIMIT"})
    bash(lab, "make once")

    assert counted(lab, "searches") == [("RETRY_LIMIT", 4, 3)]
    assert counted(lab, "files") == [("pay/refund.py", 3, 2)]
    assert counted(lab, "commands") == [("make check", 3, 2)]
    assert "--value 'make check'" in lab.text("patterns")
    lab.add("running the tests", "make check")
    suggested = [each["pattern"]["text"] for each in lab.json("patterns")["suggestions"]]
    assert suggested == ["RETRY_LIMIT", "pay/refund.py"]


def test_a_call_that_its_batch_repeats_counts_once(lab):
    given = {"file_path": str(lab.path / "a.py")}
    made = {"tool_name": "Read", "tool_input": given, "tool_use_id": "toolu_1"}
    lab.hook("PostToolUse", **made)
    lab.hook("PostToolBatch", tool_calls=[{"tool_name": "Read", "tool_input": "broken"}, made])
    assert counted(lab, "files", "--min-count", "1") == [("a.py", 1, 1)]


def test_counts_hold_no_secret_and_expire(lab):
    bash(lab, "psql postgres://app:hunter2secret@db/shop", "session-1")
    bash(lab, "make check", "session-2")
    told = lab.text("patterns", "--min-count", "1")
    assert "psql" in told and "hunter2secret" not in told
    lab.machine.now += 91 * DAY
    bash(lab, "make new")
    assert counted(lab, "commands", "--min-count", "1") == [("make new", 1, 1)]
