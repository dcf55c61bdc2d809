from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness import eventually


def test_a_refusal_shows_the_nearest_logs_the_gap_and_exits_1(shop):
    shop.add("staging Postgres port", "5433", "--source", "the runbook")
    found = shop.run("query", "staging postgres port?")
    assert found.status == 0 and "5433" in found.stdout and "the runbook" in found.stdout

    missed = shop.run("query", "production Postgres port")
    assert missed.status == 1 and "No sure answer" in missed.stdout and "5433" in missed.stdout
    assert [gap["text"] for gap in shop.json("gaps")["gaps"]] == ["production Postgres port"]


@pytest.mark.parametrize("text", ['"', "a OR", "NEAR(a b)", "title:x", "*", "'; DROP", "^a -b"])
def test_a_question_is_never_search_syntax(lab, text):
    lab.add("port", "5433")
    assert lab.run("query", "--", text).status == 1


STORED = {
    "staging Postgres port": "5433",
    "API_BASE_URL": "https://api.example.com",
    "access token lifetime": "15 minutes",
    "calendar sync owner": "the integrations team",
    "free shipping threshold": "50 EUR for domestic orders",
    "maintenance window": "Wednesdays 06:00",
    "café menu résumé": "docs/menu.md",
    "healthcheck path": "/healthz",
    "测试数据库端口": "6001",
    "本番サーバーの場所": "東京",
    "배포 담당자": "플랫폼 팀",
    "адрес тестового сервера": "test.example.com",
}


@pytest.fixture
def filled(lab):
    for term, value in STORED.items():
        lab.add(term, value)
    return lab


def test_a_memory_is_found_however_it_is_asked_for(filled):
    asked = {
        "stg pg port": "staging Postgres port",
        "which port does the staging database listen on?": "staging Postgres port",
        "stagign postgers port": "staging Postgres port",
        "apiBaseUrl": "API_BASE_URL",
        "api base url": "API_BASE_URL",
        "how long is an access token valid": "access token lifetime",
        "who owns calendar syncing": "calendar sync owner",
        "maintanence windwo": "maintenance window",
        "cafe menu resume": "café menu résumé",
        "health check endpoint": "healthcheck path",
        "测试数据库的端口是多少": "测试数据库端口",
        "本番サーバーの場所はどこですか": "本番サーバーの場所",
        "배포 담당자는": "배포 담당자",
        "какой адрес у тестовых серверов": "адрес тестового сервера",
    }
    assert {text: filled.answer(text) for text in asked} == {
        text: STORED[term] for text, term in asked.items()
    }


def test_a_near_miss_is_refused(filled):
    asked = [
        "production Postgres port",
        "staging Redis port",
        "what is the staging Postgres host?",
        "how long is a refresh token valid",
        "which key signs the access token?",
        "how often does calendar sync run?",
        "what is the free shipping threshold for international orders?",
        "how many replicas does calendar sync have?",
        "生产数据库端口",
        "best flour for sourdough",
    ]
    assert [text for text in asked if filled.answer(text)] == []


def test_the_only_memory_does_not_answer_everything_near_it(lab):
    lab.add("staging Postgres port", "5433")
    assert lab.answer("how do I back up the staging Postgres?") is None


def test_two_equal_answers_are_both_offered_and_neither_is_chosen(lab):
    lab.add("staging Postgres port", "5433")
    lab.add("production Postgres port", "6432")
    result = lab.json("query", "Postgres port")
    assert result["answer"] is None
    assert {memory["value"] for memory in result["nearest"]} == {"5433", "6432"}


def test_a_cue_brings_a_memory_back(lab):
    lab.add("ledger freeze", "ask finance first", "--cue", "closing the quarter")
    assert lab.answer("closing the quarter") == "ask finance first"
    assert "ask finance" in lab.prompt("we are closing the quarter, export the numbers")


def test_an_alias_holds_both_ways_until_it_is_removed(lab):
    lab.add("back office URL", "https://bo.example.com")
    lab.add("zeppelin owner", "the data team")
    lab.text("alias", "bo", "back office")
    lab.text("alias", "zeppelin", "report builder")
    assert lab.answer("bo url") == "https://bo.example.com"
    assert lab.answer("report builder owner") == "the data team"
    lab.text("alias", "remove", "zeppelin")
    assert lab.answer("report builder owner") is None


def test_match_takes_fts5_syntax_and_names_a_mistake(filled):
    assert filled.answer("ports NOT redis", "--match") == "5433"
    assert filled.answer("port NOT postgres", "--match") is None
    assert "FTS5" in filled.error("query", "port AND", "--match")


def test_a_miss_names_another_instance_and_quotes_nothing_of_it(clocked):
    clocked.repository("blog").add("staging Postgres port", "7001")
    shop = clocked.repository("shop")
    shop.add("Python version", "3.12")
    result = shop.json("query", "staging Postgres port")
    assert result["answer"] is None
    [other] = result["elsewhere"]
    said = shop.text("query", "staging Postgres port")
    assert list(other) == ["instance"] and other["instance"] in said
    assert "7001" not in said + str(result)
    assert shop.answer("staging Postgres port", "--instance", other["instance"]) == "7001"


def test_a_busy_store_gives_the_same_answers_and_logs_the_gap_later(clocked, lab):
    lab.add("staging Postgres port", "5433")
    lab.run("query", "queue name")
    lab.add("maintenance window", "Wednesdays")
    clocked.drains_jobs = False
    writing = clocked.core.stores.open("lab").writing()
    with ThreadPoolExecutor(1) as other, ExitStack() as held:
        other.submit(writing.__enter__).result()
        held.callback(lambda: other.submit(writing.__exit__, None, None, None).result())
        assert lab.answer("when is the maintenance window?") == "Wednesdays"
        assert lab.answer("cache size") is None
        assert lab.json("hint", "move the maintenance window")["hints"]
        assert lab.json("gaps")["total"] == 1
    eventually(lambda: lab.json("gaps")["total"] == 2)


def test_the_answer_is_the_same_cold_and_warm(shop):
    for term, value in list(STORED.items())[:4]:
        shop.add(term, value)
    asked = ["how long do access tokens last", "calendar port"]
    warm = [shop.json("query", text) for text in asked * 2]
    shop.text("service", "stop")
    assert [shop.json("query", text) for text in asked] * 2 == warm


def test_a_hint_needs_more_than_a_shared_word(filled):
    assert "5433" in filled.prompt("connect the report to the staging Postgres port")
    assert filled.json("hint", "open a window and let some air in")["hints"] == []


def _pairs():
    lines = Path(__file__).with_name("near_misses.txt").read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if line and not line.startswith("#")]


@pytest.mark.parametrize("row", _pairs(), ids=lambda row: row[0])
def test_only_the_thing_that_was_asked_for_is_an_answer_or_a_hint(lab, row):
    term, *cases = row
    lab.add(term, "zebra 77")
    for case in cases:
        mark, text = case.split(" ", 1) if case[:2] in ("= ", "h ", "H ") else ("", case)
        if mark in ("h", "H"):
            assert bool(lab.json("hint", text)["hints"]) == (mark == "H"), text
        else:
            result = lab.json("query", f" {text}")
            assert bool(result["answer"]) == (mark == "="), text


def test_each_of_a_pair_answers_its_own_question(lab):
    terms = ["US bucket", "EU bucket", "checks before deploy", "checks after deploy"]
    terms += [f"{language} formatter" for language in ("C", "C++", "C#", "F#", "Go", ".NET")]
    for n, term in enumerate(terms):
        lab.add(term, f"value {n}")
    for n, term in enumerate(terms):
        assert lab.answer(term) == lab.answer(f"what is the {term}?") == f"value {n}", term


def test_opposite_questions_are_separate_gaps(lab):
    for text in ("checks before deploy", "checks after deploy"):
        lab.run("query", text)
    lab.add("checks before deploy", "make check")
    assert [gap["text"] for gap in lab.json("gaps")["gaps"]] == ["checks after deploy"]
