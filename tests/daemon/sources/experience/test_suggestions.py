import pytest

from harness import eventually
from margent_daemon.sources.experience.gists import gist_of, relation
from margent_daemon.sources.experience.instructions import instructions_in
from margent_daemon.text.clock import DAY
from transcripts import Transcript

AGENT = {"CLAUDECODE": "1"}


def say(lab, text, day, **fields):
    said = Transcript(lab, start=f"2026-03-{day:02}T09:00:00", **fields).user(text)
    said.index()
    return said


def listed(lab):
    return lab.json("suggestions")["suggestions"]


def brief(lab, session):
    """The part of a session's start that quotes instructions."""
    context = lab.hook("SessionStart", session, source="startup").context
    return context.partition("in more than one earlier session:")[2].split("\n\n")[0]


def say_twice(lab):
    say(lab, "ok, don't commit to master directly", 2)
    return say(lab, "Looks good. Never push to main.", 4)


@pytest.mark.parametrize(
    "text",
    [
        "use uv not pip",
        "use uv, not pip",
        "we only do patch releases",
        "don't commit to master",
        "run the linter before every commit",
        "whenever you add a flag, update the man page",
        "all migrations must be reversible",
        "keep your answers short",
        "we don't use lodash",
        "ask me before deleting files",
        "you must use bun, not npm",
        "add to CLAUDE.md that we squash merge",
    ],
)
def test_these_last(text):
    assert [found.text for found in instructions_in(text)] == [text]


@pytest.mark.parametrize(
    "text",
    [
        "write a commit message but don't commit it",
        "don't run the tests yet",
        "do not add a border to the card",
        "use the blue icon instead of the red one",
        "you should never have pushed",
        "we use a cache for the lookups",
        "we should add tests for the parser",
        "should we always squash commits",
        "Implement this plan:\n# Plan\nNever store secrets.",
        "> Should I never push to main?\nyes",
    ],
)
def test_these_do_not(text):
    assert not list(instructions_in(text))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("use uv not pip", "don't use pip", "same"),
        ("never skip the tests", "always run tests", "same"),
        ("never push to main", "fix it in a feature branch, not master", "same"),
        ("use uv not pip", "use poetry instead of uv", "opposite"),
        ("always use tabs", "always use spaces", "opposite"),
        ("never push to main", "you can push to main now", "opposite"),
        ("never commit to main", "never commit secrets", None),
        ("always run tests before you commit", "always run lint before you commit", None),
    ],
)
def test_wordings_are_compared(first, second, expected):
    gists = [gist_of(next(instructions_in(text)).clause) for text in (first, second)]
    assert relation(*gists) == expected


def test_a_rejection_is_suggested_and_accepted_with_its_source(lab):
    said = Transcript(lab).user("Add requests").reject("no, use uv not pip", command="pip install")
    said.index()
    (found,) = listed(lab)
    assert (found["text"], found["uuid"]) == ("use uv not pip", said.records[-1]["uuid"])
    assert f"margent suggestions accept {found['id']}" in lab.run("review").stdout
    assert "use uv" not in brief(lab, "once")
    for verb in ("accept", "dismiss"):
        assert lab.run("suggestions", verb, found["id"], env=AGENT).status
    memory = lab.json("suggestions", "accept", found["id"][:5], "--text", "Install with uv")[
        "memory"
    ]
    assert (memory["kind"], memory["value"]) == ("rule", "Install with uv")
    assert memory["source"] == f"conversation {said.session} on 2026-03-02"
    assert listed(lab) == []


def test_what_was_said_twice_is_quoted_until_dismissed(lab):
    say_twice(lab)
    assert '- 2026-03-04: "Never push to main."' in brief(lab, "a")
    (found,) = listed(lab)
    assert found["id"] in lab.text("why")
    lab.text("suggestions", "dismiss", found["id"])
    say(lab, "never commit to main", 6)
    assert listed(lab) == []
    assert brief(lab, "b") == ""


def test_a_dismissal_is_exported_and_outlasts_a_repair(shop):
    say_twice(shop)
    id_ = listed(shop)[0]["id"]
    shop.text("suggestions", "dismiss", id_)
    shop.text("export", "all.jsonl")
    assert id_ in (shop.path / "all.jsonl").read_text()
    shop.text("repair")
    assert listed(shop) == []


def test_a_general_wording_is_preferred_to_a_later_example(lab):
    say(lab, "never push to main", 2)
    say(lab, "fix it in a feature branch, not master", 4)
    assert '2026-03-02: "never push to main"' in brief(lab, "a")


def test_the_stop_hook_is_enough(lab):
    for day in (2, 4):
        path = Transcript(lab, start=f"2026-03-0{day}T09:00:00").user("use uv not pip").write()
        lab.hook("Stop", transcript_path=str(path))
    eventually(lambda: "use uv not pip" in brief(lab, "a"))


def test_something_later_reverses_it_whenever_that_is_read(lab):
    say(lab, "you can push to main now", 9)
    say_twice(lab)
    assert listed(lab) == []
    assert brief(lab, "a") == ""


def test_a_forks_copy_is_not_a_second_time(lab):
    say(lab, "never push to main", 2)
    say(lab, "never push to main", 2)
    assert [found["sessions"] for found in listed(lab)] == [1]


def test_scripts_and_subagents_are_not_the_user(lab):
    say(lab, "never push to main", 2, entrypoint="sdk-cli")
    say(lab, "always use pnpm", 3, isSidechain=True, agentId="a1")
    assert listed(lab) == []


def test_what_a_memory_says_is_not_suggested(lab):
    say_twice(lab)
    lab.rule("branches", "Open a pull request. Do not commit to master.")
    assert listed(lab) == []
    assert brief(lab, "a") == ""


def test_it_is_erased_with_its_conversation(lab):
    latest = say_twice(lab)
    lab.text("chat", "forget", "--session", latest.session, "--yes")
    assert brief(lab, "a") == ""
    assert [found["text"] for found in listed(lab)] == ["don't commit to master directly"]
    files = [file for file in lab.machine.data.rglob("*.db*") if file.is_file()]
    assert files
    assert not any(b"Never push" in file.read_bytes() for file in files)


def test_a_restored_backup_has_it(lab):
    say_twice(lab)
    backup = lab.json("backup")
    lab.text("restore", backup["backups"][0]["id"], "--yes")
    assert "Never push to main." in brief(lab, "a")


@pytest.mark.parametrize("setting", ["learning", "capture"])
def test_a_setting_silences_it(lab, setting):
    say_twice(lab)
    lab.text("config", "set", setting, "false")
    assert lab.hook("SessionStart", source="startup")[-1] == ""
    assert brief(lab, "a") == ""


def test_the_user_hears_of_new_ones_once_a_day(clocked, lab):
    def notice(env=None):
        return lab.hook("SessionStart", source="startup", env=env)[-1]

    say(lab, "never push to main", 2)
    assert notice({"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}) == ""
    assert "never push to main" in notice()
    say(lab, "always use pnpm", 3)
    assert notice() == ""
    clocked.now += 1.1 * DAY
    assert "always use pnpm" in notice()
    clocked.now += 1.1 * DAY
    assert notice() == ""


def test_a_pause_silences_it(lab):
    say_twice(lab)
    lab.text("gates", "off", "a demo")
    assert brief(lab, "a") == ""


def test_suggestions_and_dismissals_follow_their_project(clocked, lab):
    say(lab, "always use pnpm", 1)
    lab.text("suggestions", "dismiss", listed(lab)[0]["id"])
    say_twice(lab)
    clocked.repository("other").add("port", "8443")
    lab.text("instances", "merge", "lab", "other", "--yes")
    assert [(each["text"], each["sessions"]) for each in listed(lab)] == [
        ("Never push to main.", 2)
    ]


def test_an_ignored_folder_teaches_nothing_and_can_run_index_chat(clocked, lab):
    private = clocked.repository("private")
    lab.text("projects", "ignore", private.path)
    Transcript(private).user("never push to main").write()
    assert private.json("index-chat")["messages"] == 0
    assert listed(lab) == []


def test_an_undone_dismissal_outlasts_an_earlier_copy_of_it(lab, tmp_path):
    Transcript(lab).user("Always use uv, not pip.").index()
    (suggestion,) = lab.json("suggestions")["suggestions"]
    lab.text("suggestions", "dismiss", suggestion["id"])
    lab.text("export", tmp_path / "earlier.jsonl")
    lab.machine.now += 1
    lab.text("suggestions", "dismiss", suggestion["id"], "--undo")
    lab.text("import", tmp_path / "earlier.jsonl")
    assert lab.json("suggestions")["suggestions"] == [suggestion]
