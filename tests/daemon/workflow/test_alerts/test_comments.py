import pytest

from margent_daemon.workflow.test_alerts.comments import fingerprint

SAME = [
    ("a.py", "x = 1\n", "# note\n\nx = 1  # it's so\n"),
    ("a.py", "def f():\n    return 1\n", '"""Top."""\ndef f():\n    """A\n    b."""\n    return 1'),
    ("a.py", "x = 'é'\n", "\ufeffx = 'é'  \r\n"),
    ("a.js", "f(a, b)", "/** Doc\n * more */\nf(a,\n  b) // why"),
    ("a.js", "x = /'/; // a", "x = /'/; // b"),
    ("a.tsx", "x = <a>\n</a>", "x = <a>\n{/* note */}</a>"),
    ("a.svelte", "<p>Hi</p>", "<!-- note -->\n<p>Hi</p>"),
    ("a.go", "var a = `\\`", "var a = `\\` // note"),
    ("a.rs", "fn f<'a>(x: &u8) {}", "/// Doc\nfn f<'a>(x: &u8) {} // it's"),
    ("A.java", "char c = '\"';", "char c = '\"'; /* note */"),
    ("A.cs", 'var p = @"c:\\";', 'var p = @"c:\\"; // note'),
]
DIFFERENT = [
    ("a.py", "x = 'a # b'", "x = 'a # c'"),
    ("a.py", 'x = """\n# a\n"""', 'x = """\n# b\n"""'),
    ("a.py", 'f(\n    "a"\n)', 'f(\n    "b"\n)'),
    ("a.py", 'x = \\\n    "a"', 'x = \\\n    "b"'),
    ("a.py", "if a:\n    b()\n    c()", "if a:\n    b()\nc()"),
    ("a.py", "x = a // 2", "x = a // 3"),
    ("a.js", "x = 'a b'", "x = 'ab'"),
    ("a.js", "x = `\n// a`", "x = `\n// b`"),
    ("a.js", "x = /a\\//.test(b)", "x = /a\\//.test(c)"),
    ("a.jsx", "<a>https://example.com/a</a>", "<a>https://example.com/b</a>"),
    ("a.go", "//go:build linux", "//go:build darwin"),
    ("a.rs", 'let a = r#"" // a"#;', 'let a = r#"" // b"#;'),
    ("A.java", 'var s = """\n// a\n""";', 'var s = """\n// b\n""";'),
]


@pytest.mark.parametrize(("file", "before", "after"), SAME)
def test_comments_are_no_change(file, before, after):
    assert fingerprint(file, before.encode()) == fingerprint(file, after.encode())


@pytest.mark.parametrize(("file", "before", "after"), DIFFERENT)
def test_what_only_looks_like_a_comment_is_a_change(file, before, after):
    assert fingerprint(file, before.encode()) != fingerprint(file, after.encode())
