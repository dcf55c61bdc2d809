"""Uses that no import spells out. A line ends with the definitions that it certainly uses."""

import re
from collections import defaultdict

FILES = {
    "shop/__init__.py": "from .till import Till as Register\n",
    "shop/drawer.py": """
from typing import Self
class Coin:
    def flip(self): pass
class Drawer:
    coins: list[Coin]
    def open(self): pass
    def __enter__(self) -> Self: pass
    @property
    def top(self) -> "Coin | None": pass
class Door:
    def open(self): pass
    def flip(self): pass
async def spare() -> Drawer: pass
SHARED = Drawer()
""",
    "shop/till.py": """
from shop.drawer import Door, Drawer
class Till:
    def __init__(self, door: Door):
        self.drawer = Drawer()
        self.door = door
        self.either = Drawer()
        self.either = Door()
    @classmethod
    def empty(cls):
        return cls(None)  # Till.__init__
class Kiosk(Till):
    def pay(self):
        self.drawer.open()  # Drawer.open
class Safe(Till):
    def __init__(self):
        super().__init__(None)  # Till.__init__
class Vault(Kiosk, Safe):
    maker = Kiosk
    def __init__(self):
        super().__init__()  # Safe.__init__
        self.maker(None).drawer.open()  # Till.__init__ Drawer.open
class Listed(list, Till):
    def __init__(self, kiosk: Kiosk):
        super().__init__()
class Shop:
    kiosk: Kiosk
    same = kiosk
    def run(self):
        self.kiosk(), self.same()
""",
    "store.py": """
from shop import Register, drawer
from shop.till import Kiosk, Safe
async def run(other):
    till = Register(None)  # Till.__init__
    Kiosk(None)  # Till.__init__
    Safe()  # Safe.__init__
    till.drawer.open()  # Drawer.open
    till.door.open()  # Door.open
    till.either.open()
    other.open()
    (await drawer.spare()).open()  # Drawer.open
    drawer.SHARED.top.flip()  # Coin.flip
    with till.drawer as held:
        for coin in held.coins:
            coin.flip()  # Coin.flip
    (till
        .drawer
        .open())  # Drawer.open
""",
    "shop/db.py": "class Db:\n    def ping(self): pass\n",
    "shop/plugin.py": "import pytest\n@pytest.fixture(name='clock')\ndef make_clock(): pass\n",
    "conftest.py": "pytest_plugins = ['shop.plugin']\n",
    "tests/conftest.py": """
import pytest
from shop.db import Db
@pytest.fixture
def conn():
    yield Db()
@pytest.fixture
def client(conn): pass  # tests/conftest.py::conn tests/api/conftest.py::conn
""",
    "tests/api/conftest.py": """
import pytest
@pytest.fixture
def conn(conn): pass  # tests/conftest.py::conn
@pytest.fixture(autouse=True)
def clean(): pass
""",
    "tests/api/test_api.py": """
def test_get(conn): pass  # tests/api/conftest.py::conn clean
""",
    "tests/test_orders.py": """
import pytest
def test_open(conn, clock):  # tests/conftest.py::conn make_clock
    conn.ping()  # Db.ping
@pytest.mark.usefixtures("client")  # client
def test_marked(): pass
@pytest.mark.parametrize("conn, n", [])
def test_given(conn, n, client=None): pass
def helper(conn): pass
class Base:
    @pytest.fixture
    def conn(self): pass
class TestOwn(Base):
    def test_own(self, conn): pass  # Base.conn
""",
    "test_outside.py": "def test_far(conn): pass\n",
}


def test_types_constructors_and_fixtures_are_followed_across_files(lab):
    expected = defaultdict(set)
    for file, text in FILES.items():
        lab.write(file, text)
        for line, source in enumerate(text.split("\n"), 1):
            for name in "".join(re.findall("# (.*)", source)).split():
                expected[name].add((file, line))
    lab.text("scan")
    uses = {name: lab.json("code", "uses", name)["uses"] for name in expected}

    def places(name, certain):
        return {(use["file"], use["line"]) for use in uses[name] if use["certain"] == certain}

    assert {name: places(name, True) for name in expected} == expected
    assert places("Door.open", False) == {("store.py", 10), ("store.py", 11)}
    assert places("tests/conftest.py::conn", False) == {("test_outside.py", 1)}
    for subject in ("shop/db.py", "Db"):
        assert "tests/test_orders.py" in lab.text("impact", subject).partition("Tests to run")[2]
    assert "No uses" not in lab.text("code", "uses", "Drawer.__enter__")
