import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from harness import eventually

STALE, MISSING = "stale_pair", "missing_test"
TEST = "def test_it():\n    assert True\n"


def source(value):
    return f"def total(items):\n    count = len(items)\n    count += 1\n    return {value}\n"


def change(folder, file, content, message="Change"):
    folder.write(file, content)
    folder.commit(message)


def findings(folder, *options):
    return folder.json("test-map", *options)["projects"][0]["findings"]


def found(folder, *options):
    return {one["file"]: one["kind"] for one in findings(folder, *options)}


def subjects(folder):
    return [commit["subject"] for one in findings(folder) for commit in one["commits"]]


@pytest.fixture
def cart(lab):
    """With one stale pair."""
    lab.write("tests/test_cart.py", TEST)
    change(lab, "cart.py", source(0), "Start")
    change(lab, "cart.py", source(1), "Return one")
    return lab


def test_a_pair_is_stale_until_the_code_of_its_test_changes(cart):
    assert cart.run("test-map").status == 1
    change(cart, "cart.py", "# A note\n" + source(1), "Comment")
    change(cart, "tests/test_cart.py", "# A note\n" + TEST)
    assert subjects(cart) == ["Return one"]
    change(cart, "tests/test_cart.py", TEST + "x = 1\n")
    change(cart, "cart.py", "# Another note\n" + source(1))
    assert cart.run("test-map").status == 0


def test_a_reverted_change_is_none(cart):
    cart.git("revert", "--no-edit", "HEAD")
    assert found(cart) == {}


def test_nothing_is_paired_again_while_nothing_changes(cart, monkeypatch):
    assert found(cart) == {"cart.py": STALE}
    monkeypatch.setattr("margent_daemon.workflow.test_alerts.audit.Pairs", None)
    assert found(cart) == {"cart.py": STALE}


def test_a_merged_branch_is_one_change(cart):
    cart.git("config", "log.diffMerges", "combined")
    cart.git("switch", "-qc", "topic")
    change(cart, "tests/test_cart.py", TEST + "x = 1\n")
    change(cart, "cart.py", source(2))
    assert found(cart) == {"cart.py": STALE}
    cart.git("switch", "-q", "main")
    cart.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    assert found(cart) == {}


def test_pairs_follow_each_language_and_imports(lab):
    sources = {
        "shop/money.py": "def cents():\n    return 0\n",
        "web/cart.ts": "export const total = () => 0\n",
        "pay/tax.go": "package pay\nfunc Tax() int { return 0 }\n",
        "src/main/java/a/Bill.java": "package a; class Bill { int f() { return 0; } }",
        "App/Order.cs": "class Order { int F() { return 0; } }",
        "src/lib.rs": "fn f() -> u8 { 0 }\n#[cfg(test)]\nmod tests { #[test] fn t() {} }\n",
    }
    others = {
        "shop/__init__.py": "from .money import cents\n",
        "tests/test_prices.py": "import shop\nshop.cents()\n",
        "web/cart.test.ts": "test('a', () => {})\n",
        "pay/all_test.go": "package pay\nfunc TestAll() { Tax() }\n",
        "src/test/java/a/BillTest.java": "package a; class BillTest {}",
        "App.Tests/OrderTests.cs": "class OrderTests {}",
        # None of these calls for a test.
        "shop/limits.py": "MOST = 3\n",
        "scripts/release.py": source(0),
        "tests/helpers.py": source(0),
        # One test, and two sources of its name.
        "tests/mail/test_send.py": TEST,
        "mail/send.py": source(0),
        "sms/send.py": source(0),
    }
    for file, content in (sources | others).items():
        lab.write(file, content)
    lab.commit()
    assert found(lab) == {"sms/send.py": MISSING}
    for file, content in sources.items():
        lab.write(file, content.replace("0", "1"))
    lab.commit()
    assert found(lab) == {"sms/send.py": MISSING} | dict.fromkeys(sources, STALE)
    by_import = ["pay/tax.go", "shop/money.py"]
    assert [*found(lab, "list")][-3:] == [*by_import, "sms/send.py"]
    change(lab, "src/lib.rs", sources["src/lib.rs"].replace("0", "2").replace("t()", "u()"))
    assert "src/lib.rs" not in found(lab)


def test_renames_keep_history_ids_dismissals_and_todos(cart):
    change(cart, "cli.py", "def main():\n    pass\n")
    before = findings(cart, "--todos")[0]
    cart.text("test-map", "dismiss", "cli.py")
    cart.git("mv", "cart.py", "basket.py")
    cart.git("mv", "tests/test_cart.py", "tests/test_basket.py")
    cart.git("mv", "cli.py", "main.py")
    cart.commit()
    (after,) = findings(cart, "--todos")
    assert after == before | {"file": "basket.py", "tests": ["tests/test_basket.py"]}
    (todo,) = cart.json("todos")["todos"]
    assert todo["text"].startswith("Update the tests of basket.py")


def test_a_test_that_goes_or_comes_is_noticed(cart):
    found(cart)
    cart.git("rm", "-q", "tests/test_cart.py")
    cart.commit()
    assert found(cart) == {"cart.py": MISSING}
    cart.write("test_cart.py", TEST)
    assert found(cart) == {}


def test_only_an_audit_examines_old_files_and_its_findings_stay(cart):
    empty = "commit refs/heads/main\ncommitter a <a@example.com> 1800000000 +0000\ndata 0\n"
    stream = empty + f"from {cart.git('rev-parse', 'HEAD')}\n" + empty * 70
    assert cart.machine.execute(["git", "fast-import"], cart.path, stream).status == 0
    change(cart, "new.py", source(0))
    assert found(cart) == {"new.py": MISSING}
    assert found(cart, "--audit") == {"new.py": MISSING, "cart.py": STALE}
    cart.commit()
    assert found(cart) == {"new.py": MISSING, "cart.py": STALE}


@pytest.mark.parametrize("is_pruned", [False, True])
def test_rewritten_history(cart, is_pruned):
    assert subjects(cart) == ["Return one"]
    cart.git("commit", "-q", "--amend", "-m", "Reworded")
    if is_pruned:
        cart.git("reflog", "expire", "--expire=now", "--all")
        cart.git("gc", "-q", "--prune=now")
    assert subjects(cart) == ["Reworded"]


@pytest.mark.parametrize(
    ("option", "expected"),
    [("--depth=1", []), ("--depth=2", ["Return one"]), ("--filter=blob:none", ["Return one"])],
)
def test_shallow_and_partial_clones(cart, option, expected):
    cart.git("config", "uploadpack.allowFilter", "true")
    cart.git("clone", "-q", option, f"file://{cart.path}", "../clone")
    clone = cart.machine.folder("clone")
    assert subjects(clone) == expected
    assert ("is shallow" in clone.text("test-map", "list")) == ("depth" in option)


def test_a_dismissed_pair_returns_when_its_code_changes(cart):
    id_ = findings(cart)[0]["id"]
    cart.text("test-map", "dismiss", id_[:4].upper(), "--reason", "Only a constant")
    cart.git("commit", "-q", "--amend", "-m", "Reworded")
    assert found(cart, "--audit") == {}
    assert "[dismissed: Only a constant]" in cart.text("test-map", "list", "--dismissed")
    cart.at("tests").text("test-map", "restore", "../cart.py")
    assert found(cart, "list") == {"cart.py": STALE}
    cart.text("test-map", "dismiss", "cart.py")
    change(cart, "cart.py", source(2))
    assert found(cart, "list") == {}
    assert found(cart) == {"cart.py": STALE}
    assert "no finding has" in cart.error("test-map", "dismiss", "nothing.py")


def test_todos_are_added_once_and_closed_with_their_finding(cart):
    def counts():
        (project,) = cart.json("test-map", "--todos")["projects"]
        return project["todos_added"], project["todos_closed"]

    assert [counts(), counts()] == [(1, 0), (0, 0)]
    change(cart, "cart.py", source(2))
    assert counts() == (0, 0)
    cart.text("test-map", "dismiss", "cart.py")
    assert counts() == (0, 1)
    cart.text("test-map", "restore", "cart.py")
    assert counts() == (1, 0)
    cart.text("todo", "done", cart.json("todos")["todos"][0]["id"])
    assert counts() == (0, 0)


def test_the_report_goes_to_its_folder_and_names_stay_text(cart):
    name = "`a` <img src=x> [b](c) *d*\n# e.py"
    change(cart, name, source(0))
    change(cart, "cart.py", source(2), "<b>Bold</b> `x")
    cart.text("config", "set", "test_report_folder", "reports")
    report = Path(cart.json("test-map")["projects"][0]["report"])
    assert report.parent == cart.path / "reports"
    page = MarkdownIt().render(report.read_text())
    assert "<code>`a` &lt;img src=x&gt; [b](c) *d* # e.py</code>" in page
    assert "<code>&lt;b&gt;Bold&lt;/b&gt; `x</code>" in page
    cart.text("config", "set", "test_report_folder", "cart.py")
    assert "test_report_folder" in cart.error("test-map")


def test_options(cart):
    cart.write("helper.py", source(0))
    cart.write("legacy/old.py", source(0))
    change(cart, "cart.py", "import helper\n")
    missing = {one["file"]: one["reached_indirectly"] for one in findings(cart)[1:]}
    assert missing == {"helper.py": True, "legacy/old.py": False}
    cart.text("test-map", "enable", "--ignore", "legacy/")
    cart.text("test-map", "enable", "--indirect")
    assert found(cart) == {"cart.py": STALE}
    cart.text("test-map", "enable", "--ignore", "", "--no-indirect")
    assert len(found(cart)) == 3


def test_all_covers_the_enabled_projects_even_if_one_is_gone(cart):
    gone, off = cart.machine.repository("gone"), cart.machine.repository("off")
    assert "on for no project" in off.text("test-map", "--all")
    for folder in (cart, gone, off):
        folder.text("test-map", "enable")
    off.text("test-map", "disable")
    shutil.rmtree(gone.path)
    results = {
        p["project"]: (p["total"], p["error"]) for p in off.json("test-map", "--all")["projects"]
    }
    assert results == {"lab": (1, None), "gone": (0, "the folder of gone is gone")}
    assert found(off, "--project", "lab") == {"cart.py": STALE}


def test_folders_without_history(clocked):
    plain = clocked.folder("plain")
    assert "not a git repository" in plain.error("test-map")
    assert "not a git repository" in plain.error("test-map", "enable")
    fresh = clocked.folder("fresh")
    fresh.git("init", "-q")
    assert found(fresh) == {}
    change(fresh, "a.py", source(0))
    assert found(fresh) == {"a.py": MISSING}


def test_a_session_hears_only_of_changes_and_only_when_enabled(cart):
    def heard(session):
        cart.hook("SessionStart", session=session)
        return cart.prompt("Carry on", session=session)

    assert heard("off") == ""
    assert "has not been checked" in cart.text("test-map", "list")
    cart.text("test-map", "enable")
    assert "1 new; 1 open" in heard("first")
    change(cart, "cart.py", source(2))
    assert heard("second") == ""
    change(cart, "tests/test_cart.py", TEST + "x = 1\n")
    assert heard("third") == "Margent test alerts: 1 resolved; 0 open"


def test_a_real_daemon_runs_it_in_the_background(shop):
    change(shop, "cart.py", source(0))
    shop.text("test-map", "enable")
    shop.hook("SessionStart")
    assert "missing_test cart.py" in eventually(lambda: shop.prompt("Carry on"))
