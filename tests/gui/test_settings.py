from playwright.sync_api import expect

from browsing import MARKUP, assert_accessible, assert_inert

WRITTEN = """[guard_paths]
# Generated
"vendor/**" = "block"  # never by hand
"a/**" = "ask"
"b/**" = "ask"
"c/**" = "ask"
"""


def enter(page, name, text):
    page.get_by_label(name, exact=True).fill(text)
    page.keyboard.press("Enter")


def test_settings_are_changed_entry_by_entry_refused_and_undone(gui, shop, places):
    file = shop.machine.data / "config.toml"
    file.write_text(WRITTEN)
    page = gui.open("settings")
    page.get_by_role("switch", name="Hints").click()
    expect(page.get_by_role("switch", name="Hints")).not_to_be_checked()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("switch", name="Hints")).to_be_checked()

    shop.text("config", "set", "guard_paths.meanwhile/**", "warn")
    page.get_by_label("Outcome for vendor/**").select_option("ask")
    expect(page.get_by_label("Outcome for meanwhile/**")).to_have_value("warn")
    enter(page, "New entry in Guard paths", "*.pem")
    expect(page.get_by_label("Outcome for *.pem")).to_have_value("ask")
    added = '"meanwhile/**" = "warn"\n"*.pem" = "ask"\n'
    assert file.read_text().endswith(WRITTEN.replace("block", "ask") + added)

    for name, text, told in [
        ("Hint budget chars", "99999", "must be a whole number of at most 4000"),
        ("New entry in Guard rules", "git-discrad", "Did you mean 'git-discard'?"),
        ("Model", "big one", "neither a folder's full path"),
    ]:
        enter(page, name, text)
        expect(page.get_by_role("alert").filter(has_text=told)).to_be_visible()
    enter(page, "Reorient after days", MARKUP)
    assert_inert(page)
    assert_accessible(page)

    file.write_text(typo := file.read_text() + '"oops = "block"\n')
    page.get_by_label("Outcome for a/**").select_option("silent")
    expect(page.get_by_role("alert").filter(has_text="nothing was changed")).to_be_visible()
    expect(page.get_by_label("Outcome for a/**")).to_have_value("ask")
    assert file.read_text() == typo
