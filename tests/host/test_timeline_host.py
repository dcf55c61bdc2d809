"""The real Claude Code gives its hooks the ids that it writes in its transcript."""

from host.real_host import Call


def test_injections_and_stops_stand_beside_their_own_parallel_call(claude, shop):
    shop.text("config", "set", "guard_commands.touch blocked*", "block")
    names, calls = ["pay", "ship", "mail"], []
    for name in names:
        shop.rule(name, f"Take care in {name}", "--path", f"{name}/**")
        calls.append(Call("Read", {"file_path": str(shop.write(f"{name}/a.py"))}, with_next=True))
    calls.append(Call("Bash", {"command": "touch blocked.txt"}, with_next=True))
    calls.append(Call("Bash", {"command": "touch allowed.txt"}))

    claude(shop, "go on", calls, args=["--allowedTools", "Bash"])

    shop.json("index-chat", "--from", shop.machine.home / ".claude/projects")
    read = shop.json("chat", "turns", shop.json("why")["session"])
    made = [turn for turn in read["turns"] if turn["kind"] == "tool_call"]
    beside = [[note["title"] for note in turn["injections"]] for turn in made]
    assert beside == [["pay"], ["ship"], ["mail"], ["Blocked by the guard"], []]
    assert read["unplaced"] == []
