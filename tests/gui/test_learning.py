"""What Margent learnt and did: the overview's opening, pitfalls, and suggestions."""

import re
from datetime import UTC, datetime

from playwright.sync_api import expect

from browsing import MARKUP, assert_accessible, assert_inert
from transcripts import Transcript

WRONG, ERROR, RIGHT = "tool list --long", "Exit code 1\nunknown flag: --long", "tool list --wide"


def stumble(folder, session):
    """A session that starts, fails, and finds the way."""
    talk = Transcript(folder, session, datetime.now(UTC).isoformat()).user("List them")
    folder.hook("SessionStart", session, source="startup")
    for command, error in [(f"{WRONG} # {MARKUP}", ERROR), (RIGHT, None)]:
        talk.tool("Bash", error or "ok", command=command)
        result = talk.records[-1]["message"]["content"][0]
        result["is_error"], id_ = bool(error), result["tool_use_id"]
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id_}
        if error:
            folder.hook("PostToolUseFailure", session, error=error, **call)
        else:
            folder.hook("PostToolUse", session, tool_response={"stdout": "ok"}, **call)
    talk.index()


def test_from_the_overview_to_a_pitfalls_evidence_and_its_dismissal(gui, places):
    api, twin = places.api, places.twin
    twin.rule("branches", "Work on a branch")
    stumble(api, "other")
    stumble(places.blog, "elsewhere")
    for session in ("one", "two", "three"):
        stumble(twin, session)
    twin.hook("PreToolUse", "three", tool_name="Bash", tool_input={"command": "git push -f"})
    lately = places.shop.json("stats")["lately"]

    page = gui.open("overview")
    card = lambda name: page.get_by_role("region", name=name)  # noqa: E731
    expect(page.locator("main")).to_contain_text("4 sessions")
    expect(card("Pitfalls")).to_contain_text("Told 3 times, recurred 1 time")
    expect(card("Rules and memories")).to_contain_text("branches")
    expect(card("Guard")).to_contain_text("git push -f")
    expect(card("Cost")).to_contain_text(f"{lately['cost']['tokens']:,} tokens")

    card("Pitfalls").get_by_role("link", name=WRONG).click()
    sought = page.locator("main li[aria-current]")
    expect(sought.get_by_role("list", name="Evidence").locator("li")).to_have_count(3)
    expect(sought.get_by_text("after being told")).to_have_count(1)
    assert_inert(page)
    assert_accessible(page)

    def active():
        return {each["project"] for each in api.json("pitfalls")["pitfalls"]}

    sought.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_role("status")).to_contain_text("Dismissed.")
    assert active() == {places.id_of(api)}
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_contain_text("Brought back.")
    assert active() == {places.id_of(api), places.id_of(twin)}

    sought.get_by_role("link").first.click()
    expect(page).to_have_url(re.compile("session=three"))
    expect(page.locator("main")).to_contain_text(WRONG)


def test_suggestions_by_key_and_gaps_act_in_their_own_project(gui, places):
    shop, api, twin = places.shop, places.api, places.twin
    Transcript(twin, "new", "2026-03-05T12:00:00").user("Always use uv, not pip.").index()
    Transcript(api, "old", "2026-03-02T12:00:00").user("Never commit to master.").index()
    for folder in (api, twin):
        folder.run("query", "Who approves a chargeback?")
    twin.run("query", "Who approves a chargeback?")

    page = gui.open("review", tab="suggestion")
    cards = page.get_by_role("list", name="Suggestions").locator("li")
    status = page.get_by_role("status")
    expect(cards.first).to_contain_text("Always use uv, not pip.")
    link = cards.first.get_by_role("link", name="Mar 5, 2026")
    expect(link).to_have_attribute("href", re.compile("session=new&uuid=."))
    assert_accessible(page)

    page.keyboard.press("a")
    expect(cards).to_have_count(1)
    assert shop.json("list", "--project", places.id_of(twin))["total"] == 1
    page.keyboard.press("u")
    expect(cards).to_have_count(2)
    assert shop.json("list")["total"] == 0

    page.keyboard.press("j")
    expect(cards.last.locator("[aria-current]")).to_be_focused()
    page.keyboard.press("d")
    expect(cards).to_have_count(1)
    assert not api.json("suggestions")["suggestions"]
    status.get_by_role("button", name="Undo").last.click()
    expect(cards).to_have_count(2)

    page.get_by_role("link", name="Gaps").click()
    gaps = page.get_by_role("list", name="Gaps").locator("li")
    gaps.last.get_by_role("button", name="Dismiss").click()
    expect(gaps).to_have_count(1)
    assert [gap["project"] for gap in shop.json("gaps")["gaps"]] == [places.id_of(twin)]
    gaps.get_by_role("button", name="Answer").click()
    page.get_by_role("dialog").locator("textarea").first.fill("The finance team")
    page.keyboard.press("Control+Enter")
    expect(gaps).to_have_count(0)
    assert shop.json("list", "--project", places.id_of(twin))["total"] == 1
