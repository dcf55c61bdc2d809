"""A `yes` that names its plan does that or nothing, in every destructive operation."""

import json
import os

import pytest

from margent_daemon.runtime.call import Caller
from margent_daemon.text.clock import HOUR
from margent_protocol import catalogue, frames
from margent_protocol.declaration import PLAN, Effect
from transcripts import Transcript

DESTRUCTIVE = [
    name
    for name, op in catalogue.OPERATIONS.items()
    if op.declared.effect is Effect.DESTROYS and not op.declared.local
]


def ask(folder, op, fields):
    machine = folder.machine
    request = frames.Request(os.urandom(16), b"", b"", op, json.dumps(fields).encode())
    return machine._dispatcher.answer(request, Caller(str(folder.path), machine.env)).frame


def converse(folder):
    transcript = Transcript(folder)
    transcript.user("The walrus migration failed")
    transcript.index()


def forget_one(folder, term):
    folder.text("forget", folder.add(term, "soon forgotten"))


def filled(machine, name):
    folder = machine.repository(name)
    folder.add("port", "5433")
    forget_one(folder, "old port")
    folder.text("concepts", "add", "checkout")
    converse(folder)
    return folder


def fields_for(op, app):
    backups = app.json("backup", "list", "--instance", "app")["backups"]
    return {
        "backup.delete": {"ids": [backups[0]["id"]]},
        "chat.forget": {"match": "walrus"},
        "chat.prune": {"before": "30d"},
        "concepts.remove": {"name": "checkout"},
        "instances.merge": {"from": "app", "into": "blog"},
        "instances.remove": {"name": "app"},
        "projects.forget": {"project": "app"},
    }.get(op, {})


@pytest.fixture
def app(clocked):
    app = filled(clocked, "app")
    app.blog = filled(clocked, "blog")
    app.text("backup")
    return app


@pytest.mark.parametrize("op", [*DESTRUCTIVE, "health.rebuild"])
def test_only_the_plan_shown_is_carried_out_though_time_passes_and_hooks_arrive(app, op):
    fields = fields_for(op, app)
    preview = {"dry_run": True} if op == "health.rebuild" else {}
    shown = ask(app, op, fields | preview)
    assert shown.plan

    refusal = ask(app, op, fields | {"yes": True, PLAN: "another"})
    assert "nothing was changed" in refusal.message
    assert ask(app, op, fields | preview) == shown

    app.machine.now += HOUR
    app.prompt("Which port does checkout use?")
    app.bash("ls")
    done = ask(app, op, fields | {"yes": True, PLAN: shown.plan})
    assert isinstance(done, frames.Result), done
    assert json.loads(done.data).get("done", True)


@pytest.mark.parametrize(
    "op", ["restore", "purge", "chat.forget", "chat.prune", "concepts.remove", "concepts.reset"]
)
def test_a_plan_for_one_instance_is_refused_in_another(app, op):
    fields = fields_for(op, app)
    shown = ask(app.blog, op, fields)
    assert "nothing was changed" in ask(app, op, fields | {"yes": True, PLAN: shown.plan}).message


def test_a_plan_is_refused_once_it_would_take_more(app):
    ops = [op for op in DESTRUCTIVE if op not in ("backup.delete", "concepts.remove")]
    shown = {op: ask(app, op, fields_for(op, app)).plan for op in ops}
    forget_one(app, "older port")
    converse(app)
    app.text("concepts", "add", "invoice")
    for op in set(ops) - {"concepts.prune"}:
        answer = ask(app, op, fields_for(op, app) | {"yes": True, PLAN: shown[op]})
        assert isinstance(answer, frames.Failure) and "nothing was changed" in answer.message, op
