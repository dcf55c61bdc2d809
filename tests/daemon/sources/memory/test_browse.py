def test_list_filters_and_says_what_a_limit_left_out(clocked, lab):
    for number in range(3):
        clocked.now += 1
        lab.add(f"fact {number}", "v", "--category", "Net")
    lab.rule("rule", "v")
    listed = lab.json("list", "--category", "net", "--limit", "2")
    assert (listed["total"], [m["term"] for m in listed["memories"]]) == (3, ["fact 2", "fact 1"])
    assert "Showing 2 of 4" in lab.text("list", "--limit", "2")
    assert lab.json("list", "--kind", "rule", "--limit", str(10**30))["total"] == 1


def test_an_id_is_any_unique_start(lab):
    ids = [lab.add(f"t{number}", "v") for number in range(33)]
    shared = next(a[0] for a in ids if sum(b[0] == a[0] for b in ids) > 1)
    assert "several ids" in lab.error("show", shared)
    assert lab.json("show", ids[0][:8].upper())["id"] == ids[0]
    assert "no memory" in lab.error("show", "%")
    assert "`margent list` shows the ids" in lab.error("show", "a term")


def test_todos_and_findings_close_and_are_counted(lab):
    todo = lab.json("todo", "Rotate the keys")["id"]
    lab.json("todo", "Raise the timeout")
    lab.json("finding", "Retries are not capped", "--source", "net.py")
    lab.text("todo", "done", todo)
    assert [note["text"] for note in lab.json("todos")["todos"]] == ["Raise the timeout"]
    assert lab.json("todos", "--all")["total"] == 2
    assert "Retries are not capped (net.py)" in lab.text("findings")
    counts = lab.json("stats")["counts"]
    assert (counts["todos"], counts["findings"]) == (1, 1)
