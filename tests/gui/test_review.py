from playwright.sync_api import expect

from browsing import MARKUP, assert_accessible, assert_inert
from transcripts import Transcript


def in_conflict(shop, clocked):
    """A memory that this machine and another have changed in different ways."""
    remote, other = shop.machine.root / "remote.git", clocked.folder("shop")
    shop.git("init", "-q", "--bare", remote)
    other.git("clone", "-q", shop.path, ".")
    id_ = shop.add("proxy host", "alpha")
    for folder in (shop, other):
        folder.text("sync", "remote", remote)
        folder.text("sync")
    for folder, value in ((other, "beta"), (shop, MARKUP)):
        folder.text("edit", id_, "--value", value)
        folder.text("sync")
    return id_


def test_the_queue_is_cleared_by_its_remedies(gui, shop, clocked):
    disputed = in_conflict(shop, clocked)
    shop.write("tax.md", "The tax rate is twenty percent.\n")
    shop.write("old.md", "Invoices are sent monthly.\n")
    tax = shop.add("tax rate", "The tax rate is twenty percent.", "--source", "tax.md")
    invoices = shop.add(MARKUP, "Invoices are sent monthly.", "--source", "old.md")
    shop.write("tax.md", "We charge a fifth.\n")
    (shop.path / "old.md").unlink()
    older = shop.add("SMS vendor", "Twilio")
    shop.add("SMS provider", "Vonage")
    for question in ("Who approves a chargeback?", "<img data-live src=y> zebra"):
        shop.text("query", question)

    page = gui.open("review")
    # A busy machine may run out of time for overlaps, and then offers to go on.
    compare = page.get_by_role("button", name="Compare now")
    page.add_locator_handler(compare, lambda: compare.click(), times=1)
    assert_inert(page)
    assert_accessible(page)

    def remedy(sort, name, text=""):
        entries = page.get_by_role("list", name=sort).locator(".review-side", has_text=text)
        entries.get_by_role("button", name=name).click()

    remedy("Conflicts", "Keep this version", "<img")
    remedy("Stale", "It still holds")
    remedy("Stale", "Keep without a source")
    remedy("Contradictory", "Keep only the older")
    expect(page.get_by_role("list", name="Contradictory")).to_have_count(0)
    assert shop.answer("SMS provider") == "Twilio"
    page.locator(".toast", has_text="Forgotten").get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Keep both").click()
    remedy("Gaps", "Dismiss", "zebra")
    remedy("Gaps", "Answer", "chargeback")
    expect(page.get_by_label("Value")).to_be_focused()
    page.keyboard.type("The finance team")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Nothing needs review")).to_be_visible()

    stored = {memory["id"]: memory for memory in shop.json("list")["memories"]}
    assert len(stored) == 6 and older in stored and stored[disputed]["value"] == MARKUP
    assert (stored[tax]["source"], stored[invoices]["source"]) == ("tax.md", None)
    assert shop.answer("Who approves a chargeback?") == "The finance team"


def test_a_secret_is_listed_without_its_value_and_can_be_replaced(gui, shop):
    shop.text("export", file := shop.path.parent / "export.jsonl")
    body = '{"kind": "fact", "term": "database password", "value": "Zq8vN2xLw4Tk"}'
    file.write_text(f'{file.read_text()}{{"item": "record", "type": "memory", "body": {body}}}\n')
    shop.text("import", file)

    page = gui.open("review")
    secrets = page.get_by_role("list", name="Secrets")
    expect(secrets).to_contain_text("database password")
    expect(secrets).not_to_contain_text("Zq8vN2xLw4Tk")
    secrets.get_by_role("button", name="Say where it is kept").click()
    page.get_by_label("Value").fill("In the team vault")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Nothing needs review")).to_be_visible()
    assert shop.answer("database password") == "In the team vault"


def test_copies_of_a_private_file_are_erased_after_a_question(gui, shop):
    path = shop.write("pay.md", "walrus")
    Transcript(shop).user("Look").tool("Read", "walrus", file_path=str(path)).index()
    shop.write(".gitignore", "pay.md\n")

    page = gui.open("review")
    expect(page.get_by_role("list", name="Private files")).to_contain_text("pay.md")
    assert_accessible(page)
    page.get_by_role("button", name="Erase the copies").click()
    page.get_by_role("dialog").get_by_role("button", name="Erase").click()
    expect(page.get_by_text("Nothing needs review")).to_be_visible()
