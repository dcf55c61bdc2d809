import pytest

MONEY = "def to_cents(x):\n    return x * 100\n\n\ndef show(x):\n    return str(x)\n"


def package(machine, name, files):
    folder = machine.repository(name)
    folder.write("pyproject.toml", f"[project]\nname = '{name}'\n")
    folder.write(f"src/{name}/__init__.py")
    for file, text in files.items():
        folder.write(file, text)
    folder.commit()
    folder.text("scan")
    return folder


@pytest.fixture
def core(clocked):
    return package(
        clocked,
        "core",
        {
            "src/core/money.py": MONEY,
            "src/core/report.py": "from .money import show\n\ndef line(): return show(1)\n",
            "tests/test_money.py": "from core import money\n\ndef test(): money.to_cents(1)\n",
            "README.md": "We show prices.\nCall `to_cents` first.\nSee src/core/money.py.\n",
        },
    )


def places(rows):
    return [(row["project"], row["file"], row["lines"]) for row in rows]


def test_a_change_in_one_repository_reaches_the_other_two(clocked, core):
    bill = "from core.money import to_cents\n\ndef charge(x):\n    return to_cents(x)\n"
    package(clocked, "billing", {"src/billing/cards.py": bill})
    cart = "from billing import cards\n\ndef buy():\n    cards.charge(1)\n"
    test = "from store.cart import buy\n\ndef test(): buy()\n"
    package(clocked, "store", {"src/store/cart.py": cart, "tests/test_buying.py": test})
    reach = core.json("impact", "to_cents")
    assert places(reach["direct"]) == [
        ("billing", "src/billing/cards.py", [1, 4]),
        ("core", "tests/test_money.py", [3]),
    ]
    assert places(reach["transitive"]) == [
        ("store", "src/store/cart.py", [4]),
        ("store", "tests/test_buying.py", [1, 3]),
    ]
    assert [t["file"] for t in reach["tests"]] == ["tests/test_money.py", "tests/test_buying.py"]
    by_file = core.text("impact", "src/core/money.py")
    assert "store:src/store/cart.py:1 via billing:src/billing/cards.py" in by_file


def test_text_and_notes_count_only_when_they_name_it(core):
    rule = core.rule("money", "Use integer cents", "--path", "src/core/**")
    decision = core.add("rounding", "to_cents rounds half up", "--kind", "decision")
    core.add("printing", "Has no currency sign", "--source", "src/core/money.py::show")
    reach = core.json("impact", "src/core/money.py::to_cents")
    assert [(m["file"], m["line"]) for m in reach["mentions"]] == [("README.md", 2)]
    assert [memory["id"] for memory in reach["memories"]] == [rule, decision]
    assert core.json("impact", "show")["mentions"] == []


def test_a_diff_starts_from_what_changed_or_went(core):
    assert core.text("impact", "--diff") == "Nothing has changed.\n"
    core.write("src/core/money.py", MONEY.replace("str(x)", "repr(x)"))
    core.text("scan")
    reach = core.json("impact", "--diff")
    assert [(c["file"], c["symbols"]) for c in reach["changed"]] == [
        ("src/core/money.py", ["show"])
    ]
    assert ("core", "src/core/report.py", [1, 3]) in places(reach["direct"])
    core.git("rm", "-qf", "src/core/money.py")
    core.text("scan")
    direct = core.json("impact", "--diff")["direct"]
    assert [one["file"] for one in direct] == ["src/core/report.py", "tests/test_money.py"]
    assert "no branch" in core.error("impact", "--base", "nowhere")


def test_the_text_keeps_to_its_budget_and_a_label_stays_text(core):
    for n in range(40):
        core.write(f'src/core/a"]<b>{n}.py', "from core import money\n")
    core.text("scan")
    text = core.text("impact", "src/core/money.py", "--budget", "100")
    assert len(text) <= 401
    assert "of 42):" in text
    chart = core.text("impact", "src/core/money.py", "--format", "mermaid")
    assert '  n0 --> n1["src/core/a#34;#93;#60;b#62;0.py"]\n' in chart


def test_the_first_edit_of_a_much_imported_file_is_remarked_on(core):
    for n in range(8):
        core.write(f"src/core/user{n}.py", "from core import money\n")
    core.text("scan")
    assert core.edit("src/core/report.py").context == ""
    assert "src/core/money.py is imported by 10 files" in core.edit("src/core/money.py").context
    assert core.edit("src/core/money.py").context == ""


def test_a_memory_follows_its_symbol(core):
    id_ = core.add("unit", "Amounts are hundredths", "--source", "src/core/money.py::to_cents")

    def state():
        core.text("scan")
        memory = core.json("show", id_)
        return memory["source"], memory["stale"]

    core.write("src/core/money.py", "import os\n" + MONEY.replace("str", "repr"))
    assert state() == ("src/core/money.py::to_cents", False)
    core.write("src/core/money.py", "def show(x): pass\n")
    core.write("src/core/units.py", MONEY)
    assert state() == ("src/core/units.py::to_cents", False)
    core.text("confirm", id_)
    core.write("src/core/units.py", MONEY.replace("100", "1000"))
    assert state() == ("src/core/units.py::to_cents", True)


def test_a_large_diff_finds_each_deleted_files_importers_and_mentions(core):
    for n in range(260):
        core.write(f"src/core/old{n}.py")
    core.write("src/core/user.py", "from core import old7\nimport core.old259\n")
    core.write("NOTES.md", "old0.py\nold1.pyc\npassword = 'old2.py'\nsee core.old259")
    core.commit()
    core.git("rm", "-q", "src/core/old*.py")
    core.text("scan")
    reach = core.json("impact", "--diff")
    assert places(reach["direct"]) == [("core", "src/core/user.py", [1, 2])]
    assert {mention["line"] for mention in reach["mentions"]} == {1, 4}


def test_an_everyday_word_in_quotes_counts_only_for_a_file_that_nothing_imports(core):
    core.write("src/core/capture.py")
    core.write("src/core/options.py", 'NAMES = ["capture"]\n')
    core.text("scan")
    assert core.json("impact", "src/core/capture.py")["mentions"]
    core.write("src/core/user.py", "from core import capture\n")
    assert not core.json("impact", "src/core/capture.py")["mentions"]


def test_a_file_reaches_the_users_in_its_own_package(clocked):
    lab = clocked.repository("shop")
    lab.write("go.mod", "module example.com/shop\n")
    lab.write("money.go", "package shop\nfunc Cents() {}")
    lab.write("order.go", "package shop\nfunc Total() { Cents() }")
    lab.write("cart_test.go", "package shop\nfunc TestCart(t *testing.T) { Cents() }")
    lab.write("other/other.go", "package other\nfunc Total() { Cents() }")
    lab.text("scan")
    reach = lab.json("impact", "money.go")
    assert [one["file"] for one in reach["direct"]] == ["cart_test.go", "order.go"]
    assert [one["file"] for one in reach["tests"]] == ["cart_test.go"]
