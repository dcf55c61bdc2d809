"""In the real Claude Code, a mistake that one session mended is told to the next."""

from harness import eventually
from host.real_host import Call

NOTE = "Margent saw this fail before"
CURE = "`ls --almost-all` worked"


def test_a_mended_command_is_told_with_the_next_failure_and_then_at_the_start(claude, shop):
    def session(*commands):
        calls = [Call("Bash", {"command": command}) for command in commands]
        return claude(shop, "List the files.", calls, args=["--allowedTools", "Bash"])

    assert NOTE not in session("ls --dotfiles", "ls --almost-all").text()
    eventually(lambda: shop.json("pitfalls")["total"])

    second = session("ls --dotfiles", "ls --dotfiles 2>&1 | head")
    assert CURE not in second.text(0)
    assert second.text(1).count(NOTE) == 1 and CURE in second.text(1)
    assert second.text(2).count(NOTE) == 2
    eventually(lambda: shop.json("pitfalls")["pitfalls"][0]["sessions"] == 2)

    assert CURE in session().text(0)
