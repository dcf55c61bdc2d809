import pytest

from transcripts import Transcript

ERROR = "TypeError: cannot serialise Decimal in the invoice totals"


@pytest.fixture
def past(lab):
    (
        Transcript(lab, "export", "2027-01-10T09:00:00")
        .user("Stream the CSV export.")
        .user("go ahead")
        .tool("Edit", file_path=str(lab.path / "export.py"))
        .assistant("The export now yields 500 rows at a time.")
        .user(f"The billing page is broken:\n{ERROR}")
        .tool("Edit", file_path=str(lab.path / "totals.py"))
        .assistant("Totals are now sent as integer cents.")
        .index()
    )
    last = Transcript(lab, "login", "2027-01-14T09:00:00").user("Which login should we offer?")
    last.assistant("Passkeys suit the shop best, since nothing has to be stored.").index()
    return lab


@pytest.mark.parametrize(
    ("prompt", "passage"),
    [
        ("Continue where we left off", "Passkeys suit"),
        ("continue", "Passkeys suit"),
        ("Do it as in the last session.", "Passkeys suit"),
        ("What did we decide about passkeys?", "Passkeys suit"),
        ("What did we do yesterday?", "Passkeys suit"),
        ("Page the report like we did for the export, please", "500 rows"),
        ("We were working on the CSV export. Is it done?", "500 rows"),
        (f"Checkout fails now\n\n{ERROR}\n  at send()", "integer cents"),
    ],
)
def test_a_prompt_that_points_back_gets_its_passage_once(past, prompt, passage):
    assert "conversation" in past.text("why", "--prompt", prompt)
    told = past.prompt(prompt)
    assert passage in told
    assert "2027-01-1" in told
    assert told.count("- Ended") == 1
    assert past.prompt(prompt) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "Add a header to the CSV export",
        "Page the report like we did for the newsletter",
        "Do it like we did before",
        "Do it like we did for the broken billing",
        "Like we did for the export yesterday",
        'Change the banner to "Continue where you left off"',
        "Show the last session in the sidebar",
        "Error: connection refused",
        "TypeError: cannot serialise datetime in the audit log",
    ],
)
def test_any_other_prompt_gets_nothing(past, prompt):
    assert past.prompt(prompt) == ""


def test_what_lies_in_this_session_is_not_looked_for_elsewhere(past):
    past.prompt("Compress the export.", session="now")
    for prompt in ("Continue where you left off", "Now the report, like we did for the export"):
        assert past.prompt(prompt, session="now") == ""

    now = Transcript(past, "now", "2027-01-15T07:00:00").user("Compress the export.")
    now.assistant("It is gzipped.").index()
    assert past.prompt("Now the report, like we did for the export", session="now") == ""
    assert "integer cents" in past.prompt("Fix it as we did for billing", session="now")


def test_a_topic_of_two_conversations_names_none(past):
    other = Transcript(past, "other", "2027-01-11").user("Add a tax column to the export.")
    other.tool("Edit", file_path=str(past.path / "export.py")).index()
    assert past.prompt("Like we did for the export") == ""


def test_an_error_that_a_command_printed_is_found(lab):
    met = Transcript(lab, "build", "2027-01-10").user("Build the release image.")
    met.tool("Bash", f"Exit code 1\n{ERROR}", command="make image")
    met.records[-1]["message"]["content"][0]["is_error"] = True
    met.assistant("The totals needed an encoder, and the image now builds.").index()
    told = lab.prompt(f"CI says {ERROR}")
    assert "Printed by: make image" in told
    assert "needed an encoder" in told


def test_another_projects_conversations_are_not_quoted(clocked, past):
    assert clocked.repository("blog").prompt(f"Like we did for the export. {ERROR}") == ""
