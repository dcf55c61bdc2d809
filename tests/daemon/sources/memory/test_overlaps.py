import pytest

from margent_daemon.text.clock import DAY

CASES = """
duplicate     fact  staging Postgres port | 5433  /  stg db port | 5433
duplicate     fact  staging Postgres port | 5433  /  Postgres port | 5433
duplicate     fact  SMS vendor | Twilio  /  vendor for SMS | We use Twilio
duplicate     rule  money | Store amounts as integer cents  /  cents | Amounts are stored as integer cents
duplicate     fact  releases | Tagged from main every second Tuesday by the bot  /  shipping process | The bot tags from main every second Tuesday
contradiction fact  staging Postgres port | 5433  /  port of the staging database | 5434
contradiction fact  SMS vendor | Twilio  /  SMS provider | Vonage
contradiction fact  token lifetime | 15 minutes  /  token TTL | 30 minutes
contradiction rule  mocks | Mock the database in tests  /  testing | Never mock the database in tests
contradiction rule  package manager | Use pnpm  /  pkg manager | Use yarn
contradiction rule  indents | Use tabs, not spaces  /  whitespace | Use spaces, not tabs
contradiction rule  tone | Keep answers short  /  verbosity | Keep answers long
contradiction rule  width | Wrap lines at 80 columns in all source files  /  wrapping | Wrap lines at 100 columns in all source files
none          fact  staging Postgres port | 5433  /  production Postgres port | 5432
none          fact  staging Postgres port | 5433  /  production Postgres port | 5433
none          fact  staging Postgres port | 5433  /  staging Redis port | 6379
none          fact  staging port | 5433  /  staging Redis port | 6379
none          fact  billing owner | the platform infrastructure team  /  search owner | the platform infrastructure team
none          fact  retries | 3  /  replicas | 3
none          fact  数据库端口 | 5433  /  缓存端口 | 6379
none          rule  unit | Unit tests must not touch the network  /  e2e | End-to-end tests may touch the network
none          rule  money | Store amounts as integer cents  /  time | Store times in UTC
"""  # noqa: E501


def relations(added):
    return [overlap["relation"] for overlap in added["overlaps"]]


def add(folder, term, value, *options):
    return folder.json("add", "--term", term, "--value", value, *options)


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_add_points_out_a_near_duplicate_or_a_contradiction(lab, case):
    expected, kind, pair = case.split(maxsplit=2)
    old, new = (side.split(" | ") for side in pair.split("  /  "))
    add(lab, *old, "--kind", kind)
    assert relations(add(lab, *new, "--kind", kind)) == ([expected] if expected != "none" else [])


def test_the_warning_names_the_other_and_both_are_kept(lab):
    old = lab.add("SMS vendor", "Twilio", "--global")
    said = lab.text("add", "--term", "SMS provider", "--value", "Vonage")
    assert f"May contradict: {old}" in said and f"margent forget {old}" in said
    assert lab.json("list")["total"] == 2


def test_an_edit_is_checked_too(lab):
    old = lab.add("SMS vendor", "Twilio")
    assert old in lab.text("edit", lab.add("texting", "Vonage"), "--term", "SMS provider")


def test_rules_for_different_files_or_projects_do_not_clash(clocked, lab):
    lab.rule("go indents", "Use tabs, not spaces", "--path", "*.go")
    new = add(lab, "py", "Use spaces, not tabs", "--kind", "rule", "--path", "*.py")
    lab.add("port", "1")
    other = add(clocked.repository("other"), "port", "2", "--instance", "lab")
    assert relations(new) == relations(other) == []


def test_an_alias_counts(lab):
    lab.text("alias", "bo", "back office")
    lab.add("back office port", "1")
    assert relations(add(lab, "bo port", "2")) == ["contradiction"]


OLDER = ("project display name", "Take the last working directory")
NEWER = ("project name from working directories", "Least nested path first")


def test_two_decisions_on_one_subject_are_paired_and_the_newer_leads(clocked, lab):
    old = lab.add(*OLDER, "--kind", "decision")
    clocked.now += 3 * DAY
    new = add(lab, *NEWER, "--kind", "decision")
    assert relations(new) == ["same_subject"]
    [concern] = lab.json("review")["concerns"]
    assert [memory["id"] for memory in concern["memories"]] == [new["id"], old]

    lab.text("hint", "load the word vectors")
    _, first, second = lab.prompt("the project display name is wrong in the list").splitlines()
    assert NEWER[1] in first and "2027-01-18" in first
    assert OLDER[1] in second and "2027-01-15" in second

    lab.text("confirm", new["id"], "--beside", old)
    assert lab.json("review")["concerns"] == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (("guest cart expiry", "Drop it after a week"), ("member cart expiry", "Keep for a year")),
        (("staging deploys", "Made on each merge"), ("deploys to production", "Made by hand")),
        (OLDER, ("project licence", "MIT, for the widest use")),
    ],
)
def test_decisions_on_neighbouring_subjects_are_left_alone(lab, old, new):
    lab.add(*old, "--kind", "decision")
    assert relations(add(lab, *new, "--kind", "decision")) == []
