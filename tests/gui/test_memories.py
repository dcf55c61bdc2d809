from playwright.sync_api import expect

from browsing import MARKUP, assert_accessible, assert_inert


def press(within, name):
    within.get_by_role("button", name=name, exact=True).last.click()


def test_a_memory_from_its_first_word_to_its_erasure(gui, shop):
    for name in ("pay/tax.py", "pay/notes.md", "web/app.py"):
        shop.write(name)
    page = gui.open("memories")
    form, detail = page.get_by_role("dialog"), page.get_by_role("article")
    page.get_by_role("link", name="Write the first one").click()
    expect(form.get_by_label("Term")).to_be_focused()
    page.keyboard.type("money")
    page.keyboard.press("Tab")
    page.keyboard.type("Use integer cents")
    form.get_by_label("Paths").fill("!*.md")
    expect(form).to_contain_text("only leave files out")
    page.keyboard.press("Control+Enter")
    expect(form.get_by_role("alert")).to_contain_text("only leave files out")
    form.get_by_label("Paths").fill("pay/**\n!*.md")
    expect(form.get_by_role("listitem")).to_have_text(["pay/tax.py"])
    form.get_by_label("Kind").select_option("rule")
    assert_accessible(page)
    page.keyboard.press("Escape")
    press(page, "New memory")
    press(form, "Remember")
    expect(detail).to_contain_text("Use integer cents")
    (stored,) = shop.json("list")["memories"]
    assert (stored["kind"], stored["paths"]) == ("rule", ["pay/**", "!*.md"])
    assert stored["id"] in page.url and "new=" not in page.url

    press(detail, "Edit")
    shop.text("edit", stored["id"], "--category", "billing")
    form.get_by_label("Value").fill("Use decimal cents")
    press(form, "Save")
    expect(detail.locator("del")).to_have_text(["integer"])
    expect(detail.locator("ins")).to_have_text(["decimal", "billing"])
    press(page, "Undo")
    expect(detail.locator("h2 + p")).to_have_text("Use integer cents")
    assert shop.json("show", stored["id"])["category"] == "billing"

    press(detail, "Mute")
    press(detail, "Unmute")
    expect(detail).to_contain_text("Unmuted")
    press(detail, "Forget")
    expect(page.get_by_text("No memories yet")).to_be_visible()
    page.get_by_role("link", name="Forgotten").click()
    page.get_by_role("link", name="money").click()
    press(detail, "Erase for good")
    press(form, "Erase")
    expect(page.get_by_text("Nothing is forgotten")).to_be_visible()
    assert shop.json("list", "--forgotten")["total"] == 0


def test_filters_pages_the_keyboard_sharing_and_markup(gui, shop):
    adds = [f'{{"op": "add", "term": "port {n}", "value": "{n}"}}' for n in range(41)]
    shop.run("batch", stdin="\n".join(adds))
    shared = shop.rule("migrations", "Never edit an applied one")
    file = shop.json("share", shared)["file"]
    texts = ("--category", "--source", "--path", "--cue", "--command", "--forbid")
    marked = shop.add(MARKUP, "old " + MARKUP, *(w for flag in texts for w in (flag, MARKUP)))
    shop.text("edit", marked, "--value", MARKUP + " new")

    page = gui.open("memories", id=marked)
    rows = page.get_by_role("list", name="Memories").get_by_role("link")
    expect(page.locator("del")).to_contain_text("<img")
    assert_inert(page)
    assert_accessible(page)
    press(page, "Next")
    expect(rows).to_have_count(3)
    page.get_by_label("Filter memories").fill("migrati")
    expect(rows).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("article")).to_contain_text(file)
    expect(page.get_by_role("article").get_by_role("button")).to_have_text(["Close", "Mute"])
    page.keyboard.press("Escape")
    expect(rows).to_be_focused()
    page.reload()
    expect(rows).to_have_count(1)

    gui.open("memories", new=1, term=MARKUP, value=MARKUP, kind="lesson")
    expect(page.get_by_label("Value")).to_have_value(MARKUP)
    assert shop.json("list", "--kind", "lesson")["total"] == 0
    press(page, "Remember")
    expect(page.get_by_role("article")).to_contain_text("shop")
    assert shop.json("list", "--kind", "lesson")["memories"][0]["project"] == "shop"
    assert_inert(page)
