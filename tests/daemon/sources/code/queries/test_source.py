import pytest

from margent_daemon.runtime.call import Call, Caller
from margent_daemon.sources.code import checkouts
from margent_daemon.sources.code.queries import find
from margent_daemon.sources.code.queries.projects import Projects
from margent_daemon.sources.code.refresh import refresher_of
from margent_protocol.operations.code import CodeFind

KEY = "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA\n-----END RSA PRIVATE KEY-----"
FILES = {
    "money.py": f'KEY = """{KEY}"""\n\n\nclass OrderTotal:\n    def add(self, cents):\n'
    '        password = "hunter2-hunter2"\n        return cents\n\n\ndef total():\n    pass\n',
    "web.py": "import os\nfrom flask import Flask\nfrom money import OrderTotal\n"
    "app = Flask(__name__)\n@app.post('/orders')\ndef create():\n    return OrderTotal()\n",
    "jobs.py": "from money import OrderTotal\n",
    "schema.sql": "CREATE TABLE orders (id int, cents int);\n",
    "README.md": "Amounts are in cents.\n",
    ".gitignore": "private.py\n",
    "private.py": "def hidden(cents): pass\n",
    ".env": "cents=1\n",
}


@pytest.fixture
def code(lab):
    for name, text in FILES.items():
        lab.write(name, text)
    lab.text("scan")
    return lab


def names(result):
    return [definition["name"] for definition in result["definitions"]]


def test_find_puts_the_exact_name_first(code):
    assert names(code.json("code", "find", "total")) == ["total", "OrderTotal"]
    assert names(code.json("code", "find", "order_total")) == ["OrderTotal"]
    assert names(code.json("code", "find", "total", "--kind", "class")) == ["OrderTotal"]
    assert code.run("code", "find", "%").status == 1


def test_a_topic_finds_the_names_with_most_of_its_words(code):
    caller = Caller(str(code.path), code.machine.env)
    with Call(code.machine.core, caller).transaction() as call:
        found = find.about(Projects(call).all(), "how are the totals of orders made", 5)
        assert [one.definition.name for one in found] == ["OrderTotal", "total"]


def test_outline_nests_members_and_works_from_a_subfolder(code):
    assert "\n  7-9  def add(self, cents)\n" in code.at("sub").text("code", "outline", "money.py")


def test_a_body_is_redacted_and_keeps_its_lines_below_a_long_secret(code):
    body = code.json("code", "body", "add")["body"].splitlines()
    assert (body[0], body[2]) == ("    def add(self, cents):", "        return cents")
    assert "hunter2" not in body[1]
    assert "MIIE" not in code.text("code", "body", "KEY")


def test_a_file_excluded_since_the_scan_is_not_read(code):
    code.write(".margentignore", "money.py\n")
    done = code.run("code", "body", "add")
    assert done.status != 0
    assert "return cents" not in done.stdout


def test_imports_and_importers(code):
    imports = code.json("code", "imports", "web.py")
    assert (imports["files"], imports["external"]) == (["money.py"], ["flask", "os"])
    assert code.json("code", "importers", "money.py")["files"] == ["jobs.py", "web.py"]
    assert "nothing.py" in code.error("code", "imports", "nothing.py")
    assert "gitignore" in code.error("code", "imports", "private.py")


def test_routes_and_tables(code):
    assert "POST  /orders  web.py:5  create" in code.text("code", "routes")
    assert code.json("code", "routes", "/users")["routes"] == []
    assert "orders  schema.sql:1  (id, cents)" in code.text("code", "tables")


def test_the_map_starts_at_the_centre_and_keeps_its_budget(code):
    for number in range(30):
        code.write(f"leaf_{number}.py", "import money\n")
    code.text("scan")
    text = code.text("code", "map", "--budget", 50)
    assert text.splitlines()[1].startswith("money.py (32): OrderTotal")
    assert len(text) <= 200


def test_grep_covers_other_projects_and_leaves_out_what_is_excluded(code):
    other = code.machine.repository("other")
    other.write("a.py", "cents = 1\n")
    other.text("scan")
    assert code.json("code", "grep", "cents = 1")["total"] == 0
    matches = code.json("code", "grep", r"\bcents\b", "--all")["matches"]
    assert {match["file"] for match in matches} == {"README.md", "money.py", "schema.sql", "a.py"}
    text = code.text("code", "grep", "return c", "--glob", "*.py")
    assert "money.py:9 in OrderTotal.add\n  8-" in text


def test_grep_cannot_spell_out_a_secret(code):
    assert code.json("code", "grep", "hunter2|MIIE")["total"] == 0


def test_grep_names_a_bad_pattern(code):
    assert "not valid" in code.error("code", "grep", "add(")
    assert code.json("code", "grep", "add(", "--fixed")["total"] == 1


def test_a_question_before_any_scan_says_what_to_do(lab):
    assert "margent scan" in lab.error("code", "find", "total")


def test_an_answer_during_a_scan_says_so(code, monkeypatch):
    monkeypatch.setattr(checkouts, "_PATIENCE_SECONDS", 0)
    call = Call(code.machine.core, Caller(str(code.path), code.machine.env))
    with call.transaction(), refresher_of(call, call.instance, call.checkout).lock:
        reply = find.find(CodeFind("total"), call)
    assert reply.result.scanning
    assert "still running" in reply.text
    assert "still running" not in code.text("code", "find", "total")
