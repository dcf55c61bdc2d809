import json
import sys

from playwright.sync_api import expect

from browsing import MARKUP, assert_accessible, assert_inert
from harness import REPOSITORY, eventually
from margent_client.gui import offered

COUNT_CONTROLS = """async (names) => {
    const { navigate } = await import("/static/lib/route.js");
    const counts = [];
    for (const op of names) {
        navigate("commands", { op }, { replace: true });
        await new Promise((resolve) => setTimeout(resolve));
        counts.push(document.querySelectorAll("main form [name]").length);
    }
    return counts;
}"""


def test_forms_come_from_the_catalogue_ask_first_and_can_be_stopped(gui, shop):
    page = gui.open("commands", q="memory")
    assert_accessible(page)
    ops = offered.described()
    wanted = [len(op["fields"]) - (op["effect"] == "destroys") + (not op["local"]) for op in ops]
    assert page.evaluate(COUNT_CONTROLS, [op["name"] for op in ops]) == wanted

    def go(op, **params):
        page.evaluate(
            "async (p) => (await import('/static/lib/route.js')).navigate('commands', p)",
            {"op": op, **params},
        )

    run, result = page.locator("main form button.primary"), page.get_by_label("Result")
    go("add", term=MARKUP)
    page.get_by_label("Value").fill("Use cents")
    page.get_by_label("Kind").select_option("rule")
    page.locator("[name=paths]").fill("pay/**\n\n api/** \n")
    page.get_by_label("Hold").select_option("Yes")
    run.click()
    expect(result).to_contain_text("Stored rule")
    (rule,) = shop.json("list")["memories"]
    assert (rule["term"], rule["paths"], rule["hold"]) == (MARKUP, ["pay/**", "api/**"], True)
    assert_inert(page)
    assert_accessible(page)

    shop.text("forget", rule["id"])
    go("purge", id=rule["id"], yes="true")
    run.click()
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("main")).to_contain_text("Nothing was changed")
    assert shop.json("list", "--forgotten")["total"] == 1
    run.click()
    page.get_by_role("button", name="Yes, do it").click()
    result.wait_for()
    assert shop.json("list", "--forgotten")["total"] == 0

    shop.text(
        "gateway", "add", "sample", "--", sys.executable, REPOSITORY / "tests/sample_server.py"
    )
    mark = shop.path / "cancelled"
    go("gateway.call", name="sample", tool="wait", arguments=json.dumps({"mark": str(mark)}))
    run.click()
    expect(page.locator("progress")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("Working…")  # the server's own report came
    page.get_by_role("button", name="Stop").click()
    eventually(mark.exists)

    shop.machine.folder(".claude")
    go("install", hosts="claude-code")
    run.click()
    result.wait_for()
    assert shop.json("status")["hosts"] == ["Claude Code"]
