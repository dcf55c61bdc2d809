import json
import shlex

import pytest

from harness import only_on
from margent_client import local
from margent_client.command import LOCAL_WORDS
from margent_protocol import VERSION
from margent_protocol.catalogue import OPERATIONS, TOPICS, build, find
from margent_protocol.command_line import parse
from margent_protocol.declaration import description_of, fields_of
from margent_protocol.errors import InputError
from margent_protocol.synonyms import SYNONYMS

every_verb = pytest.mark.parametrize("op", OPERATIONS.values(), ids=list(OPERATIONS))


def test_the_local_words_are_those_of_the_local_verbs():
    """A group that has both kinds goes to the daemon, which hands the local ones back."""
    words = {(op.declared.verb.split()[0], op.declared.local) for op in OPERATIONS.values()}
    assert set(LOCAL_WORDS) == {word for word, _ in words if (word, False) not in words}


def test_every_local_verb_has_a_handler():
    assert set(local.HANDLERS) == {op for op in OPERATIONS.values() if op.declared.local}


def test_help_fits_on_a_screen_and_starts_nothing(machine):
    shown = machine.margent(["help"])
    assert len(shown.stdout.splitlines()) <= 40
    assert machine.margent([]) == machine.margent(["--help"]) == shown
    assert (shown.status, machine.data.exists()) == (0, False)
    named = {line.split()[0] for line in shown.stdout.splitlines() if line.startswith("  ")}
    assert named - OPERATIONS.keys() == TOPICS.keys()


@pytest.mark.parametrize("pages", [["--all"], TOPICS])
def test_every_verb_is_under_a_topic(pages):
    text = "\n".join(local.run_locally(["help", page]).stdout.decode() for page in pages)
    rows = {" ".join(line.split()) for line in text.splitlines()}
    assert {f"{op.declared.verb} {description_of(op)[0]}" for op in OPERATIONS.values()} <= rows
    assert not TOPICS.keys() & {op.declared.verb.split()[0] for op in OPERATIONS.values()}


def test_help_explains_one_verb(machine):
    shown = machine.margent(["help", "todo", "done"])
    assert shown == machine.margent(["todo", "done", "-h"])
    assert shown.stdout.startswith("Usage: margent todo done ")


@every_verb
def test_a_verbs_help_has_its_flags_and_example(op, capsys):
    assert parse([*op.declared.verb.split(), "--help"]) == 0
    shown = capsys.readouterr().out
    assert op.declared.example in shown
    assert all(field.flag in shown for field in fields_of(op) if field.flag)


def test_version(machine):
    assert machine.margent(["--version"]) == (0, f"margent {VERSION}\n", "")


@every_verb
def test_every_verb_takes_json_and_instance_in_any_place(op):
    words, common = shlex.split(op.declared.example)[1:], ["--json", "--instance", "work"]
    wanted = parse(words)._replace(instance="work", as_json=True)
    for at in (0, 1, words.index("--") if "--" in words else len(words)):
        assert parse([*words[:at], *common, *words[at:]]) == wanted


@pytest.mark.parametrize(
    ("line", "name", "fields"),
    [
        ("query staging port", "query", {"text": "staging port"}),
        ("query 'staging  port'", "query", {"text": "staging  port"}),
        ("query -- --force flag", "query", {"text": "--force flag"}),
        ("hint deploy it", "hint", {"text": "deploy it"}),
        ("gates off bulk --all rename", "gates.off", {"reason": "bulk rename", "all": True}),
        ("finding no cap --source a.py", "finding", {"text": "no cap", "source": "a.py"}),
        ("todo get it done", "todo", {"text": "get it done"}),
        ("todo 'done is not shown'", "todo", {"text": "done is not shown"}),
        ("todo list the routes", "todo", {"text": "list the routes"}),
        ("todo -- list", "todo", {"text": "list"}),
        ("--json todo --instance work list --all", "todos", {"all": True}),
        ("alias list roster", "alias", {"word": "list", "meaning": "roster"}),
        ("backup remove k3j9", "backup.delete", {"ids": ["k3j9"]}),
        ("pulse refunds --limit 7", "pulse", {"top": 7}),
        ("chat list --limit 7", "chat.list", {"page_size": 7}),
        ("list --match port", "list", {"text": "port"}),
        ("list --kind Rule", "list", {"kind": "rule"}),
        ("recent --limit 3", "recent", {"n": 3}),
        ("reorient --project shop", "reorient", {"project": "shop"}),
        ("code grep TODO --path 'pay/**'", "code.grep", {"glob": "pay/**"}),
        ("todo done k3j9", "todo.done", {"id": "k3j9"}),
        ("todo --instance=work done k3j9", "todo.done", {"id": "k3j9"}),
    ],
)
def test_free_text_needs_no_quotes(line, name, fields):
    parsed = parse(shlex.split(line))
    assert parsed.op is OPERATIONS[name]
    assert fields.items() <= parsed.fields.items()


def test_a_second_spelling_hides_no_first_one():
    verbs = {op.declared.verb for op in OPERATIONS.values()}
    assert verbs.isdisjoint(SYNONYMS) and verbs.issuperset(SYNONYMS.values())
    for op in OPERATIONS.values():
        flags = [flag for field in fields_of(op) for flag in (field.flag, field.also) if flag]
        assert len(flags) == len(set(flags)), op


def test_json_and_instance_reach_the_daemon(shop):
    shop.add("staging port", "5433", "--instance", "work")
    found = shop.run("--json", "--instance", "work", "query", "staging", "port")
    assert json.loads(found.stdout)["answer"]["value"] == "5433"
    assert shop.run("query", "staging", "port").status == 1


def test_bad_usage_exits_2_in_one_line_that_names_the_cause(shop):
    for line, cause in {
        "qeury port": "qeury",
        "help qeury": "Did you mean 'query'?",
        "query": "TEXT",
        "add --term port": "--value",
        "list --limit many": "--limit",
        "list --limit -1": "limit",
        "list --kind rumour": "rumour",
        "list --bogus": "--bogus",
        "todo done a b": "extra argument",
        "service": "margent service --help",
    }.items():
        done = shop.run(*line.split())
        assert (done.status, done.stdout, done.stderr.count("\n")) == (2, "", 1), done
        assert done.stderr.startswith("margent: ")
        assert cause in done.stderr


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("remember it", "there is no verb 'remember'. Did you mean 'add'?"),
        ("code_find x", "there is no verb 'code_find'. Did you mean 'code find'?"),
        ("code fnd x", "there is no verb 'code fnd'. Did you mean 'code find'?"),
        ("gates", "it needs one of: off, on, status. See `margent gates --help`."),
        ("backup lsit", "there is an extra argument 'lsit'. Did you mean 'list'?"),
        ("backup now", "there is an extra argument 'now'. Only these can follow: list, delete."),
        ("alias bo back office", "there is an extra argument 'office'. Put quotes around"),
        ("list --limt 2", "there is no option '--limt'. Did you mean '--limit'?"),
        ("gateway add a python -m b", "there is no option '-m'. Put `--` before text"),
        ("list --kind", "option '--kind' requires an argument. See `margent list --help`."),
        ("sync auto", "missing argument 'SWITCH'. Choose from: on, off. See"),
    ],
)
def test_a_typical_mistake_is_told_what_to_type(line, told):
    assert local.run_locally(line.split()).stderr.decode().startswith(f"margent: {told}")


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ({"limit": -1}, "`limit` must be a whole number of at least 0"),
        ({"category": 3}, "`category` must be text, not a whole number"),
        ({"limit": None}, "`limit` must be a whole number, not nothing"),
        ({"kind": "a > b"}, "`kind` cannot be 'a > b'"),
    ],
)
def test_a_bad_field_is_told_in_words(fields, told):
    with pytest.raises(InputError) as refusal:
        build(find("list"), fields)
    assert str(refusal.value) == f"list: {told}"


@pytest.mark.parametrize("typed", ["chat list", "chat.list"])
def test_help_takes_a_verb_as_one_word(typed, capsys):
    assert local.run_locally(["help", typed]).status == 0
    assert capsys.readouterr().out.startswith("Usage: margent chat list ")


@only_on("linux")
def test_trouble_outside_margent_is_one_line_too(machine):
    def shell(line):
        return machine.execute(["sh", "-c", line])

    full = (3, "", "margent: cannot write the output: No space left on device\n")
    assert shell("margent status >/dev/full") == full
    gone = shell("mkdir gone && cd gone && rmdir ../gone && margent gateway adopt time")
    told = [line for line in gone.stderr.splitlines() if "getcwd" not in line]  # sh says so too
    assert (*gone[:2], told) == (2, "", ["margent: the current folder has been deleted"])

    machine.env["MARGENT_DATA_DIR"] = str(machine.folder("files").write("no folder"))
    assert json.loads(shell("margent list --json").stdout)["error"]["code"] == "service_failure"


@pytest.mark.parametrize(("shell", "offered"), [("zsh", '(("done":"Mark'), ("fish", "done\tMark")])
def test_zsh_and_fish_complete_too(shell, offered, monkeypatch, capsys):
    monkeypatch.setenv("_MARGENT_COMPLETE", f"complete_{shell}")
    monkeypatch.setenv("_TYPER_COMPLETE_ARGS", "margent todo don")
    monkeypatch.setenv("_TYPER_COMPLETE_FISH_ACTION", "get-args")
    with pytest.raises(SystemExit):
        local.run_locally([])
    assert offered in capsys.readouterr().out


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("quer", "query"),
        ("todo don", "done"),
        ("gates stat", "status"),
        ("add --ter", "--term"),
        ("add --kind ru", "rule"),
        ("projects --al", "--all"),
        ("finding no cap --sou", "--source"),
    ],
)
def test_bash_completes_verbs_flags_and_choices(machine, typed, offered):
    script = f"""
        eval "$(margent --show-completion)"
        COMP_WORDS=(margent {typed}) COMP_CWORD={len(typed.split())}
        _margent_completion margent
        echo "${{COMPREPLY[@]}}"
    """
    done = machine.execute(["bash", "-c", script], env={"SHELL": "/bin/bash"})
    assert done == (0, f"{offered}\n", "")
    assert not machine.data.exists()
