from playwright.sync_api import expect

from browsing import MARKUP, assert_accessible, assert_inert, settled
from transcripts import Transcript


def test_every_source_answers_and_leads_to_its_view(gui, shop):
    shop.write("pay.py", "def refund(price='<b data-live>'):\n    return price\n")
    shop.write("pay.md", "# Refund rules\n\nA refund returns the tax too. `<img data-live>`\n")
    shop.write("api.py", "from pay import refund\n\nrefund()\n")
    shop.text("scan", ".")
    shop.text("index-docs", ".")
    Transcript(shop).user("The refund is one cent short on each invoice. <u data-live>").index()
    shop.text("concepts", "add", "refund", "--description", "Money going back. <i data-live>")
    shop.add("refund retries", f"Three times, with the same idempotency key. {MARKUP}")
    shop.add("refund window", "Thirty days", "--instance", "other")

    page = gui.open("search")
    box = page.get_by_role("searchbox")
    expect(box).to_be_focused()
    box.fill("office wifi")
    expect(page.get_by_text("Nothing is known about that")).to_be_visible()
    assert shop.json("gaps")["total"] == 0
    box.fill("refund")
    sources = ["Memories", "Documents", "Conversations", "Code", "Concepts"]
    expect(page.get_by_role("heading", level=2)).to_have_text(sources)
    assert_inert(page)
    assert_accessible(page)

    arrivals = ["idempotency key", "returns the tax", "one cent short", "api.py", "salience"]
    for source, text in zip(sources, arrivals, strict=True):
        page.get_by_role("region", name=source).get_by_role("link").first.click()
        expect(page.locator(".search")).to_have_count(0)
        expect(settled(page).locator("main")).to_contain_text(text)
        page.go_back()

    page.get_by_label("Search in").select_option("other")
    expect(page.get_by_role("region", name="Memories")).to_contain_text("Thirty days")
    expect(page.get_by_text("idempotency")).to_have_count(0)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("article")).to_contain_text("Thirty days")
