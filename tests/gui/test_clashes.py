"""The page loses nothing: not what is typed in it, and not what another caller has stored."""

from playwright.sync_api import expect

from browsing import assert_accessible, settled


def press(within, name):
    within.get_by_role("button", name=name, exact=True).last.click()


def undo(page, message):
    press(page.locator(".toast", has_text=message).last, "Undo")


def test_edits_and_undos_never_overwrite_unasked(gui, places):
    api = places.api
    id_ = api.add("port", "5432")
    page = gui.open("memories", id=id_)
    detail, value = page.get_by_role("article"), page.get_by_label("Value")
    clash = page.get_by_role("dialog", name="has changed meanwhile")

    press(detail, "Edit")
    value.fill("6000")
    api.text("edit", id_, "--value", "5433")
    page.keyboard.press("Escape")
    page.reload()
    press(detail, "Edit")
    press(page, "Save")
    expect(clash.locator("section p")).to_have_text(["Value: 5433", "Value: 6000"])
    assert_accessible(page)
    press(clash, "Cancel")
    expect(value).to_have_value("6000")
    assert api.answer("port") == "5433"
    press(page, "Save")
    press(clash, "Save mine")
    expect(detail.locator("h2 + p")).to_have_text("6000")

    api.text("edit", id_, "--value", "7000")
    undo(page, "Saved.")
    expect(clash).to_contain_text("7000")
    press(clash, "Cancel")
    for button, before, after in [("Forget", "7000", "7001"), ("Restore", "7001", "7002")]:
        expect(detail.locator("h2 + p")).to_have_text(before)
        api.text("edit", id_, "--value", after)
        press(detail, button)
        expect(clash).to_contain_text(after)
        press(clash, "Cancel")
    assert api.answer("port") == "7002"

    press(page, "New memory")
    page.get_by_label("Term").fill("Port")
    value.fill("8000")
    page.get_by_role("combobox", name="For").select_option(places.id_of(api))
    page.go_back()
    press(page, "New memory")
    press(page, "Remember")
    replacing = page.get_by_role("dialog", name="Replace")
    expect(replacing).to_contain_text("7002")
    assert api.answer("port") == "7002"
    press(replacing, "Replace")
    expect(detail.locator("h2 + p")).to_have_text("8000")
    press(page, "New memory")
    expect(value).to_have_value("")

    api.write("db.md", "The pool has ten connections.\n")
    page.get_by_label("Term").fill("pool")
    value.fill("The pool has ten connections.")
    page.get_by_label("Source").fill("db.md")
    page.get_by_role("combobox", name="For").select_option(places.id_of(api))
    press(page, "Remember")
    expect(detail.locator("h2")).to_have_text("pool")
    api.write("db.md", "The pool has forty connections.\n")
    gui.open("memories", q="db.md")
    page.get_by_role("list", name="Memories").get_by_role("link").click()
    expect(detail.locator("mark")).to_have_text("The pool has forty connections.")

    gui.open("memories", instance="global", new=1)
    expect(page.get_by_role("combobox", name="For").locator("option")).to_have_text(
        ["Every project"]
    )

    gui.open("todos").get_by_label("New todo").fill("Rotate the keys")
    page.get_by_role("link", name="Memories").click()
    page.go_back()
    expect(page.get_by_label("New todo")).to_have_value("Rotate the keys")


def test_review_in_two_tabs(gui, places):
    api = places.api
    api.write("tax.md", "The tax rate is twenty percent.\n")
    api.add("tax rate", "The tax rate is twenty percent.", "--source", "tax.md")
    api.write("tax.md", "The tax rate is ten percent.\n")
    api.add("SMS vendor", "Twilio")
    api.add("SMS provider", "Vonage")
    for _ in range(2):
        api.text("query", "Who approves a chargeback?")
    api.run("review")  # compares them, so that the page need not

    page, other = gui.open("review"), gui.page.context.new_page()
    other.goto(page.url)
    expect(settled(other).get_by_role("list", name="Contradictory")).to_be_visible()
    expect(page.locator("mark")).to_have_text("The tax rate is ten percent.")
    assert_accessible(page)
    press(page, "Keep only the newer")
    expect(page.get_by_role("list", name="Contradictory")).to_have_count(0)
    press(other, "Keep only the older")
    expect(other.locator(".toast")).to_contain_text("so this one stays")
    assert api.answer("SMS provider") == "Vonage"

    gaps = page.get_by_role("list", name="Gaps")
    press(gaps, "Answer")
    page.get_by_label("Value").fill("The finance team")
    press(page, "Remember")
    expect(gaps).to_have_count(0)
    undo(page, "Remembered.")
    expect(gaps).to_contain_text("Asked 2 times")
