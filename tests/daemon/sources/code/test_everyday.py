"""A repository as people have them: several languages, branches, odd files and neighbours."""

import pytest

from harness import eventually
from transcripts import Transcript


def scanned(folder, files):
    for name, text in files.items():
        folder.write(name, text)
    folder.commit()
    folder.text("scan")
    return folder


def importers(folder, file):
    return folder.json("code", "importers", file)["files"]


def routes(folder):
    return [(one["method"], one["path"]) for one in folder.json("code", "routes")["routes"]]


def test_answers_follow_branches_renames_and_deletions(lab):
    for n in range(120):  # a smaller checkout is walked, and its watch is not relied on
        lab.write(f"filler/m{n}.py")
    scanned(lab, {"web/a.ts": "import './b'", "web/b.ts": "", "x.py": "import y", "y.py": ""})
    lab.git("switch", "-qc", "other")
    lab.git("mv", "web", "site")
    lab.git("rm", "-q", "x.py")
    lab.commit()
    eventually(lambda: importers(lab, "site/b.ts") == ["site/a.ts"] and not importers(lab, "y.py"))
    lab.git("switch", "-q", "main")
    eventually(lambda: importers(lab, "web/b.ts") == ["web/a.ts"] and importers(lab, "y.py"))
    assert "no file" in lab.error("code", "outline", "site/a.ts")


def test_the_edit_hook_rescans_before_any_question(lab):
    scanned(lab, {"a.py": ""})
    file = lab.write("a.py", "def f(): pass\n")
    lab.hook(
        "PostToolBatch", tool_calls=[{"tool_name": "Write", "tool_input": {"file_path": str(file)}}]
    )
    assert lab.json("stats")["counts"]["code_definitions"] == 1


def test_a_new_worktree_answers_for_its_own_changes(lab):
    scanned(lab, {"a.py": "def f(): pass\n", "b.py": "from a import f\n"})
    lab.git("worktree", "add", "-q", ".claude/worktrees/fix")
    tree = lab.at(".claude/worktrees/fix")
    tree.git("mv", "a.py", "c.py")
    assert [one["file"] for one in tree.json("impact", "--diff")["direct"]] == ["b.py"]
    assert tree.text("code", "find", "f").splitlines()[1:] == ["c.py:1  def f()"]
    assert lab.text("code", "find", "f").splitlines()[1:] == ["a.py:1  def f()"]
    assert lab.text("impact", "--diff") == "Nothing has changed.\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_files_as_people_save_them(lab, encoding):
    files = {
        "a.py": "# é\r\ndef brew(kind='café'):\r\n    pass\r\n",
        "b.ts": "// é\r\nexport function pour() {\r\n  return 'café'\r\n}\r\n",
        "OLD.SQL": "-- é\r\nCREATE TABLE cups (id int);\r\n",
        "README.md": "é\r\nSee `brew`.\r\n",
        "skipped.py": "def brew(): pass",
        ".margentignore": "skipped.py\r\n",
    }
    scanned(lab, {name: text.encode(encoding) for name, text in files.items()})
    assert "a.py:2  def brew(kind='café')" in lab.text("code", "find", "brew")
    assert "return 'café'" in lab.text("code", "body", "pour")
    assert "cups  OLD.SQL:2" in lab.text("code", "tables")
    assert lab.text("code", "grep", "café'$").startswith("1 line in 1 file")
    assert "README.md:2 See `brew`." in lab.text("impact", "brew")


def test_no_question_reads_a_secret_or_follows_a_link(lab, clocked):
    (lab.path / "link.py").symlink_to(clocked.folder("out").write("a.py", "def walrus(): pass"))
    scanned(lab, {".env": "walrus=1", "a.py": "def f():\n    password = 'walrus'\n"})
    assert lab.run("code", "grep", "walrus").status == 1
    assert "walrus" not in lab.text("code", "body", "f")
    for words in (("code", "outline", "link.py"), ("impact", ".env"), ("impact", "link.py")):
        assert "left out" in lab.error(*words)


@pytest.mark.parametrize(
    ("pattern", "lines"), [("a", [1, 3, 4]), ("^$", [2]), (r"a\s*b", [4]), ("b$", [4, 5])]
)
def test_grep_matches_within_lines(lab, pattern, lines):
    scanned(lab, {"a.txt": "aa\n\na\nb a b\nb\n"})
    assert [one["line"] for one in lab.json("code", "grep", pattern)["matches"]] == lines


def test_a_default_export_goes_by_its_files_name(lab):
    page = "<script>import Row from './Row.svelte'; import go from './send'</script>\n<Row/>{go()}"
    scanned(
        lab, {"Row.svelte": "<tr/>", "send/index.js": "export default () => 1", "P.svelte": page}
    )
    for name in ("Row", "send"):
        assert [use["line"] for use in lab.json("code", "uses", name)["uses"]] == [1, 2]
    assert "Row.svelte:1" in lab.text("code", "find", "row")


def test_django_includes_are_joined(lab):
    urls = (
        "from django.urls import path, include\nfrom blog import feeds\nurlpatterns = [{}]".format
    )
    scanned(
        lab,
        {
            "urls.py": urls("path('blog/', include('blog.urls')), path('u/', include('far.urls'))"),
            "blog/urls.py": urls("path('', home), path('feeds/', include((feeds, 'feeds')))"),
            "blog/feeds.py": urls("path('rss', rss)"),
        },
    )
    assert [path for _, path in routes(lab)] == ["/blog/", "/blog/feeds/rss", "/u/"]


def test_express_routers_are_joined_across_files(lab):
    router = "const router = express.Router()\n"
    scanned(
        lab,
        {
            "app.js": "const app = express()\napp.use('/api', auth, require('./api'))",
            "api.js": f"import users from './users'\n{router}router.use('/users', users)\n"
            "module.exports = router",
            "users.js": f"{router}router.get('/', all).put('/:id', one)\nexport default router",
        },
    )
    assert routes(lab) == [("GET", "/api/users"), ("PUT", "/api/users/:id")]


def test_pages_are_routes_only_with_next(lab):
    scanned(lab, {"package.json": "{}", "src/pages/about.tsx": "export default () => 1"})
    assert routes(lab) == []
    lab.write("package.json", '{"dependencies": {"next": "15"}}')
    assert routes(lab) == [("GET", "/about")]


LIBRARIES = {  # the source, its test, the rest of the library, and a project that uses it
    "go": (
        {"money/money.go": "package money\nfunc Cents() {}"},
        {"money/money_test.go": "package money\nfunc TestIt(t *testing.T) {}"},
        {"go.mod": "module example.com/core\n"},
        {"main.go": 'package main\nimport "example.com/core/money"\nfunc f() { money.Cents() }'},
    ),
    "rust": (
        {"src/money.rs": "pub fn Cents() {}"},
        {"tests/money.rs": "#[test]\nfn works() {}"},
        {"Cargo.toml": "[package]\nname = 'shop-core'", "src/lib.rs": "pub mod money;"},
        {
            "src/main.rs": "use shop_core::money;\n\nfn main() { money::Cents(); }",
            "Cargo.toml": "[package]\nname = 'app'\n[dependencies]\nshop-core = '1'",
        },
    ),
    "java": (
        {"src/main/java/a/b/Money.java": "package a.b;\nclass Money { static void Cents() {} }"},
        {"src/test/java/a/b/MoneyTest.java": "package a.b;\nclass MoneyTest { @Test void a() {} }"},
        {"pom.xml": "<project/>"},
        {"App.java": "package app;\nimport a.b.Money;\nclass App { void f() { Money.Cents(); } }"},
    ),
    "csharp": (
        {"Core/Money.cs": "namespace Core;\nclass Money { static void Cents() {} }"},
        {"Core.Tests/MoneyTests.cs": "namespace Core.Tests;\nclass M { [Fact] void A(){} }"},
        {"Core/Core.csproj": "<Project/>"},
        {"App.cs": "using Core;\nnamespace App;\nclass A { void F() { Money.Cents(); } }"},
    ),
}


@pytest.mark.parametrize("language", LIBRARIES)
def test_impact_finds_the_paired_test_and_the_other_project(lab, clocked, language):
    source, test, rest, user = LIBRARIES[language]
    scanned(lab, source | test | rest)
    scanned(clocked.repository("app"), user)
    for target in ("Cents", *source):
        reach = lab.json("impact", target)
        assert [one["file"] for one in reach["tests"]] == [*test]
        assert [one["file"] for one in reach["direct"] if one["project"] == "app"] == [*user][:1]


def test_impact_quotes_the_conversations_that_name_it(lab):
    scanned(lab, {"money.py": "def to_cents(x): pass\n"})
    Transcript(lab).user("Why does to_cents round half up?").index()
    Transcript(lab).user("Convert the prices to cents").index()
    said = [hit["text"] for hit in lab.json("impact", "to_cents")["conversations"]]
    assert said == ["Why does to_cents round half up?"]
    assert "human: Why does to_cents round" in lab.text("impact", "to_cents")


@pytest.mark.filterwarnings("error::FutureWarning")
def test_an_odd_pattern_costs_only_itself(lab):
    workspaces = r'{"workspaces": ["[z-a]", "old\\", "[[:alpha:]", "libs/*"]}'
    files = {"package.json": workspaces, "libs/a/package.json": '{"name": "a"}'}
    files |= dict.fromkeys(["main.js", "x_.js", "xy.js"], "import 'a'") | {"libs/a/index.js": ""}
    scanned(lab, files | {".gitignore": "app/[[...slug]]/\nx[[:punct:]].js\n[a--b]\n"})
    assert importers(lab, "libs/a/index.js") == ["main.js", "xy.js"]


def test_a_name_over_several_lines_does_not_fail_a_pulse(lab):
    scanned(lab, {"a.js": "class Refund {\n  [\n    refundKey\n  ]() {}\n}"})
    assert lab.json("pulse", "refund")["left_out"] == []
