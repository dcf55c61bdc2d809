import pytest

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
