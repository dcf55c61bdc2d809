import pytest


def test_the_same_term_supersedes_and_keeps_the_history(shop):
    first = shop.add("Staging port", "5433")
    said = shop.text("add", "--term", "staging  PORT", "--value", "5434")
    assert "Superseded" in said and "It was: 5433" in said
    assert shop.answer("staging port") == "5434"
    revisions = shop.json("history", first[:5])["revisions"]
    assert [r["value"] for r in revisions] == ["5433", "5434"]
    assert revisions[1]["parents"] == [revisions[0]["id"]]


def test_another_kind_or_scope_supersedes_nothing(lab):
    ids = {lab.add("port", "1"), lab.rule("port", "2"), lab.add("port", "3", "--global")}
    assert len(ids) == lab.json("list")["total"] == 3


def test_superseding_keeps_the_paths_but_not_the_old_source(lab):
    id_ = lab.rule("money", "floats", "--path", "pay/**", "--hold", "--source", "a meeting")
    lab.rule("money", "cents")
    memory = lab.json("show", id_)
    assert (memory["paths"], memory["hold"], memory["source"]) == (["pay/**"], True, None)


def test_a_global_memory_is_read_everywhere_and_a_local_one_is_not(clocked, lab):
    lab.add("editor", "helix", "--global")
    lab.add("queue", "rabbit")
    other = clocked.repository("other")
    assert (other.answer("editor"), other.answer("queue")) == ("helix", None)


def test_forgetting_can_be_undone_until_the_purge(clocked, lab):
    id_ = lab.add("vault phrase", "correct zebrafish")
    lab.text("forget", id_)
    assert lab.answer("vault phrase") is None
    assert lab.json("list", "--forgotten")["total"] == 1
    lab.text("unforget", id_)
    assert lab.answer("vault phrase") == "correct zebrafish"
    assert "forget" in lab.error("purge", id_, "--yes")

    lab.text("forget", id_)
    assert lab.json("purge") == {"done": False, "ids": [id_], "remains": []}
    lab.text("purge", "--yes")
    assert "no memory" in lab.error("unforget", id_)
    files = [file for file in clocked.data.rglob("*") if file.is_file()]
    assert not [file for file in files if b"zebrafish" in file.read_bytes()]


def test_edit_changes_only_what_is_given(lab):
    id_ = lab.add("port", "1", "--category", "net", "--cue", "deploying")
    edited = lab.json("edit", id_, "--value", "2", "--category", "")
    assert (edited["value"], edited["category"], edited["cues"]) == ("2", None, ["deploying"])
    assert "what to change" in lab.error("edit", id_)
    assert id_ in lab.error("edit", lab.add("host", "a"), "--term", "PORT")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--term", " ", "--value", "v"], "term is empty"),
        (["--term", "t", "--value", ""], "value is empty"),
        (["--term", "t", "--value", "v" * 100_001], "100000"),
        (["--term", "t", "--value", "v", "--forbid", "(a"], "regex is not valid"),
        (["--term", "t", "--value", "v", "--forbid", "a*"], "every edit"),
        (["--term", "t", "--value", "v", "--path", "!a"], "only leave files out"),
        (["--term", "t", "--value", "v", "--path", "../other/*"], "outside this project"),
        (["--term", "t", "--value", "v", "--path", "{a,b}" * 12], "alternatives"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_stores_nothing(lab, options, cause):
    assert cause in lab.error("add", *options)
    assert lab.json("list")["total"] == 0


def test_paths_typed_in_a_subfolder_are_stored_from_the_root(lab):
    lab.write("pay/tax.py")
    pay = lab.at("pay")
    memory = pay.json("show", pay.rule("t", "v", "--path", "./*.py", "--source", "tax.py:1"))
    assert (memory["paths"], memory["source"]) == (["pay/*.py"], "pay/tax.py:1")


def test_stored_text_cannot_drive_the_terminal(lab):
    lab.add("banner", "\x1b[2Jhello")
    assert "\x1b" not in lab.text("query", "banner") + lab.text("list")
