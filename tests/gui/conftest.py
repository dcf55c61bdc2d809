import contextlib
import shutil
from typing import NamedTuple

import pytest
from playwright.sync_api import sync_playwright

from browsing import Gui, serving
from harness import PATIENCE_SECONDS, Folder


@pytest.fixture(scope="package")
def browser():
    """Not for the whole session: Playwright's event loop would be in the way of other tests'."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@contextlib.contextmanager
def _browsing(browser, folder):
    size = {"width": 1280, "height": 900}
    with serving(folder) as (server, url), browser.new_context(viewport=size) as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000 / 3)
        gui = Gui(context, url)
        gui.server = server
        yield gui
        assert not gui.problems


@pytest.fixture
def gui(browser, shop):
    """The page, served from the `shop` repository."""
    with _browsing(browser, shop) as gui:
        yield gui


class Places(NamedTuple):
    shop: Folder  # in the instance `shop`, where the page is served from
    api: Folder  # also in `shop`
    twin: Folder  # also in `shop`, and also called `api`
    blog: Folder  # in `blog`
    gone: Folder  # in `gone`, with the memory `motto`. Its folder has been deleted.

    def id_of(self, folder):
        known = self.shop.json("projects", "--all")["projects"]
        return next(each["id"] for each in known if str(folder.path) in each["folders"])


@pytest.fixture
def places(machine, shop):
    """Several instances and projects in the data folder that `gui` shows."""
    api, twin, blog, gone = map(machine.repository, ["work/api", "play/api", "blog", "gone"])
    for folder in (api, twin):
        shop.text("projects", "add", folder.path)
    blog.text("projects", "add", ".")
    gone.add("motto", "Festina lente")
    shutil.rmtree(gone.path)
    return Places(shop, api, twin, blog, gone)
