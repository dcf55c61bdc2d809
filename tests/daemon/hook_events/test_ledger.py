import json

import pytest

from margent_daemon.hook_events import events, ledger
from margent_daemon.hook_events.ledger import Entry
from margent_daemon.runtime.call import Caller
from margent_daemon.service.dispatch import Dispatcher
from margent_protocol import frames


@pytest.fixture(autouse=True)
def branches(lab):
    return lab.rule("branches", "Never push to main")


def test_only_the_newest_injections_and_sessions_are_kept(clocked, lab, monkeypatch):
    monkeypatch.setattr(ledger, "_MOST_INJECTIONS", 2)
    monkeypatch.setattr(ledger, "_MOST_SESSIONS", 3)
    for session in "abcd":
        clocked.now += 1
        lab.hook("SessionStart", session=session)
    assert [lab.json("why", session)["total"] for session in "bcd"] == [0, 1, 1]
    assert "no recent session" in lab.error("why", "a")


def test_an_answer_that_nobody_waited_for_is_not_counted(clocked, lab):
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "session-1"}).encode()
    request = frames.Hook(b"id", b"", b"", payload)
    Dispatcher(clocked.core).answer(request, Caller(str(lab.path), clocked.env)).if_unsent()
    figures = lab.json("stats")["sections"][0]["figures"]
    assert (figures["calls"], figures["injections"], figures["tokens"]) == (1, 0, 0)
    assert "Never push" in lab.hook("SessionStart", source="resume").context


def test_a_contributor_that_fails_costs_only_its_own_part(lab, monkeypatch, caplog):
    def broken(call, event, shown, response):
        shown.record([Entry("key", "half", "no reason", call.instance)])
        response.context.append("half")
        raise RuntimeError

    working = events._CONTRIBUTORS["SessionStart"]
    monkeypatch.setitem(events._CONTRIBUTORS, "SessionStart", [broken, *working])
    context = lab.hook("SessionStart").context
    assert "Never push" in context and "half" not in context
    assert lab.json("why")["total"] == 1 and "RuntimeError" in caplog.text
