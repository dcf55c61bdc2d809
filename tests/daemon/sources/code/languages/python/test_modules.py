import posixpath
from fnmatch import fnmatchcase

import pytest

from margent_daemon.sources.code.languages.python import LANGUAGE

MANIFESTS = {
    "pyproject.toml": "[project]\nname = 'acme-shop'",
    "libs/pay/setup.cfg": "[options]\npackage_dir =\n  =lib",
    "libs/one/setup.py": "setup(name='one-file', py_modules=['single'])",
}
FILES = [
    *MANIFESTS,
    *["src/shop/__init__.py", "src/shop/json.py", "src/shop/cart.py", "src/shop/redis.py"],
    *["src/acme/tax/rates.py", "src/acme/tax/types.py", "libs/pay/lib/pay/__init__.py"],
    *["libs/one/single.py", "scripts/run.py", "scripts/queue.py", "scripts/redis.py"],
    *["tests/shop/test_cart.py", "tests/other/test_cart.py"],
]


class Files:
    has = staticmethod(FILES.__contains__)
    manifest = staticmethod(MANIFESTS.get)

    def named(self, name):
        return [file for file in FILES if fnmatchcase(posixpath.basename(file), name)]


@pytest.mark.parametrize(
    ("importer", "statement", "expected"),
    [
        ("tests/shop/test_cart.py", "from shop import cart", "src/shop/cart.py"),
        ("tests/shop/test_cart.py", "from shop import Cart", "src/shop/__init__.py"),
        ("src/shop/cart.py", "import json", None),
        ("src/shop/cart.py", "import redis", None),
        ("src/shop/cart.py", "from . import json", "src/shop/json.py"),
        ("src/shop/cart.py", "from ..... import json", None),
        ("src/shop/cart.py", "from acme.tax import rates", "src/acme/tax/rates.py"),
        ("src/acme/tax/rates.py", "import types", None),
        ("scripts/run.py", "import queue", "scripts/queue.py"),
        ("scripts/redis.py", "import redis", None),
        ("src/shop/cart.py", "import pay", "libs/pay/lib/pay/__init__.py"),
        (None, "import single", "libs/one/single.py"),
        (None, "import scripts.run", None),
    ],
)
def test_an_import_leads_where_python_would_go(importer, statement, expected):
    [imported] = LANGUAGE.parse(statement, ".py").imports
    found = LANGUAGE.resolver(Files()).locate(importer, imported)
    assert [target.file for target in found] == ([expected] if expected else [])


def test_other_projects_see_only_what_is_shipped():
    assert set(LANGUAGE.resolver(Files()).packages()) == {"acme", "shop", "pay", "single"}


def test_a_source_is_paired_with_the_nearest_test_of_its_name():
    assert LANGUAGE.tests_for("src/shop/cart.py", Files()) == ["tests/shop/test_cart.py"]
