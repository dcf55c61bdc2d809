"""What someone needs who looks through a store and corrects it."""


def terms(folder, *options):
    return [memory["term"] for memory in folder.json("list", *options)["memories"]]


def test_a_list_is_narrowed_while_a_word_is_typed_whether_forgotten_or_not(lab):
    wanted = lab.add("Deployments", "Run the migrations in 東京都 first", "--cue", "shipping")
    other = lab.add("Port", "5433")
    texts = ["MIGRATIONS"[:end] for end in range(1, 11)] + [
        "ship",
        "deployment ru",
        "東京",
        '"run*',
    ]
    for options in ([], ["--forgotten"]):
        for text in texts:
            assert terms(lab, "--text", text, *options) == ["Deployments"], text
        for text in ("migrations port", "%", "NEAR("):
            assert terms(lab, "--text", text, *options) == [], text
        lab.text("forget", wanted)
        lab.text("forget", other)


def test_pages_run_across_stores_and_states_narrow_them(clocked, lab):
    lab.write("ports.md", "The staging port is 5433.\n")
    ids = []
    for options in ([], ["--global"], ["--source", "ports.md"], ["--global"], []):
        clocked.now += 1
        ids.append(lab.add(f"t{len(ids)}", "The staging port is 5433.", *options))
    pages = [terms(lab, "--limit", "2", "--offset", at) for at in (0, 2, 4, 10**30)]
    assert pages == [["t4", "t3"], ["t2", "t1"], ["t0"], []]
    lab.text("mute", ids[1])
    lab.write("ports.md", "Gone.\n")
    assert (terms(lab, "--muted"), terms(lab, "--stale")) == (["t1"], ["t2"])
    assert terms(lab, "--muted", "--stale") == []
    mends = lab.json("review")["concerns"][0]["mends"]
    assert [(mend["op"], mend["fields"], mend["needs"]) for mend in mends] == [
        ("confirm", {"id": ids[2]}, []),
        ("edit", {"id": ids[2]}, ["value"]),
        ("forget", {"id": ids[2]}, []),
    ]


def test_history_names_each_change_and_any_can_be_undone(lab):
    id_ = lab.add("port", "5433")
    assert "no earlier version" in lab.error("undo", id_)
    lab.text("edit", id_, "--value", "5434", "--path", "db/**")
    first, second = lab.json("history", id_)["revisions"]
    assert second["changes"] == [
        {"field": "value", "old": "5433", "new": "5434"},
        {"field": "paths", "old": [], "new": ["db/**"]},
    ]
    assert [lab.json("undo", id_)["paths"] for _ in range(2)] == [[], ["db/**"]]
    muted = lab.json("mute", id_)
    lab.text("edit", id_, "--value", "5435")
    undone = lab.json("undo", id_, "--change", muted["revision"])
    assert (undone["muted"], undone["value"]) == (False, "5435")
    lab.text("forget", id_)
    twin = lab.add("port", "1")
    assert twin in lab.error("undo", id_)
    lab.text("forget", twin)
    lab.text("undo", id_, "--to", first["id"][:8].upper())
    assert lab.answer("port") == "5433"
    assert "exactly one" in lab.error("undo", id_, "--to", "!")


def test_a_glob_lists_what_a_rule_would_cover(lab):
    for name in ("pay/a.py", "pay/deep/b.py", "pay/notes.md", "pay/out/c.py", "web/d.py"):
        lab.write(name)
    lab.write(".gitignore", "out/\n")
    lab.write("../outside/e.py")

    def files(*globs, at=lab):
        return at.json("glob", *(word for glob in globs for word in ("--path", glob)))["files"]

    assert files("pay/**", "!*.md") == ["pay/a.py", "pay/deep/b.py"]
    assert files("{a,d}.py") == ["pay/a.py", "web/d.py"]
    assert files("./*.py", at=lab.at("web")) == ["web/d.py"]
    assert files("pay/out/*") == files("missing/**") == files("pay/../../outside/*") == []
    assert "give a glob" in lab.error("glob")


def test_a_peek_leaves_no_gap_and_a_gap_can_be_dismissed(lab):
    lab.add("staging port", "5433")
    assert lab.json("peek", "staging port")["memories"][0]["value"] == "5433"
    lab.text("peek", "office wifi")
    assert lab.json("gaps")["total"] == 0
    lab.text("pulse", "office wifi")
    assert lab.json("gaps", "dismiss", "Office  WiFi")["count"] == 1
    assert "not among" in lab.error("gaps", "dismiss", "office wifi")


def test_a_review_short_of_time_counts_what_it_did_not_compare(lab, monkeypatch):
    monkeypatch.setattr("margent_daemon.sources.memory.overlaps._BATCH", 1)
    lab.add("SMS vendor", "Twilio")
    lab.add("SMS provider", "Vonage")
    hurried, thorough = lab.json("review", "--seconds", "0"), lab.json("review")
    assert (hurried["concerns"], hurried["uncompared"]) == ([], 1)
    assert (len(thorough["concerns"]), thorough["uncompared"]) == (1, 0)
    lab.add("mail vendor", "Postmark")
    lab.add("mail provider", "Mailgun")
    for options in ([], ["--project", "lab"]):
        assert lab.json("review", "--seconds", "0", *options)["uncompared"] == 2
        assert len(lab.json("review", *options)["concerns"]) == 2


def test_what_is_done_can_be_opened_again(lab):
    for kind in ("todo", "finding"):
        id_ = lab.json(kind, "Rotate the keys")["id"]
        lab.text(kind, "done", id_)
        assert "Reopened" in lab.text(kind, "done", id_, "--undo")
        assert lab.json(f"{kind}s")["total"] == 1
