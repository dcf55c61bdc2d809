"""The real Claude Code's hooks tell how each command ended, with no transcript to go by."""

from host.real_host import Call

KNOWN = {"git status --nope": False, "git branch --nope": False, "git status --short": True}


def test_a_failure_is_known_also_behind_a_pipe_and_a_denied_command_is_not(claude, shop):
    lines = ["git status --nope", "git branch --nope 2>&1 | head -1", "git status --short"]
    calls = [Call("Bash", {"command": line}) for line in [*lines, "git clean -fdx"]]
    claude(shop, "Look around", calls, args=["--no-session-persistence", "--allowedTools", "Bash"])

    found = shop.json("patterns", "--min-count", "1")["commands"]
    assert {each["text"]: each["works"] for each in found} == KNOWN | {"git clean -fdx": None}


def test_a_command_that_was_not_allowed_has_no_outcome_in_the_transcript_either(claude, shop):
    claude(shop, "Look around", [Call("Bash", {"command": "make $(echo all)"})])
    shop.text("index-chat")
    found = shop.json("patterns", "--min-count", "1")["commands"]
    assert [each["works"] for each in found] == [None]
