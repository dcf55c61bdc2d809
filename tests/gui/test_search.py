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


def test_one_search_covers_every_instance_and_each_hit_opens_at_home(gui, shop, places):
    for folder, days in [(places.api, "ten"), (places.twin, "twenty"), (places.blog, "thirty")]:
        folder.write("pay.md", f"# Refund rules\n\nA refund takes {days} days.\n")
        folder.text("index-docs", ".")
    places.blog.add("refund desk", "Ask Billing")
    shop.add("refund tone", "Be brief", "--instance", "global")
    talk = Transcript(places.blog).record("ai-title", aiTitle="Late money")
    talk.user("Why is the refund so slow?").index()

    page = gui.open("search", q="refund")
    documents, memories, chats = (
        page.get_by_role("region", name=name).get_by_role("listitem")
        for name in ("Documents", "Memories", "Conversations")
    )
    expect(documents).to_have_count(3)
    expect(memories).to_have_count(2)
    expect(chats.get_by_role("link")).to_have_text("Late money")
    for hits, text, home in [
        (documents, "takes ten days", places.api),
        (documents, "takes twenty days", places.twin),
        (documents, "takes thirty days", places.blog),
        (memories, "Ask Billing", places.blog),
        (chats, "so slow?", places.blog),
    ]:
        hits.filter(has_text=text).get_by_role("link").click()
        expect(page.locator("article, .talk-turn[aria-current]")).to_contain_text(text)
        assert f"project={places.id_of(home)}" in page.url
        page.go_back()

    page = gui.open("search", q="refund", instance="shop", project=places.id_of(places.twin))
    expect(documents).to_have_count(1)
    expect(documents).to_contain_text("twenty")
    expect(chats).to_have_count(0)
    expect(memories).to_have_count(1)  # the one for everywhere
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("article")).to_contain_text("Be brief")

    page = gui.open("search", q="motto")
    expect(memories).to_contain_text("Festina lente")  # though its folder is gone
