"""The page acts where a terminal would, with several instances and projects."""

import shutil

from playwright.sync_api import expect

from browsing import settled
from margent_client.gui import offered
from transcripts import Transcript

GO = "async ([view, params]) => (await import('/static/lib/route.js')).navigate(view, params)"
SUBMIT_EACH = """async (names) => {
    const { navigate } = await import("/static/lib/route.js");
    const { runs } = await import("/static/views/commands/runs.js");
    const pause = () => new Promise((resolve) => setTimeout(resolve));
    const sent = [];
    window.fetch = async (_, { body }) => {
        sent.push(JSON.parse(body));
        return new Response('{"error": {"message": "not run"}}\\n');
    };
    for (const op of names) {
        navigate("commands", { op }, { replace: true });
        await pause();
        const form = document.querySelector("main form");
        form.dispatchEvent(new Event("submit", { cancelable: true }));
        while (runs.get()[op].progress) await pause();
    }
    return sent.filter((asked) => asked.folder);
}"""
ACT = "async (given) => (await import('/static/lib/ui.js')).act(...given)"


def test_every_form_asks_as_its_command_would(gui, places):
    """The daemon is sent a folder, no instance, and only defaults. Nothing is run."""
    page = gui.open("commands", instance="blog")
    ops = {op["name"]: op for op in offered.described()}
    sent = {asked["op"]: asked for asked in page.evaluate(SUBMIT_EACH, list(ops))}
    assert sent.keys() == ops.keys()
    for name, asked in sent.items():
        defaults = {field["name"]: field["default"] for field in ops[name]["fields"]}
        assert (asked["folder"], asked["instance"]) == (str(places.blog.path), None), name
        for field, value in asked["fields"].items():
            assert defaults[field] in (value, None), (name, field)


def test_forms_cover_the_stores_that_their_commands_do(gui, places):
    shop, blog = places.shop, places.blog
    shop.add("port", "5433")
    shop.text("prefer", "Answer briefly")
    blog.add("theme", "plain")
    blog.write("feed.py", "def render(): ...\n")
    blog.write("docs/guide.md", "# Guide\n\nPosts are Markdown.\n")
    page = gui.open("commands")

    def run(op, **params):
        page.evaluate(GO, ["commands", {"op": op, **params}])
        expect(page.locator("main h1")).to_have_text(op.replace(".", " "))
        page.locator("main form button.primary").click()
        if op == "restore":
            page.get_by_role("button", name="Yes, do it").click()
        page.get_by_label("Result").wait_for()

    run("backup")
    backups = {each["store"]: each["id"] for each in shop.json("backup", "list")["backups"]}
    assert {"shop", "blog", "gone", "global"} <= backups.keys()
    blog.add("theme", "loud")
    run("restore", backup=backups["blog"])
    assert (blog.answer("theme"), shop.answer("port")) == ("plain", "5433")

    run("scan", dir=str(blog.path))
    run("index-docs", dir=str(blog.path / "docs"))
    for folder, wanted in [(blog, 1), (shop, 0)]:
        counts = folder.json("stats")["counts"]
        assert (counts["code_files"], counts["documents"]) == (wanted, wanted)

    page.evaluate(GO, ["commands", {"op": "todo", "text": "Write"}])
    page.get_by_label("Instance to name").fill("blog")
    run("todo", text="Write")
    assert (blog.json("todos")["total"], shop.json("todos")["total"]) == (1, 0)

    run("instances.rename", old="shop", new="store")
    expect(page.get_by_label("Instance", exact=True)).to_have_value("store")
    page.evaluate(GO, ["memories", {}])
    expect(page.locator("main")).to_contain_text("5433")
    shop.text("instances", "rename", "store", "market")
    page.evaluate(ACT, ["todo", {"text": "Count"}])
    expect(page.get_by_label("Instance", exact=True)).to_have_value("market")
    assert shop.json("todos")["total"] == 1
    names = {each["name"] for each in shop.json("instances")["instances"]}
    assert not names & {"shop", "store"}


def test_a_row_acts_in_its_own_project_and_warns(gui, places):
    for folder, port in [(places.api, 1111), (places.twin, 2222)]:
        folder.write("config.md", f"The port is {port}.\n")
    id_ = places.twin.add("port", "The port is 2222")
    page = gui.open("memories", id=id_)
    choices = page.get_by_label("Project", exact=True).first.locator("option")
    assert sorted(choices.all_inner_texts()) == ["All projects", "play/api", "shop", "work/api"]

    def give_source(source):
        page.get_by_role("button", name="Edit", exact=True).click()
        page.get_by_role("dialog").get_by_label("Source").fill(source)
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("dialog")).to_have_count(0)
        expect(page.locator("main")).to_contain_text(source)

    give_source("config.md")
    assert not places.shop.json("show", id_)["stale_reason"]
    places.twin.write("config.md", "The port is 3333.\n")
    assert places.shop.json("show", id_)["stale_reason"]

    toasts = page.locator(".toasts")
    give_source("missing.md")
    expect(toasts).to_contain_text("Not anchored: there is no file missing.md.")
    places.shop.rule("tabs", "Always indent Python with tabs")
    opposite = {"term": "no tabs", "value": "Never indent Python with tabs", "kind": "rule"}
    page.evaluate(ACT, ["add", opposite])
    expect(toasts).to_contain_text("Always indent Python with tabs")

    gui.open("memories", instance="global", new=1)
    scopes = page.get_by_role("dialog").get_by_role("combobox", name="For", exact=True)
    expect(scopes.locator("option")).to_have_text(["Every project"])


def test_an_instance_without_a_folder_opens_and_an_empty_view_leads_to_it(gui, places):
    page = gui.open("memories", instance="blog")
    page.get_by_role("link", name="1 in gone").click()
    expect(page.locator("main")).to_contain_text("Festina lente")
    page.evaluate(ACT, ["add", {"term": "colour", "value": "green"}])
    memories = places.shop.json("list", "--instance", "gone")["memories"]
    assert [memory["project"] for memory in memories] == ["gone", "gone"]

    old = places.shop.machine.repository("old")
    Transcript(old, "first").user("Move the invoices to Postgres").assistant("Moved.").index()
    shutil.rmtree(old.path)
    gui.open("conversations", instance="blog").get_by_role("link", name="1 in old").click()
    page.get_by_role("link", name="Move the invoices to Postgres").click()
    expect(page.locator("main")).to_contain_text("Moved.")

    gui.open("memories", instance="gone")
    for view in page.locator("nav[aria-label=Views] a").all():
        view.click()
        expect(view).to_have_attribute("aria-current", "page")
        expect(settled(page).locator("main .notice.bad")).to_have_count(0)
    assert page.evaluate(ACT, ["share", {"id": memories[0]["id"]}]) is None
    assert not (places.shop.machine.data / "no-folder").exists()
