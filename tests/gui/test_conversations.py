from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from browsing import MARKUP, assert_accessible, assert_inert
from transcripts import Transcript


def test_from_the_timeline_to_a_turn_and_a_memory(gui, shop):
    page = gui.open("conversations")
    expect(page.get_by_text("No conversations yet")).to_be_visible()

    rule = shop.rule(f"money {MARKUP}", f"Use cents {MARKUP}", "--path", "pay/**")
    start = datetime.now(UTC) - timedelta(seconds=10)
    talk = Transcript(shop, "session-1", start.isoformat(), gitBranch=MARKUP)
    talk.record("ai-title", aiTitle=f"Tax {MARKUP}").user(f"Mend the rounding {MARKUP}")
    talk.tool("Read", file_path=str(shop.write("pay/tax.py")))
    shop.read("pay/tax.py")
    talk.time += timedelta(minutes=5)
    talk.tool("Bash", command=MARKUP * 2)
    talk.assistant(f"We decided to round **half to even** everywhere.\n\n{MARKUP}").index()
    long = Transcript(shop)
    for n in range(130):
        long.user(f"Step {n}")
    long.index()

    page = gui.open("conversations")
    expect(page.locator(".talk-title")).to_have_count(2)
    assert_inert(page)
    assert_accessible(page)
    page.get_by_role("searchbox").fill("rounding")
    expect(page.locator(".talk-title")).to_have_count(1)
    page.locator(".talk-title").press("Enter")
    page.get_by_role("link", name="Digest").click()
    expect(page.locator("section", has_text="Decisions")).to_contain_text("half to even")
    assert_inert(page)

    page.get_by_role("link", name="Injections").click()
    expect(page.locator(".talk-turn")).to_have_count(1)
    expect(page.locator(".talk-said")).to_contain_text("pay/tax.py")
    expect(page.locator(".talk-notes")).to_contain_text("Why: pay/** matches pay/tax.py")
    assert rule in page.locator(".talk-notes a").get_attribute("href")

    page.get_by_role("link", name="Full text").click()
    expect(page.locator(".talk-turn")).to_have_count(4)
    assert_inert(page)
    assert_accessible(page)
    answer = page.locator(".talk-turn.assistant")
    answer.locator(".prose strong").select_text()
    answer.get_by_role("button", name="Remember").click()
    page.get_by_role("dialog").get_by_label("Term").press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    [memory] = shop.json("list", "--kind", "fact")["memories"]
    assert memory["value"] == "half to even"
    assert memory["source"].startswith("conversation session-1 on ")

    page = gui.open("conversations", session=long.session, uuid=long.records[120]["uuid"])
    expect(page.locator(".talk-turn:focus")).to_contain_text("Step 120")
    expect(page.locator(".talk-turn:focus")).to_be_in_viewport()
    page.get_by_role("button", name="Previous").first.click()
    expect(page.locator(".talk-turn").first).to_contain_text("Step 0")


def test_a_passage_is_remembered_for_its_conversations_project(gui, shop, machine):
    api = machine.repository("api")
    shop.json("projects", "add", api.path)
    Transcript(api, "session-2").user("Which port?").assistant("It is **5433**.").index()

    page = gui.open("conversations", session="session-2")
    page.get_by_role("link", name="Full text").click()
    answer = page.locator(".talk-turn.assistant")
    answer.locator(".prose strong").select_text()
    answer.get_by_role("button", name="Remember").click()
    page.get_by_role("dialog").get_by_label("Term").press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert [memory["project"] for memory in shop.json("list")["memories"]] == ["api"]

    asked = page.locator(".talk-turn.human").get_by_role("button", name="Remember")
    asked.click()
    expect(page.get_by_role("dialog")).to_contain_text("Remembered.")
    assert shop.json("list")["total"] == 2
    page.get_by_role("dialog").get_by_role("button", name="Undo").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert shop.json("list")["total"] == 1

    asked.click()
    page.get_by_role("dialog").get_by_label("Term").fill("the question")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert shop.answer("the question") == "Which port?"


def test_a_long_conversation_is_found_by_any_words_and_remembered_whole(gui, shop, places):
    sentence = f"Please make the exporter {'keep every single column and ' * 9}stop there."
    talk = Transcript(places.twin, "session-3").user(sentence).assistant("I will.")
    talk.time += timedelta(days=2)
    talk.user("Commit it as fix(build): pin the linker").tool("Bash", command="touch blocked")
    made = talk.records[-2]["message"]["content"][0]
    talk.tool("Bash", command="ls").index()
    shop.text("config", "set", "guard_commands.touch blocked*", "block")
    asked = {"tool_name": "Bash", "tool_input": made["input"], "tool_use_id": made["id"]}
    places.twin.hook("PreToolUse", session_id="session-3", **asked)

    page = gui.open("conversations", q="fix(build)")
    expect(page.locator(".talk-day")).to_contain_text("Mar 2, 2026 to Mar 4, 2026")
    page.locator(".talk-title").click()
    expect(page.locator(".talk-turn[aria-current]")).to_contain_text("pin the linker")
    expect(page.locator(".talk-date")).to_contain_text(["March 2", "March 4"])
    page = gui.open("conversations", session="session-3", call=made["id"])
    stopped = page.locator(".talk-turn[aria-current]")
    expect(stopped.locator(".talk-words")).to_have_text("touch blocked")
    expect(stopped.locator(".talk-notes")).to_contain_text("Blocked by the guard")

    page.get_by_role("link", name="Digest").click()
    quote = page.locator(".talk-quotes li").first
    expect(quote).to_contain_text("…")
    quote.get_by_role("button", name="Remember").click()
    page.get_by_role("dialog").get_by_role("link", name="Open it").click()
    [memory] = shop.json("list", "--project", places.id_of(places.twin))["memories"]
    assert memory["value"] == sentence
    assert sentence.startswith(memory["term"])
    page.get_by_role("link", name="A conversation on").click()
    expect(page.locator(".talk-turn[aria-current]")).to_contain_text(sentence)
