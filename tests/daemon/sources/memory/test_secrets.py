"""Memories whose value is a secret."""

import contextlib
import json

import apsw
import pytest

from compatibility import stores

AGENT = {"CLAUDECODE": "1"}
SECRET = "Zq8vN2xLw4Tk"
TERM = "staging database password"


@pytest.fixture
def shop(clocked):
    return clocked.repository("shop")


def imported(folder, **body):
    line = {
        "item": "record",
        "type": "memory",
        "body": {"kind": "fact", "term": TERM, "value": SECRET} | body,
    }
    folder.text("export", file := folder.path.parent / "export.jsonl", "--force")
    file.write_text(f"{file.read_text()}{json.dumps(line)}\n")
    folder.text("import", file)
    return folder.json("list")["memories"][0]["id"]


@pytest.mark.parametrize(
    "words",
    [
        ["add", "--term", TERM, "--value", SECRET],
        ["add", "--term", "STRIPE_WEBHOOK_SECRET", "--value", SECRET, "--global"],
        ["add", "--term", "staging", "--value", SECRET, "--cue", "the database password"],
        ["add", "--term", "admin password", "--value", SECRET],
        ["lesson", SECRET, "--term", TERM],
        ["prefer", SECRET, "--term", TERM],
        ["edit", "TELLING", "--value", SECRET],
        ["edit", "PLAIN", "--term", TERM],
    ],
)
def test_a_secret_is_refused(shop, words):
    ids = {
        "TELLING": shop.add("admin password", "In the vault"),
        "PLAIN": shop.add("build", SECRET),
    }
    before = shop.json("list")
    told = shop.error(*(ids.get(word, word) for word in words))
    assert "where the secret is kept" in told and SECRET not in told
    assert shop.json("list") == before


@pytest.mark.parametrize("kind", ["fact", "rule"])
def test_a_stored_secret_stays_whole_and_reaches_no_agent(shop, kind):
    shop.write("db.py", "def connect(): ...\n")
    shop.text("scan", ".")
    id_ = imported(shop, kind=kind, paths=["db.py"] if kind == "fact" else [])
    reads = [
        ["query", TERM],
        ["query", "staging cache password"],
        ["query", "staging", "--match"],
        ["hint", TERM],
        ["pulse", TERM],
        ["impact", "db.py"],
        ["why", "--prompt", TERM],
        ["concepts", "list"],
        ["list"],
        ["show", id_],
        ["history", id_],
        ["review", "--unused-days", "0"],
        ["confirm", id_],
        ["add", "--term", "the staging database password", "--value", "In the vault", "--global"],
    ]
    assert shop.hook("SessionStart", source="startup").context == ""
    assert shop.prompt("connect to the staging database with the password") == ""
    assert shop.read("db.py") == ""
    for words in reads:
        assert SECRET not in shop.text(*words, env=AGENT) + shop.text(*words, "--json", env=AGENT)
    assert shop.json("list", "--match", SECRET[:4], env=AGENT)["total"] == 0
    assert shop.json("list", "--muted")["total"] == 0
    assert "secret" in shop.error("share", id_, "--anyway")
    assert shop.json("show", id_)["value"] == SECRET
    (concern,) = shop.json("review")["concerns"]
    assert (concern["problem"], concern["memories"][0]["id"]) == ("secret", id_)


def test_an_agent_cannot_reveal_one_by_changing_it(shop):
    id_ = imported(shop)
    shop.error("edit", id_, "--term", "note", env=AGENT)
    assert SECRET not in shop.text(
        "add", "--term", TERM, "--value", "In the vault", "--json", env=AGENT
    )
    shop.text("edit", id_, "--term", "note", env=AGENT)
    history = shop.json("history", id_, env=AGENT)
    assert SECRET not in json.dumps(history)
    shop.error("undo", id_, "--change", history["revisions"][1]["id"], env=AGENT)
    assert SECRET in shop.text("history", id_)
    assert shop.json("review")["concerns"] == []


def test_its_ban_still_applies(shop):
    imported(shop, kind="rule", forbid="connect")
    heard = shop.edit("db.py", new="connect()")
    assert heard.decision == "deny" and SECRET not in heard.reason


def test_one_in_a_shared_file_is_withheld_and_listed(shop):
    shop.write(".margent/db.md", f"---\nterm: {TERM}\n---\n{SECRET}\n")
    assert SECRET not in shop.text("trust", "--dry-run", env=AGENT)
    shop.text("trust")
    assert SECRET not in shop.text("query", TERM, env=AGENT) + shop.prompt(f"what is the {TERM}")
    assert "git rm .margent/db.md" in shop.text("review")


def test_what_an_earlier_format_stored_is_masked_and_unlearnt(clocked):
    path = stores.restore("store", 12, clocked.data)
    with contextlib.closing(apsw.Connection(str(path))) as db:
        for term, new_term, value in [
            ("staging port", TERM, SECRET),
            ("tax rate", "production database password", SECRET),
            ("money", "money", f"Use cents, and connect with DB_PASSWORD={SECRET}"),
        ]:
            db.execute(
                "UPDATE records SET body = json_set(body, '$.term', ?, '$.value', ?)"
                " WHERE body ->> '$.term' = ?",
                (new_term, value, term),
            )
    home, env = clocked.folder("."), {"MARGENT_INSTANCE": "shop"}
    concerns = home.json("review", env=env)["concerns"]
    assert [each["problem"] for each in concerns].count("secret") == 3
    assert home.text("list", env=env).count(SECRET) == 3
    for words in (["list"], ["review"], ["concepts", "list"]):
        assert SECRET not in home.text(*words, "--json", env=env | AGENT)
    assert "Use cents" in home.text("list", env=env | AGENT)
