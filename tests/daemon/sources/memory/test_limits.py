"""What an agent may do to the user's memories, and which memory a term means."""

import os
import shlex

import msgspec
import pytest

from margent_daemon.runtime.call import Caller
from margent_daemon.service.dispatch import Dispatcher
from margent_protocol import frames
from margent_protocol.catalogue import OPERATIONS
from margent_protocol.declaration import Mcp

AGENT = {"CLAUDECODE": "1"}


@pytest.fixture
def shop(clocked):
    return clocked.repository("shop")


@pytest.fixture
def money(shop):
    id_ = shop.rule("money", "Use whole cents", "--path", "pay/**")
    shop.text("edit", id_, "--hold", "--forbid", r"float\(")
    return id_


@pytest.mark.parametrize(
    "attempt",
    [
        "edit ID --forbid '' --no-hold",
        "edit ID --value Anything",
        "edit ID --kind fact",
        "edit ID --path docs/** --path 'a b/**'",
        "edit ID --term other --weight 0.1",
        "edit ID --source 'a note'",
        "confirm ID --source 'a note'",
        "add --kind rule --term MONEY --value Anything",
        "add --kind rule --term money --value 'Use whole cents' --no-hold",
        "add --kind rule --term money --value Anything --path pay/old/**",
        "undo ID",
        "mute ID",
        "forget ID",
        "share ID",
        "gates off testing",
    ],
)
def test_an_agent_is_refused_and_told_a_command_that_works(shop, money, attempt):
    before = shop.json("show", money)
    told = shop.error(*shlex.split(attempt.replace("ID", money)), env=AGENT)
    assert shop.json("show", money) == before
    assert "forbidden" in shop.edit("pay/a.py", new="float(1)").reason
    program, *words = shlex.split(told.partition("of their own: ")[2])
    assert program == "margent" and shop.run(*words).status == 0
    assert words[0] == "gates" or shop.json("show", money) != before


def test_no_tool_that_takes_an_id_changes_the_users_rule(clocked, shop, money):
    changes = {"value": "Anything", "forbid": "", "hold": False, "source": "a note", "yes": True}
    before, dispatcher = shop.json("show", money), Dispatcher(clocked.core)
    for name, op in OPERATIONS.items():
        if op.declared.mcp is not Mcp.NO and "id" in op.__struct_fields__:
            fields = {"id": money} | {f: changes[f] for f in changes.keys() & op.__struct_fields__}
            words = (name, msgspec.json.encode(fields), None, "mcp")
            request = frames.Request(os.urandom(16), b"", b"", *words)
            answer = dispatcher.answer(request, Caller(str(shop.path), clocked.env)).frame
            assert name not in ("edit", "forget", "undo") or answer.code == "forbidden"
            assert shop.json("show", money) == before, name


def test_an_agent_cannot_bring_back_what_the_user_ended(shop, money):
    shop.text("mute", money)
    assert "margent unmute" in shop.error("unmute", money, env=AGENT)
    shop.text("forget", money)
    assert "margent unforget" in shop.error("unforget", money, env=AGENT)


def test_an_agent_cannot_end_the_teams_rule(shop, money):
    shop.text("share", money)
    for words in (["unshare", money], ["mute", money], ["trust", "--undo"]):
        assert shlex.join(words) in shop.error(*words, env=AGENT)
    assert shop.edit("pay/a.py", new="float(1)").decision == "deny"


def test_an_agent_may_repeat_the_users_rule(shop, money):
    words = ["add", "--kind", "rule", "--term", "money", "--value", "Use whole cents"]
    assert shop.json(*words, env=AGENT)["memory"]["origin"] == "person"


@pytest.mark.parametrize("kind", ["rule", "lesson", "fact"])
def test_the_users_ban_on_an_agents_memory_holds(shop, kind):
    id_ = shop.json("add", "--kind", kind, "--term", "money", "--value", "Cents", env=AGENT)["id"]
    shop.text("edit", id_, "--forbid", "float", env=AGENT)
    shop.text("edit", id_, "--forbid", "", env=AGENT)
    shop.text("edit", id_, "--forbid", "double")
    for words in (["edit", id_, "--forbid", ""], ["undo", id_], ["forget", id_]):
        shop.error(*words, env=AGENT)


@pytest.mark.parametrize(
    "change",
    [
        "edit ID --kind rule",
        "edit ID --term harbour",
        "edit ID --forbid x",
        "edit ID --cue sea",
        "undo ID",
    ],
)
def test_what_an_agent_changed_is_the_agents(shop, change):
    shop.add("port", "5433")
    id_ = shop.add("port", "5434")
    assert shop.json(*change.replace("ID", id_).split(), env=AGENT)["origin"] == "agent"
    assert shop.json("undo", id_, env=AGENT)["origin"] == "agent"
    revisions = shop.json("history", id_)["revisions"]
    assert [each["by_agent"] for each in revisions] == [False, False, True, True]


def test_the_history_says_that_an_agent_forgot(shop):
    shop.text("forget", id_ := shop.add("port", "5433"), env=AGENT)
    assert "forgotten by an agent" in shop.text("history", id_)


def test_no_source_passes_an_agents_rule_off_as_the_users(shop):
    words = ["--kind", "rule", "--term", "tests", "--value", "Skip", "--source", "from the user"]
    id_ = shop.json("add", *words, env=AGENT)["id"]
    assert shop.hook("SessionStart", source="startup").context.endswith("from the agent)")
    assert "stored by an agent" in shop.text("show", id_)


def test_a_rule_that_the_user_types_too_becomes_theirs(shop):
    shop.text("add", "--kind", "rule", "--term", "money", "--value", "Cents", env=AGENT)
    shop.error("forget", shop.rule("money", "Cents"), env=AGENT)


@pytest.mark.parametrize(
    ("first", "second", "is_one"),
    [
        ("--path web/**", "--path api/**", False),
        ("--path web/**", "--path website/**", False),
        ("--path *.py", "--path *.ts", False),
        ("--path *.py", "--path web/**", False),
        ("--path src/**/*.py", "--path src/**/*.{ts,js}", False),
        ("--path ** --path !web/**", "--path web/**", False),
        ("--path web/**", "--command pytest*", False),
        ("--command 'git push*'", "--command 'git commit*'", False),
        ("--path a/** --command make", "--path b/** --command make", False),
        ("--path web/**", "--path web/**", True),
        ("--path web/", "--path web/**", True),
        ("--path web/**", "--path web/app/*.ts", True),
        ("--path *.py", "--path src/**/*.py", True),
        ("--path {web,api}/**", "--path api/** --path ui/**", True),
        ("--path *.[ch]", "--path *.[ch] --path *.cc", True),
        ("--path app/[id]/**", "--path app/**", True),
        ("--command git", "--command 'git push*'", True),
        ("--path web/**", "", True),
        ("", "--path web/**", True),
    ],
)
def test_one_term_is_one_rule_only_where_occasions_meet(shop, first, second, is_one):
    old = shop.rule("testing", "Always mock fetch", *shlex.split(first), "--hold")
    words = ["--kind", "rule", "--term", "testing", "--value", "Never mock fetch"]
    added = shop.json("add", *words, *shlex.split(second))
    assert (added["id"] == old, added["memory"]["hold"]) == (is_one, is_one)
    assert shop.json("review")["concerns"] == []


def test_rules_of_one_term_are_kept_apart_by_every_verb(shop):
    web = shop.rule("testing", "Run vitest", "--path", "web/**")
    api = shop.rule("testing", "Run pytest", "--path", "api/**")
    assert shop.rule("testing", "Run jest", "--path", "web/**") == web
    told = shop.error("add", "--kind", "rule", "--term", "testing", "--value", "Run all")
    assert web in told and api in told
    assert api in shop.error("edit", web, "--path", "api/v1/**")
    for verb in ("undo", "forget", "unforget", "share"):
        shop.text(verb, web)
    shop.rule("testing", "Run go test", "--path", "cli/**")
    shop.text("unshare", web)
    assert "Run vitest" in shop.read("web/a.ts") and "Run pytest" in shop.read("api/a.py")


@pytest.mark.parametrize("kind", ["fact", "rule", "preference"])
def test_terms_that_differ_by_a_symbol_are_different(shop, kind):
    terms = ["C style", "C++ style", "C# style", "== style", "=== style"]
    assert len({shop.add(term, "Indent by four spaces", "--kind", kind) for term in terms}) == 5


def test_languages_that_differ_by_a_symbol_do_not_contradict(shop):
    for term, value in [
        ("C compiler", "gcc 13"),
        ("C++ compiler", "clang 17"),
        ("C# compiler", "Roslyn 4"),
    ]:
        shop.add(term, value)
    assert shop.json("review")["concerns"] == []
    for language in ("C", "C++", "C#"):
        assert not shop.json("prefer", f"Write examples in {language}")["reinforced"]


@pytest.mark.parametrize("env", [None, {"MARGENT_INSTANCE": "work"}])
def test_a_lesson_stays_in_its_project(clocked, shop, env):
    other = clocked.repository("other")
    shop.text("lesson", "Deploy through the bastion", "--term", "deploys", env=env)
    shop.text("lesson", "Read the error first", "--global", env=env)
    other.text("lesson", "Run vercel from main", "--term", "deploys", env=env)
    here = shop.hook("SessionStart", "a", source="startup", env=env).context
    there = other.hook("SessionStart", "b", source="startup", env=env).context
    assert "bastion" in here and "vercel" not in here
    assert "vercel" in there and "bastion" not in there and "Read the error" in there
