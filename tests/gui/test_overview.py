import sys

from playwright.sync_api import expect

from browsing import MARKUP, assert_accessible, assert_inert
from harness import REPOSITORY


def test_from_an_empty_store_to_charts_workers_and_a_pause(gui, shop):
    page = gui.open("overview")
    main = page.locator("main")
    expect(main).to_contain_text("No agent has worked here lately")
    expect(main).to_contain_text("none is connected yet")  # the doctor's

    shop.rule("money", "Use cents", "--path", "pay/**")
    assert shop.edit("pay/tax.py").context
    for _ in range(2):
        shop.text("pulse", "money")
    shop.text(
        "gateway", "add", "sample", "--", sys.executable, REPOSITORY / "tests/sample_server.py"
    )
    expect(main).to_contain_text("4 tools")  # with no reload

    page.get_by_role("switch", name="Gates on").click()
    page.get_by_label("Reason").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.get_by_role("switch", name="Gates off")).not_to_be_checked()
    assert shop.json("gates", "status")["reason"] == MARKUP
    assert_inert(page)

    sections = {section["name"]: section for section in shop.json("stats")["sections"]}
    tokens, cache = sections["hooks"]["figures"]["tokens"], sections["pulse"]["figures"]
    assert (
        sum(day["cache_hits"] for day in sections["pulse"]["days"].values())
        == cache["cache_hits"]
        > 0
    )
    expect(page.locator("figure canvas")).to_have_count(3)
    expect(page.locator("figcaption").first).to_have_text(f"Tokens injected{tokens}")
    expect(page.locator("figcaption").last).to_contain_text(f"{cache['cache_hit_rate']:.0%}")
    assert_accessible(page)

    page.get_by_role("switch").click()
    expect(page.get_by_role("switch", name="Gates on")).to_be_checked()
    assert shop.json("gates", "status")["on"]
