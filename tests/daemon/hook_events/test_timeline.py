"""The operations behind the web page's conversations, documents and graphs."""

from datetime import UTC, datetime

from transcripts import Transcript

DAY = 86_400


def test_sessions_come_latest_first_in_pages_and_can_be_narrowed(lab):
    assert "index-chat" in lab.text("chat", "sessions")
    for day, prompt in enumerate(["Use redis", "Fix the tax", "Drop redis"], 1):
        Transcript(lab, start=f"2026-03-0{day}T09:00:00").user(prompt).assistant("Done").index()

    def openings(*options):
        return [each["opening"] for each in lab.json("chat", "sessions", *options)["sessions"]]

    assert openings() == ["Drop redis", "Fix the tax", "Use redis"]
    assert openings("--page-size", "2", "--page", "2") == ["Use redis"]
    assert openings("--match", "redis") == ["Drop redis", "Use redis"]
    assert openings("--page", "9") == []


def test_any_punctuation_can_be_matched(lab):
    Transcript(lab).user("Use fix(build): it's C++, not C").index()
    found = ["fix(build)", "fix(build):", "(build", "it's \"C++", "C++, not", "use *", "fix( -> )"]
    for typed in found:
        assert lab.json("chat", "sessions", "--match", typed)["total"] == 1, typed
    for typed in ['"', "(", "*", "AND", "NEAR(", "^", "{a}:", "fix(test)"]:
        assert lab.json("chat", "sessions", "--match", typed)["total"] == 0, typed


def test_each_injection_stands_beside_the_turn_that_caused_it(lab):
    lab.write("pay/tax.py")
    lab.write("ship/box.py")
    lab.rule("money", "Use integer cents", "--path", "pay/**")
    lab.rule("weights", "Use grams", "--path", "ship/**")
    start = lab.machine.now
    talk = Transcript(lab, "session-1", datetime.fromtimestamp(start, UTC).isoformat())
    talk.user("Hello").assistant("Hi").user("Look at ship/box.py")
    talk.tool("Read", file_path=str(lab.path / "pay/tax.py")).assistant("Read it").index()
    lab.machine.now = start + 2.9  # just before the host stamps the prompt
    lab.prompt("Look at ship/box.py")
    lab.machine.now = start + 4.5
    lab.read("pay/tax.py")
    lab.machine.now = start + 900
    lab.rule("logs", "Log as JSON", "--path", "pay/**")
    lab.read("pay/tax.py")
    lab.rule("money", "Use decimals")

    read = lab.json("chat", "turns", "session-1")

    beside = [[each["title"] for each in turn["injections"]] for turn in read["turns"]]
    assert beside == [[], [], ["weights"], ["money"], []]
    assert read["turns"][3]["injections"][0]["value"] == "Use integer cents"
    assert [each["title"] for each in read["unplaced"]] == ["logs"]
    assert len(lab.json("chat", "turns", "session-1", "--injected")["turns"]) == 2
    assert lab.json("chat", "turns", talk.records[-1]["uuid"], "--page-size", "2")["page"] == 3
    assert "only 1 page" in lab.error("chat", "turns", "session-1", "--page", "2")


def test_a_document_is_read_whole_with_its_links(lab):
    paragraph = " ".join(["Refunds take a while."] * 100)
    items = "\n".join(f"- item {n}\n  - inside it" for n in range(100))
    lab.write("docs/a.md", f"# Refunds\n\n{paragraph}\n\n## Steps\n\n{items}\n")
    lab.write("docs/b.md", "# Billing\n\nSee [the steps](a.md#steps).\n")
    lab.json("index-docs", "docs")

    listed = lab.json("docs", "list")["documents"]
    refunds, billing = (lab.json("docs", "read", each["file"]) for each in listed)

    assert [each["title"] for each in listed] == ["Refunds", "Billing"]
    assert [section["text"] for section in refunds["sections"]] == [paragraph, items]
    assert [end["file"] for end in refunds["linked_from"]] == ["docs/b.md"]
    assert billing["sections"][0]["links"]["a.md#steps"]["line"] == 5
    assert lab.json("docs", "read", refunds["sections"][1]["id"]) == refunds


def test_a_neighbourhood_is_bounded_and_looking_is_no_use(lab):
    lab.write("billing.md", "# Billing\n\nWe chase late payers.\n")
    lab.json("index-docs", ".")
    for source, target in [("dunning", "invoice"), ("invoice", "ledger"), ("ledger", "audit")]:
        lab.json("concepts", "link", source, target)
    lab.json("bridges", "add", "dunning", "billing.md", "--rationale", "our word for it")
    lab.machine.now += 30 * DAY

    def names(*options):
        return [each["name"] for each in lab.json("bridges", "map", *options)["concepts"]]

    assert names("dunning") == ["dunning", "invoice", "ledger"]
    assert names("--document", "billing.md") == ["dunning", "invoice"]
    lab.json("concepts", "add", "payout")
    assert names("--limit", "2") == ["dunning", "payout"]
    assert lab.json("bridges", "map", "--limit", "2")["left_out"] == 3
    small = lab.json("bridges", "map", "dunning", "--limit", "1")
    assert (small["links"], small["left_out"]) == ([], 1)
    assert [(each["strength"], each["uses"]) for each in small["bridges"]] == [(0.3, 0)]
