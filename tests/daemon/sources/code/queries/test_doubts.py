"""Nothing is called unused while other text names it, or a framework reaches it."""

import pytest

from margent_daemon.indexing.file_filters import is_binary

HANDLERS = """\
import http.server
import tasks

def send_mail(): pass
def run(): pass
def gone(): pass
def only_noted(): pass
def from_stub(): pass
def hidden_one(): pass
@tasks.nightly
def sweep(): pass
def main(): pass

class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self): pass

class Order:
    def __len__(self): return 0
    def total(self): pass
    def visit_line(self): pass
    def visit(self, kind): return getattr(self, f"visit_{kind}")
"""
FILES = {
    "shop/handlers.py": HANDLERS,
    "shop/worker.py": "x = 1\n",
    "shop/orphan.py": "x = 1\n",
    "shop/other.py": "def send_mail(): pass\nsend_mail()\n# we run things\n",
    "settings.py": "HOOK = 'shop.handlers.send_mail'\n",
    "jobs.yml": "task: run\nabout: we run it when all is gone\ncommand: python -m shop.worker\n",
    "templates/order.html": "<p>The total is\n{{ order.total }}\n",
    "deploy.rb": "puts 1\n",
    "NOTES.md": "only_noted was slow.\n",
    "api_pb2.py": "from_stub()\n",
    "big.sql": "select 1;\n" * 220_000,
    ".gitignore": "local.yml\n",
    "local.yml": "hook: hidden_one\n",
    ".env": "HOOK=hidden_one\n",
    "db.yml": "password: 'hidden_one'\n",
    "price.ts": "export function cents() {}\nconst units = { euro() {} }\nunits[name]()\n",
    "key.ts": "import { cents } from './price'\nexport function key() { return '\0' + cents() }\n",
    "key.py": "def joined(a):\n    return a + '\0'\n",
}


def test_other_text_and_frameworks_are_heard_before_no_uses(machine):
    shop = machine.repository("shop")
    for file, text in FILES.items():
        shop.write(file, text)
    shop.text("scan")

    def uses(name):
        return shop.json("code", "uses", f"shop/handlers.py::{name}")

    def places(result):
        return [(one["file"], one["line"]) for one in result["mentions"]]

    assert {
        name: places(uses(name))
        for name in ("send_mail", "run", "total", "visit_line", "from_stub", "hidden_one", "gone")
    } == {
        "send_mail": [("settings.py", 1)],
        "run": [("jobs.yml", 1)],
        "total": [("templates/order.html", 2)],
        "visit_line": [("shop/handlers.py", 21)],
        "from_stub": [("api_pb2.py", 1)],
        "hidden_one": [],
        "gone": [],
    }
    for name in ("sweep", "main", "do_GET", "__len__", "total", "euro"):
        assert "may be in use" in shop.text("code", "uses", name)
    assert "No uses.\nNamed in comments or documents" in shop.text("code", "uses", "only_noted")
    assert shop.text("code", "uses", "gone").splitlines()[1:] == [
        "No uses.",
        "Not parsed, only searched for the name: 1 .rb file; api_pb2.py (generated).",
        "Not searched: big.sql (too large).",
    ]
    assert places(shop.json("code", "importers", "shop/worker.py")) == [("jobs.yml", 3)]
    assert "imported by 0 files" in shop.text("code", "importers", "shop/orphan.py")

    assert "key.ts: 1 import, 2 call in key" in shop.text("code", "uses", "cents")
    assert "return a +" in shop.text("code", "body", "joined")
    assert "key.py:2" in shop.text("code", "grep", "return a")


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"x='\0'", False),
        (b"const key = (a, b, c) => `${a}\0${b}\0${c}`\n", False),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", True),
        (b"SQLite format 3\0" + bytes(100), True),
        (bytes(range(256)), True),
    ],
)
def test_a_few_nuls_do_not_make_a_file_binary(data, expected):
    assert is_binary(data) == expected
