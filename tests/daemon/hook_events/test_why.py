import pytest

from margent_daemon.text.clock import DAY, timestamp
from margent_daemon.text.layout import tokens_in

PROMPT = "connect the report to the staging Postgres port"


@pytest.fixture
def money(lab):
    return lab.rule("money", "Use integer cents", "--path", "pay/**")


def test_a_session_is_accounted_for_to_the_token(clocked, lab, money):
    lab.add("staging Postgres port", "5433")
    lab.text("todo", "renew the certificate")
    said = [lab.hook("SessionStart").context, lab.prompt(PROMPT, prompt_id="p1")]
    clocked.now += 60
    said += [lab.read("pay/a.py", agent_id="sub", tool_use_id="t1"), lab.prompt("never use tabs")]

    account = lab.json("why")
    todo, hint, rule, nudge = account["injections"]
    assert (account["session"], account["tokens"]) == ("session-1", sum(map(tokens_in, said)))
    assert (todo["title"], todo["event"]) == ("renew the certificate", "SessionStart")
    assert hint["prompt_id"] == "p1" and hint["reason"].startswith("matches the prompt")
    assert (rule["id"], rule["agent"], rule["tool_use_id"]) == (money, "sub", "t1")
    assert rule["at"] == timestamp(clocked.now) and nudge["id"] is None
    assert "pay/** matches pay/a.py" in lab.text("why")
    assert lab.json("why", "--limit", "1")["injections"] == [nudge]
    assert lab.json("stats")["sections"][0]["figures"]["tokens"] == account["tokens"]


def test_the_default_is_this_projects_latest_session(clocked, lab, money):
    assert lab.run("why").status == 1
    lab.read("pay/a.py", session="abc-1")
    clocked.now += 1
    lab.hook("SessionStart", session="abc-2")
    clocked.now += 1
    clocked.repository("other").hook("SessionStart", session="elsewhere")
    assert lab.text("why") == "Session abc-2: no injections.\n"
    assert lab.json("why", "abc-1")["total"] == 1
    assert "several" in lab.error("why", "abc")
    assert "no recent session" in lab.error("why", "elsewhere")
    assert "only one" in lab.error("why", "--path", "a.py", "--prompt", "hello")


def test_a_purged_memory_leaves_no_text_in_the_account(lab, money):
    lab.read("pay/a.py")
    lab.text("forget", money)
    lab.text("purge", money, "--yes")
    assert "[erased]" in lab.text("why") and "money" not in lab.text("why")


def test_a_path_is_foreseen_exactly_with_what_the_budget_left_out(lab):
    for n in range(9):
        lab.rule(f"rule {n}", "word " * 100, "--path", "pay/**")
    account = lab.json("why", "--path", "pay/a.py")
    assert account["total"] + len(account["missed"]) == 9
    assert "rule_budget_chars" in account["missed"][0]["reason"]
    assert account["tokens"] == tokens_in(lab.read("pay/a.py"))
    assert lab.run("why", "--path", "web/a.py").status == 1


def test_a_prompt_is_foreseen_with_its_near_misses(lab, money):
    for name in ("report", "replica", "pooler", "proxy", "bouncer"):
        lab.add(f"staging Postgres {name} port", "5433")
    lab.add("logo colour", "teal")
    account = lab.json("why", "--prompt", f"{PROMPT} in pay/a.py")
    assert money in [each["id"] for each in account["injections"]]
    assert account["missed"] and all("Postgres" in each["title"] for each in account["missed"])
    assert "under 3 words" in lab.text("why", "--prompt", "port?")


def test_foreseeing_leaves_no_trace(clocked, lab, money):
    lab.text("stats")
    registry = clocked.core.stores.open("registry.db")
    before = registry.writes
    assert lab.json("why", "--path", "pay/a.py")["total"] == 1
    assert lab.json("why", "--prompt", "never use floats in pay/a.py")["total"] == 2
    assert registry.writes == before


def test_a_pause_is_given_as_the_reason(lab, money):
    lab.text("gates", "off", "bulk rename")
    assert "paused" in lab.text("why", "--path", "pay/a.py")


def test_stats_keeps_each_days_figures_after_the_session_is_gone(clocked, lab, money):
    first_day, tokens = timestamp(clocked.now)[:10], tokens_in(lab.read("pay/a.py"))
    lab.read("pay/a.py")
    clocked.now += 50 * DAY
    lab.hook("SessionStart", session="later")
    assert "no recent session" in lab.error("why", "session-1")
    hooks, *_ = lab.json("stats")["sections"]
    first, _ = hooks["days"].values()
    assert (first["calls"], first["injections"], first["tokens"]) == (2, 1, tokens)
    assert hooks["figures"]["calls"] == 3 and first["median_ms"] <= first["p95_ms"]
    assert f"hooks since {first_day}" in lab.text("stats")
