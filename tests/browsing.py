"""`margent gui` on a scratch machine, and a Chromium page that notes all that goes wrong in it."""

import contextlib
import json
import subprocess
from urllib.parse import urlencode

import psutil
import pytest
from playwright.sync_api import expect

from harness import BIN, PATIENCE_SECONDS, REPOSITORY

AXE = REPOSITORY / ".hosts/node_modules/axe-core/axe.min.js"
# Markup, and Markdown that would fetch or run something. Each element that it would make is marked.
MARKUP = (
    '"><img data-live src=x onerror=alert(1)><script data-live>alert(1)</script>'
    " [link](javascript:alert(1)) ![image](/live.png)"
)
_LIVE = "[data-live], main img, dialog img, [href^='javascript:' i]"

expect.set_options(timeout=PATIENCE_SECONDS * 1000 / 3)


@contextlib.contextmanager
def serving(folder, *words):
    """The process, and the one-time address that it printed."""
    command = [BIN / "margent", "gui", "--no-open", "--json", "--port", "0", *words]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, cwd=folder.path, env=folder.machine.env, **pipes) as server:
        try:
            yield server, json.loads(server.stdout.readline())["url"]
        finally:
            children = psutil.Process(server.pid).children() if server.poll() is None else []
            for process in [*children, server]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()


class Gui:
    """`page` is Playwright's. `problems` must be empty when a test ends."""

    def __init__(self, context, url):
        self.page = context.new_page()
        self.origin = url.partition("/?")[0]
        self.problems = []
        self._entrance = url
        self.page.on("console", lambda m: m.type == "error" and self.problems.append(m.text))
        self.page.on("pageerror", lambda error: self.problems.append(error.stack))
        self.page.on("dialog", lambda d: (self.problems.append(d.message), d.dismiss()))
        self.page.on("request", self._note_if_foreign)

    def open(self, view, **params):
        """Loads the view afresh."""
        address = f"#/{view}?{urlencode(params)}"
        if entrance := self._entrance:
            self._entrance = None
            self.page.goto(entrance + address)
        else:
            self.page.goto("about:blank")
            self.page.goto(f"{self.origin}/{address}")
        return settled(self.page)

    def _note_if_foreign(self, request):
        if not request.url.startswith(f"{self.origin}/"):
            self.problems.append(f"a request to {request.url}")


def settled(page):
    page.locator("main h1").first.wait_for()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    return page


def assert_inert(page):
    """MARKUP is on the page, as text."""
    expect(page.locator("body")).to_contain_text("<img data-live")
    assert page.locator(_LIVE).count() == 0


def assert_accessible(page):
    """No serious axe-core finding, light or dark, and no sideways scrolling in a narrow window."""
    if not AXE.exists():
        pytest.skip("axe-core is not installed; scripts/test installs it with npm")
    settled(page)
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    for scheme, only in [("dark", {"runOnly": ["color-contrast"]}), ("light", {})]:
        page.emulate_media(color_scheme=scheme)
        options = {"resultTypes": ["violations"], "preload": False, **only}
        found = page.evaluate("async (o) => (await axe.run(o)).violations", options)
        serious = [
            (scheme, finding["id"], node["html"], node["failureSummary"])
            for finding in found
            if finding["impact"] in ("serious", "critical")
            for node in finding["nodes"]
        ]
        assert not serious, serious
    wide = page.viewport_size
    page.set_viewport_size({"width": 400, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 400", timeout=10_000)
    page.set_viewport_size(wide)
