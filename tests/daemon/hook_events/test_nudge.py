import pytest

from margent_daemon.sources.experience.instructions import teaching_in
from margent_daemon.text.clock import HOUR

TEACHING = [
    "never push to main",
    "Please always run the linter before you commit.",
    "Looks good. Also, never use `any` in this repo",
    "you should always ask before deleting files",
    "when you add an endpoint, always write a test for it",
    "- Never commit .env files",
    "* always use pnpm",
    "We always use UTC here",
    "don’t ever force-push",
    "Remember that staging is on port 5433",
    "remember: we deploy on Tuesdays\r\nthanks",
    "Can you remember that I use fish?",
    "from now on answer in German",
    "No, use pnpm",
    "I already told you not to touch the lock file",
    "that's not what I asked for",
    "stop adding comments to every line",
    "why do you keep reformatting my files?",
    "don't mock the database again!",
    f'<pasted_content id="1">{"log " * 9_000}</pasted_content id="1"> never log tokens',
]
ORDINARY = [
    "I never saw this error",
    "never seen that before",
    "Never mind, go on",
    "it always fails on CI",
    "Always the same error.",
    "the promise starts, never resolves",
    "we never get a response",
    "always-on mode is broken",
    "always use a transaction here?",
    "do you remember what the port was?",
    "I don't remember the flag",
    "Remember me checkbox is broken",
    "no, that's fine",
    "no, don't worry about it",
    "stop the server",
    "set restart: always in the compose file",
    'change the label to "Note, never share your password"',
    "change the label to 'Note, never share your password'",
    "explain `x; never use y`",
    "explain\n```\nnever call this twice\n```",
    "explain\n    never call this twice",
    "explain\n// never call this twice",
    "explain\n * Never call this twice",
    "> never push to main\nwho wrote this",
    "2026-01-02 10:00:01 WARN: never use the default password",
    "DeprecationWarning: always pass a loop",
    "src/a.py:12: never use eval",
    '<pasted_content id="1">\nNever push to main.\n</pasted_content id="1"> what is this',
    "Implement this.\n" + "The cache holds entries. Never store secrets.\n" * 50,
]


@pytest.mark.parametrize("prompt", TEACHING, ids=lambda prompt: ascii(prompt[:40]))
def test_these_teach(prompt):
    assert teaching_in(prompt)


@pytest.mark.parametrize("prompt", ORDINARY, ids=lambda prompt: ascii(prompt[:40]))
def test_these_do_not(prompt):
    assert teaching_in(prompt) is None


def test_the_nudge_is_one_line_once_an_hour_and_stores_nothing(clocked, lab):
    (line,) = lab.prompt("never push to main").splitlines()
    assert "`add`" in line
    lab.hook("SessionStart", source="compact")
    assert lab.prompt("always run the linter") == ""
    clocked.now += 1.1 * HOUR
    assert lab.prompt("always run the linter") == line
    assert lab.json("list")["total"] == 0


def test_a_notification_gets_none_and_a_setting_ends_them(lab):
    assert lab.prompt("<task-notification>Done. Never push to main.</task-notification>") == ""
    lab.text("config", "set", "nudges", "false")
    assert lab.prompt("never push to main") == ""
