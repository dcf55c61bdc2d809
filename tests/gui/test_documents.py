from playwright.sync_api import expect

from browsing import MARKUP, assert_accessible, assert_inert

GUIDE = f"""# Guide

See [the steps](<pay/all refunds.md#steps>) and [the notes][notes]. {MARKUP}

## `{MARKUP}`

[notes]: notes.rst
"""
REFUNDS = "# Refunds\n\n" + "It takes a while.\n\n" * 60 + "## Steps\n\n| a |\n|--:|\n| 1 |\n"
NOTES = f"""Notes
=====

Read :doc:`the guide <guide>`, not `this <javascript:alert(1)>`_. {MARKUP} *Now* run ``make``::

    make all
      -j 2
"""


def test_reading_from_the_tree_along_links(gui, shop):
    page = gui.open("documents")
    expect(page.get_by_text("No documents are indexed")).to_be_visible()

    shop.write("docs/guide.md", GUIDE)
    shop.write("docs/pay/all refunds.md", REFUNDS)
    shop.write("docs/notes.rst", NOTES)
    shop.write("docs/<img data-live>/<img data-live>.txt", "Plain words")
    shop.json("index-docs", "docs")
    shop.json("docs", "add-node", f"On call {MARKUP}", "--text", MARKUP)

    page = gui.open("documents")
    tree, article = page.get_by_role("navigation", name="Documents"), page.locator("article")
    expect(tree.get_by_role("link")).to_have_count(5)
    tree.get_by_role("link", name="On call").click()
    assert_inert(page)
    tree.get_by_role("link", name="Guide").press("Enter")
    expect(article.locator("h2")).to_have_text("Guide")
    assert_inert(page)
    assert_accessible(page)

    article.get_by_role("link", name="the notes").click()
    expect(article.locator("pre")).to_have_js_property("textContent", "make all\n  -j 2")
    expect(article.locator("em")).to_have_text("Now")
    assert_inert(page)
    article.get_by_role("link", name="the guide").click()
    article.get_by_role("link", name="the steps").click()
    expect(article.get_by_role("cell", name="1")).to_be_in_viewport()
    expect(article.locator("footer")).to_contain_text("docs/guide.md")

    page = gui.open("documents", file="docs/pay/all refunds.md", line=126, q="refund")
    expect(page.locator(".docs-part:focus")).to_contain_text("Steps")
    expect(tree.get_by_role("link")).to_have_text(["Refunds"])


def test_an_address_survives_a_renamed_heading(gui, shop, places):
    for folder, steps in [(places.api, "Ours"), (places.twin, "Theirs")]:
        folder.write("guide.md", f"# Guide\n\nFirst.\n\n## Steps\n\n{steps}.\n\n## End\n\nLast.\n")
        folder.json("index-docs", ".")
    page = gui.open("documents", file="guide.md", of=places.id_of(places.twin))
    page.get_by_role("link", name="Steps").click()
    expect(page.locator(".docs-part:focus")).to_contain_text("Theirs")

    places.twin.write("guide.md", "# Manual\n\nFirst.\n\n## How\n\nTheirs.\n\n## End\n\nLast.\n")
    places.twin.json("index-docs", ".")
    page.reload()

    expect(page.locator(".docs-part[aria-current]")).to_have_text("HowTheirs.")
