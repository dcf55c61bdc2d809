import pytest

from harness import SILENCE


@pytest.mark.parametrize(
    "line",
    ["echo x > pay/a.py", "echo x | tee pay/a.py", "sed -i s/a/b/ pay/a.py", "mv b.py pay/a.py",
     "cd pay && cp ../b.py a.py"],
)  # fmt: skip
def test_a_write_through_the_shell_is_held_once(lab, line):
    lab.rule("money", "Use integer cents", "--path", "pay/**", "--hold")
    heard = lab.bash(line)
    assert heard.decision == "deny" and "integer cents" in heard.reason
    lab.hook("PostToolBatch")
    assert lab.bash(line) == SILENCE


@pytest.mark.parametrize("line", ["cat pay/a.py", "sed -n 1,9p pay/a.py", "cat pay/*.py | wc -l"])
def test_a_read_through_the_shell_gets_the_rules_and_lifts_the_hold(lab, line):
    lab.write("pay/a.py")
    lab.rule("money", "Use integer cents", "--path", "pay/*.py", "--hold")
    heard = lab.bash(line)
    assert heard.decision == "" and "integer cents" in heard.context
    lab.hook("PostToolBatch")
    assert lab.edit("pay/a.py") == SILENCE


def test_a_rule_or_a_lesson_names_commands(lab):
    lab.rule("pushing", "Run the tests first", "--command", "git push*")
    lab.text("lesson", "Builds need the proxy off", "--command", "docker build")
    assert lab.hook("SessionStart", source="startup").context == ""
    assert lab.bash("git commit -m 'git push later'") == SILENCE
    assert "[rule] pushing" in lab.text("why", "--command", "git push")
    assert "tests first" in lab.bash("make && git push origin main").context
    assert lab.bash("git push") == SILENCE
    assert "proxy off" in lab.bash("sudo docker build .").context


@pytest.mark.parametrize("line", ["/usr/bin/git push", "git -C . push", "bash -c 'git  push'"])
def test_a_command_is_named_however_it_is_spelt(lab, line):
    lab.rule("pushing", "Run the tests first", "--command", "git push*")
    assert "tests first" in lab.bash(line).context


def test_a_hold_on_a_command_holds_no_file(lab):
    rule = lab.rule("pushing", "Run the tests first", "--command", "git push*", "--hold")
    assert lab.edit("a.py") == SILENCE
    assert lab.bash("git push").decision == "deny"
    lab.text("edit", rule, "--command", "npm publish")
    assert lab.bash("git push", session="other") == SILENCE
    assert lab.bash("npm publish", session="other").decision == "deny"


def test_a_pause_silences_them(lab):
    lab.rule("pushing", "Run the tests first", "--command", "git push*", "--hold")
    lab.text("gates", "off", "a demo")
    assert lab.bash("git push") == SILENCE


def test_a_ban_sees_the_text_that_a_command_writes(lab):
    lab.write("pay/old.py", "print(1)\n")
    lab.rule("logging", "Use the logger", "--path", "pay/**", "--forbid", r"^\s*print\(")
    for line in (
        "echo 'print(x)' > pay/a.py",
        "cd pay && cat > a.py <<'END'\nx = 1\nprint(x)\nEND",
        "printf '%s\\n' 'print(1)' >> pay/old.py",
        "echo 'print(1)' | tee -a pay/old.py",
        'echo "print($X)" > pay/a.py; echo pass >> pay/a.py',
        "sed -i 's/log(/print(/' pay/old.py",
        "perl -pi -e 's|log\\(|print(|g' pay/old.py",
    ):
        heard = lab.bash(line)
        assert heard.decision == "deny", line
        assert "adds `print(` to pay/" in heard.reason and "Use the logger" in heard.reason
    for line in (
        "echo 'print(x)' > other.py",
        "echo 'print(1)  # kept' > pay/old.py",
        "echo 'print(x)' 2> pay/a.py",
        "echo 'print(x)' | grep -v print > pay/a.py",
        "sed -i 's/print(/log(/' pay/old.py",
        "sed -i 's/print(1/print(2/' pay/old.py",
        "grep 'print(' other.py > pay/a.py",
        "ssh box \"echo 'print(x)' > pay/a.py\"",
    ):
        assert lab.bash(line).decision == "", line
