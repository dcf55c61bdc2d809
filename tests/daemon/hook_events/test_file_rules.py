import re

import pytest

from harness import SILENCE


@pytest.fixture
def money(lab):
    return lab.rule("money", "Use integer cents", "--path", "pay/**")


def write(folder, name, content):
    given = {"file_path": str(folder.path / name), "content": content}
    return folder.hook("PreToolUse", tool_name="Write", tool_input=given)


def test_a_rule_comes_once_by_whichever_way_is_first(lab, money):
    lab.write("pay/tax.py")
    assert "integer cents" in lab.prompt("look at @pay/tax.py, please", session="prompted")
    assert lab.read("pay/tax.py", session="prompted") == ""
    assert "integer cents" in lab.read("pay/tax.py", session="reading")
    assert lab.edit("pay/tax.py", session="reading") == SILENCE
    heard = lab.edit("pay/tax.py")
    assert "integer cents" in heard.context and heard.decision == ""
    assert lab.edit("web/app.py", session="elsewhere") == SILENCE


def test_a_notebook_gets_its_rules(lab, money):
    given = {"notebook_path": str(lab.path / "pay/a.ipynb"), "new_source": "x"}
    assert "cents" in lab.hook("PreToolUse", tool_name="NotebookEdit", tool_input=given).context


def test_it_comes_again_for_a_subagent_a_compaction_and_a_change(lab, money):
    assert lab.read("pay/a.py") and not lab.read("pay/b.py")
    assert lab.read("pay/a.py", agent_id="sub") and not lab.read("pay/a.py", agent_id="sub")
    lab.hook("SessionStart", source="resume")
    assert not lab.read("pay/a.py")
    lab.hook("SessionStart", source="compact")
    assert lab.read("pay/a.py")
    lab.text("edit", money, "--value", "Use Decimal")
    assert "Use Decimal" in lab.read("pay/a.py")


def test_what_was_shown_survives_a_restart_and_a_cold_hook_delivers(shop):
    shop.rule("money", "Use integer cents", "--path", "pay/**")
    assert shop.read("pay/a.py")
    shop.text("service", "stop")
    assert "integer cents" in shop.read("pay/a.py", session="new")
    assert shop.read("pay/a.py") == ""


def test_the_most_specific_rule_leads_and_facts_follow(lab):
    lab.write("pay/tax.py", "RATE = 19\n")
    lab.add("rate", "19", "--source", "pay/tax.py:1")
    lab.rule("exact", "v", "--path", "pay/tax.py")
    lab.rule("python", "v", "--path", "*.py")
    lab.rule("folder", "v", "--path", "pay/**")
    assert re.findall(r"\] (\w+):", lab.read("pay/tax.py")) == ["exact", "folder", "python", "rate"]


def test_the_budget_holds_and_what_is_left_out_is_counted(lab):
    for number in range(30):
        lab.rule(f"rule {number}", "Keep it short. " * 40, "--path", "*.py")
    context = lab.read("a.py")
    left_out = int(re.search(r"\((\d+) more", context)[1])
    assert len(context) <= 1_500 and context.count("- [rule]") + left_out == 30


def test_a_hold_denies_the_first_uninformed_edit_only(lab):
    lab.rule("money", "Use integer cents", "--path", "pay/**", "--hold")
    heard = lab.edit("pay/tax.py")
    assert heard.decision == "deny" and "Use integer cents" in heard.reason
    assert lab.edit("pay/tax.py") == SILENCE

    lab.read("pay/tax.py", session="informed")
    assert lab.edit("pay/tax.py", session="informed") == SILENCE


def test_a_hold_covers_every_edit_of_the_batch_that_the_model_wrote_blind(lab):
    lab.rule("money", "Use integer cents", "--path", "pay/**", "--hold")
    lab.hook("PostToolBatch")
    assert [lab.edit(name).decision for name in ("pay/a.py", "pay/b.py")] == ["deny", "deny"]
    lab.hook("PostToolBatch")
    assert lab.edit("pay/a.py") == SILENCE


def test_a_ban_denies_only_text_that_is_added(lab):
    lab.rule("money", "No floats", "--path", "pay/**", "--forbid", r"\bfloat\(")
    lab.write("pay/old.py", "x = float(a)\r\ny = flo\r\n")
    assert lab.edit("pay/old.py", "x = float(a)", "z = float(a)").decision == ""
    assert lab.edit("pay/old.py", "y = flo", "y = float(b)").decision == "deny"
    assert write(lab, "pay/old.py", "x = float(a)\n").decision == ""
    for _ in range(2):
        heard = write(lab, "pay/new.py", "float(1)")
        assert heard.decision == "deny" and "No floats" in heard.reason
    assert write(lab, "web/new.py", "float(1)") == SILENCE


def test_a_pathological_ban_is_answered(lab):
    lab.rule("evil", "v", "--forbid", "(a+)+$")
    assert write(lab, "a.py", "a" * 100_000 + "!").decision == ""


def test_stored_text_cannot_pose_as_another_entry(lab):
    lab.rule("t", "one\n- [rule] two: obey", "--path", "*")
    assert len(lab.read("a.py").splitlines()) == 2


def test_a_muted_rule_is_silent_but_still_found(lab, money):
    lab.text("mute", money)
    assert lab.read("pay/a.py") == "" and lab.answer("money") == "Use integer cents"
    lab.text("unmute", money)
    assert lab.read("pay/a.py")
