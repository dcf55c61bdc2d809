import pytest

ORDER = """\
class Order:
    def save(self):
        pass

    def pay(self):
        self.save()


class Rush(Order):
    def save(self):
        pass


def total():
    return 1
"""


def scanned(folder, files):
    for name, text in files.items():
        folder.write(name, text)
    folder.text("scan")
    return folder


def used(folder, name, *options, certain=True):
    """The lines that use it, other than imports and exports."""
    uses = folder.json("code", "uses", name, *options)["uses"]
    return [
        f"{use['file']}:{use['line']}"
        for use in uses
        if use["certain"] == certain and use["kind"] not in ("import", "export")
    ]


@pytest.fixture
def orders(lab):
    return scanned(
        lab,
        {
            "shop/__init__.py": "from .order import total as amount, Order\n",
            "shop/order.py": ORDER,
            "alias.py": "from shop import amount as price\nprice()\n",
            "dotted.py": "import shop.order\nshop.order.total()\nshop.amount()\n",
            "star.py": "from shop.order import *\ntotal()\n",
            "other.py": "def total():\n    pass\n\ntotal()\n",
            "members.py": "from shop import Order\nclass Gift(Order): pass\nGift.save(None)\n"
            "def keep(thing):\n    thing.save()\n",
        },
    )


def test_a_function_is_followed_through_aliases_modules_and_stars(orders):
    expected = ["alias.py:2", "dotted.py:2", "dotted.py:3", "star.py:2"]
    assert used(orders, "shop/order.py::total") == expected
    assert used(orders, "shop.order.total") == expected
    assert used(orders, "total", "--file", "other.py") == ["other.py:4"]


def test_a_match_by_name_is_shown_apart(orders):
    assert used(orders, "Order.save") == ["members.py:3", "shop/order.py:6"]
    assert used(orders, "Gift.save", certain=False) == ["members.py:5"]
    sure, doubtful = orders.text("code", "uses", "Order.save").split("Matched by name only")
    assert "2 uses in 2 files, and 1 possible one." in sure
    assert "members.py: 5 call in keep" in doubtful


def test_a_call_of_the_base_method_may_reach_an_override(orders):
    assert used(orders, "Rush.save") == []
    assert "shop/order.py:6" in used(orders, "Rush.save", certain=False)


def test_self_is_no_use_of_its_class(orders):
    assert used(orders, "Order") == ["members.py:2", "shop/order.py:9"]


def test_an_ambiguous_name_lists_its_candidates(orders):
    done = orders.run("code", "uses", "total")
    assert done.status == 1
    assert "other.py::total" in done.stdout
    assert "shop/order.py::total" in done.stdout
    assert orders.json("code", "uses", "total")["uses"] == []


def test_pages_cover_the_total(orders):
    ask = ("code", "uses", "shop/order.py::total")
    whole = orders.json(*ask)
    pages = [orders.json(*ask, "--limit", 4, "--page", page)["uses"] for page in (1, 2, 3)]
    assert [use for page in pages for use in page] == whole["uses"]
    assert len(whole["uses"]) == whole["total"]
    assert "Page 1 of 2. For more: --page 2" in orders.text(*ask, "--limit", 4)


def test_cycles_end(lab):
    files = {
        "a.py": "from b import *\nfrom b import lost, B\nclass A(B): pass\n",
        "b.py": "from a import *\nfrom c import *\nfrom a import lost, A\nclass B(A): pass\n",
        "c.py": "def deep(): pass\n",
        "user.py": "from a import deep, lost, A\ndeep()\nlost.deep()\nA.deep()\n",
    }
    assert used(scanned(lab, files), "deep") == ["user.py:2"]


def test_a_diamond_finds_the_nearer_override(lab):
    text = (
        "class Top:\n    def go(self): pass\nclass Left(Top): pass\n"
        "class Right(Top):\n    def go(self): pass\nclass Both(Left, Right): pass\nBoth.go(None)\n"
    )
    scanned(lab, {"diamond.py": text})
    assert (used(lab, "Right.go"), used(lab, "Top.go")) == (["diamond.py:7"], [])


def test_default_exports_are_followed_under_any_name(lab):
    files = {
        "tax.ts": "export default function tax() {}\nexport const rate = 1\n",
        "index.ts": "export { default as levy } from './tax'\n",
        "a.ts": "import duty from './tax'\nduty()\n",
        "b.ts": "import { levy } from './index'\nlevy()\n",
        "c.ts": "import * as all from './tax'\nall.rate\n",
        "fee.js": "function fee() {}\nmodule.exports = fee\n",
        "d.js": "const charge = require('./fee')\ncharge()\n",
    }
    scanned(lab, files)
    assert used(lab, "tax") == ["a.ts:2", "b.ts:2"]
    assert "d.js:2" in used(lab, "fee")


def test_uses_are_found_through_other_projects_and_instances(clocked):
    def package(name, text):
        folder = clocked.repository(name)
        folder.write("pyproject.toml", f'[project]\nname = "{name}"\n')
        folder.write(f"{name}/__init__.py", text)
        return folder

    core = package("core", "def price(): pass\n")
    middle = package("middle", "from core import price as cost\n")
    app = package("app", "from middle import cost\ncost()\n")
    core.text("scan")
    middle.text("scan")
    app.text("projects", "add", ".", "--instance", "work")
    app.text("scan")
    uses = core.json("code", "uses", "price")["uses"]
    assert ("app", "app/__init__.py", 2) in [(u["project"], u["file"], u["line"]) for u in uses]
    assert middle.json("code", "body", "price")["body"] == "def price(): pass"
    elsewhere = core.json("code", "importers", "core/__init__.py")["elsewhere"]
    assert elsewhere == [{"file": "middle/__init__.py", "project": "middle", "line": 1}]
