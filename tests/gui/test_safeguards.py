"""What holds on the whole page: plans, repeated clicks and keys, toasts and tables."""

from playwright.sync_api import expect

COVERED = """() => [...document.querySelectorAll("main button, dialog button")]
    .filter((button) => {
        button.scrollIntoView({ block: "nearest" });
        const tray = document.querySelector(".toasts").getBoundingClientRect();
        return button.getBoundingClientRect().bottom > tray.top + 1;
    }).map((button) => button.outerHTML)"""
LINES = """(cell) => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    return range.getClientRects().length;
}"""


def test_a_confirmation_runs_the_plan_that_was_shown(gui, shop, places):
    for folder in (shop, places.blog):
        folder.add("port", "5433")
    shop.text("backup")
    shop.add("host", "db.internal")
    page = gui.open("commands", op="restore", instance="shop")
    show, agree = (page.get_by_role("button", name=name) for name in ("Show the plan", "Yes, do"))
    page.get_by_label("Instance", exact=True).first.select_option("blog")
    show.click()
    expect(page.get_by_role("dialog")).to_contain_text("restore blog")
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)

    show.click()
    expect(page.get_by_role("dialog")).to_contain_text("restore shop")
    shop.add("user", "admin")
    agree.click()
    expect(page.get_by_role("alert")).to_contain_text("nothing was changed")
    assert shop.answer("host") == "db.internal"

    show.click()
    agree.click()
    expect(page.get_by_label("Result")).to_contain_text("Restored shop")


def test_repeats_act_once_and_nothing_is_covered_or_split(gui, shop, places):
    entries = "".join(f'{name} = "ask"\n' for name in "abcd")
    (shop.machine.data / "config.toml").write_text(f"[guard_commands]\n{entries}")
    page = gui.open("settings")
    remove = page.get_by_role("button", name="Remove")
    remove.first.click()
    expect(remove).to_have_count(3)
    page.mouse.down(click_count=2)  # on the row that has slid under the pointer
    page.mouse.up(click_count=2)
    remove.first.focus()
    page.keyboard.down("Enter")
    expect(remove).to_have_count(2)
    remove.first.focus()
    page.keyboard.down("Enter")  # still held
    page.keyboard.up("Enter")
    page.get_by_role("switch", name="Hints").dblclick()
    expect(page.get_by_role("switch", name="Hints")).not_to_be_checked()
    assert [*shop.json("config", "get", "guard_commands")["value"]] == ["c", "d"]

    for width in (1280, 375):
        page.set_viewport_size({"width": width, "height": 667})
        page.wait_for_function(f"() => !({COVERED})().length")
    expect(page.locator(".toast")).to_have_count(3)

    row = f"| `rule_budget_chars` | 1500 | `1500` | {'The most that it may take. ' * 9} |"
    shop.write("limits.md", f"# Limits\n\n| Key | N | M | Meaning |\n|-|-|-|-|\n{row}\n")
    shop.text("index-docs", ".")
    gui.open("documents", file="limits.md")
    assert page.get_by_role("cell", name="1500").first.evaluate(LINES) == 1
    assert page.locator("td code", has_text="1500").evaluate(LINES) == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
