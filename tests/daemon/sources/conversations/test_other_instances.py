"""Another instance's conversations are quoted only on request."""

import pytest

from transcripts import Transcript

AGENT = {"CLAUDECODE": "1"}


@pytest.fixture
def client(clocked, lab):
    """Another project, whose conversation read one file of `lab`."""
    lab.add("port", "8443")
    client = clocked.repository("client")
    chat = Transcript(client, "abab1111-2222").user("Layoffs: draft the list")
    chat.assistant("We decided to use the Waldo formula.")
    chat.tool("Read", file_path=str(lab.write("x.py"))).index()
    return client


def test_a_stray_read_brings_no_conversation_into_reorient(lab, client):
    assert "Layoffs" not in lab.text("reorient", "--json")
    assert "Layoffs" in lab.text("reorient", "client")


def test_a_stray_read_brings_in_only_the_name_of_a_project_long_left(lab, client):
    touch = {"tool_name": "Read", "tool_input": {"file_path": str(client.write("a.py"))}}
    heard = "".join(lab.hook(event, **touch).context for event in ("PreToolUse", "PostToolUse"))
    assert "margent reorient client" in heard
    assert "Layoffs" not in heard
    assert "Layoffs" in client.hook("SessionStart", "session-2", source="startup").context


def test_an_agent_is_told_of_other_instances_conversations_when_it_asks(lab, client):
    assert "Layoffs" not in lab.text("recent", env=AGENT)
    assert "Layoffs" not in lab.text("recent", "--instance", "lab")
    assert "Layoffs" in lab.text("recent", "--all", env=AGENT)


def test_a_guessed_start_of_an_id_stays_in_the_instance(lab, client):
    assert "no session" in lab.error("digest", "a")
    assert "Layoffs" in lab.text("digest", "abab1111")


def test_impact_locates_a_mention_in_another_instance_without_quoting_it(lab, client):
    lab.write("money.py", "def to_cents(): ...\n")
    client.write("a.py", "x = 1\n")
    client.write("NOTES.md", "Layoffs pay goes through to_cents\n")
    for folder in (client, lab):
        folder.text("scan")
    [mention] = lab.json("impact", "to_cents")["mentions"]
    assert (mention["project"], mention["file"], mention["text"]) == ("client", "NOTES.md", "")
