"""What survives Reload, Back, leaving a form and a stopped server."""

import json
import signal
import sys
from urllib.parse import urlsplit

from playwright.sync_api import expect

from browsing import serving, settled
from harness import PATIENCE_SECONDS, REPOSITORY, eventually


def test_reload_and_back_keep_the_position_and_the_filter(gui, shop):
    page = gui.open("commands")
    page.get_by_label("Find a command").fill("e")
    page.wait_for_url("**q=e*")

    def scrolled(top):
        page.wait_for_function("(top) => Math.abs(scrollY - top) < 2", arg=top)

    page.mouse.move(700, 400)
    page.mouse.wheel(0, 900)
    scrolled(900)
    page.reload()
    scrolled(900)
    page.get_by_role("link", name="Settings", exact=True).click()
    expect(page.locator("main h1")).to_have_text("Settings")
    scrolled(0)
    settled(page).mouse.wheel(0, 300)
    scrolled(300)
    page.go_back()
    scrolled(900)
    expect(page.get_by_label("Find a command")).to_have_value("e")
    page.go_forward()
    scrolled(300)


def test_a_command_outlives_its_form_and_the_page_its_server(gui, shop):
    server = REPOSITORY / "tests/sample_server.py"
    shop.text("gateway", "add", "sample", "--", sys.executable, server)
    mark = shop.path / "cancelled"
    page = gui.open("commands", op="gateway.call", name="sample", tool="wait")
    page.locator("[name=arguments]").fill(json.dumps({"mark": str(mark)}))
    page.get_by_role("button", name="Run").click()
    expect(page.locator("progress")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("Working…")
    page.get_by_role("link", name="Todos").click()
    expect(page.locator("main h1")).to_have_text("Todos")
    page.go_back()
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    expect(page.locator("[name=arguments]")).to_have_value(json.dumps({"mark": str(mark)}))
    assert not mark.exists()

    gui.server.send_signal(signal.SIGINT)
    assert gui.server.wait(PATIENCE_SECONDS) == 0
    assert gui.server.stderr.read().count(b"\n") == 1  # the advice that it starts with
    eventually(mark.exists)
    page.get_by_role("link", name="Settings").click()
    expect(page.locator("main h1")).to_have_text("Settings")
    expect(page.get_by_role("alert")).to_have_text("Margent has stopped. Run “margent gui”.")

    with serving(shop, "--port", str(urlsplit(gui.origin).port)) as (_, url):
        with page.context.new_page() as other:
            other.goto(url)
            settled(other)
        expect(page.get_by_role("switch", name="Hints")).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)
        rules = page.locator("link[href$='settings.css']").evaluate(
            "(l) => l.sheet.cssRules.length"
        )
        assert rules
        gui.problems[:] = [each for each in gui.problems if "Failed to load resource" not in each]
        page.close()
