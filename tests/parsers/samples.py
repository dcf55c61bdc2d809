"""Well-formed inputs, which the property tests and the fuzzer damage."""

import io
import json
import zipfile

PROSE = "Don't use `parse_url` in src/app.py, since we decided on HTTP/2 last March. 数据库 端口?"
SECRETS = 'password = "hunter2hunter2"\nAuthorization: Bearer abc.def.ghi\npg://u:p4ssw0rd@db/x\n'
POWERSHELL = [
    "gci -r -Filter *.py | ? { $_.Name -like 'a*' } | % { ri $_.FullName -Recurse:$true } 2>$null",
    '$p = @{Path="$env:TEMP\\a"}; function f($a) { sc @p ($a -replace "a","b") }; f @"\n$(pwd)\n"@',
    "cmd /c 'for /d %d in (a) do if exist %d rd /s %d > a'; pwsh -e cgBpAA==; [IO.File]::Delete(1)",
]
SHELL = [
    'cd "$HOME/x" && for f in {a,b}*; do sudo rm -rf "${f:-/}" 2>&1 | tee -a log; done',
    "cat <<EOF > .env\n$(git push -f origin main)\nEOF\nbash -c 'psql -c \"drop table t\"'",
    "find . -name '*.o' -exec rm {} + ; echo $'\\x41' | xargs -I{} sed -i s/a/b/ {1..3}",
]
RULE = """---
id: 0123456789ab
kind: rule
description: "Money: cents"
paths: ["src/**/*.{ts,tsx}", '!a/[id]']
commands:
  - git push*
forbid: float\\(
weight: 1.5
hold: true
source: src/a.py:3
anchor: kZXEAWHEAWLEAWMBAg==
metadata: {type: user}
---
# Money

Keep cents.
"""
SPEC = """---
id: s1
status: draft
files: [src/{a,b}.py, ./c.py:3]
symbols:
  - src/a.py::run()
routes: GET /a/{id}
tables: [orders]
depends_on: s0
---
# Plan
## Chunk 1: one
Observations: slow <!-- x -->
## Chunk 2: two
## Observations
### Chunk 1
- seen
"""
PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@\n-a\n+b\n*** End Patch"
MARKDOWN = (
    "---\ntitle: T\ntags: [a]\n---\nimport X from 'x'\n\n# One {#id}\n\n[a](b.md#c) [[d|e]] <X/>"
    "\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n> - x[^1]\n\n```sh\nls\n```\n<h2 id='x'>Two</h2>\n"
)
DOCUMENTS = {
    "Markdown": MARKDOWN,
    "MDX": MARKDOWN,
    "reStructuredText": "One\n===\n\n.. _a:\n\n:ref:`b <c>` `d`_ |e|\n\n.. code:: sh\n\n   ls\n\n"
    ".. toctree::\n\n   x\n\n.. py:function:: f(a)\n\n== ==\na  b\n== ==\n",
    "text": "One\n===\n\nSee b.md.\n\n  indented\n",
    "HTML": "<title>T</title><main><h1 id=a>One</h1><p><a href='b#c'>b</a><pre>x</pre>"
    "<table><tr><td>1</table><ul><li>x</ul></main>",
    "notebook": json.dumps(
        {"cells": [{"cell_type": kind, "source": ["# a\n"]} for kind in ("markdown", "code")]}
    ),
    "PDF": "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
    "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    "3 0 obj<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>endobj\n"
    "4 0 obj<</Length 23>>stream\nBT /F 9 Tf (Hi) Tj ET  \nendstream endobj\n"
    "5 0 obj<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>endobj\n"
    "xref\n0 1\n0000000000 65535 f \ntrailer<</Root 1 0 R/Size 6>>\nstartxref\n0\n%%EOF",
    "docx": '<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>One</w:t></w:r></w:p>'
    "<w:tbl><w:tr><w:tc><w:p><w:r><w:t>a</w:t></w:r></w:p></w:tc></w:tr></w:tbl>",
}
_SCRIPT = """import a, {b as c} from './a'; import d from '@/d'; import e from 'p/e';
export * from '#f'; const g = require('g'), app = express(); app.use('/v', g);
app.get('/x/:id', ({h = 1}, ...r) => c(`${h}`)); export default class K extends a.B { m() {} }
export const t = pgTable('t', {id: text('id')}); module.exports = {t};
"""
SOURCES = {
    ".py": "from .a import b as c\nimport d.e\n__all__ = ['K']\napp = Flask()\n"
    "@app.route('/x', methods=['GET'])\nasync def f[T](a: 'K' = 1, *b):\n"
    "    return [c(x) for x in f'{a!r}']\nclass K(Base):\n    __tablename__ = 'k'\n"
    "    id = Column(Integer)\nurlpatterns = [path('a/', include('b'))]\n",
    ".js": _SCRIPT,
    ".tsx": _SCRIPT + "interface I<T> {a: T}\nnamespace N { enum E {A} }\nconst v = <K a={c} />;",
    ".svelte": f'<script lang="ts">{_SCRIPT}</script>\n{{#each a as b}}<K on:x={{c}} />{{/each}}',
    ".vue": f"<script>{_SCRIPT}</script>\n<template><k-l v-for='(a, b) in c' #d='{{e}}' @f='g()'>"
    "{{ a<b }}<br></k-l></template><style>a { b: v-bind(c) }</style>",
    ".astro": f"---\n{_SCRIPT}---\n{{a.map(b => <K {{c}} d=`${{e}}`>f</K>)}}<script>g()</script>",
    ".go": 'package a\nimport (b "m/b"; . "c")\ntype T struct{b.U}\n'
    "func (t *T) F(x int) { y := b.G(x); for _, z := range y { z.H() } }\nconst C = 1\n",
    ".rs": 'use crate::a::{self, b as c, *};\nuse k::z;\n#[path = "x.rs"] mod m;\n'
    "pub struct S<T>(T);\n"
    "impl<T> Tr for S<T> { fn f(&self) { let x = c::g(); m!(x); } }\n#[cfg(test)] mod t {}\n",
    ".java": "package a.b;\nimport static c.D.*;\n@A class K<T> extends B implements I {"
    " int x; K() {} void f(T t) { var y = new D(); y.g(z -> z); } enum E {A} record R(int a) {} }",
    ".kt": '@file:JvmName("F")\npackage a\nimport b.C as D\n@M("/$X") class K<T>(val x: X) : B {'
    " constructor() : this(1); companion object { fun T.f() = x?.let { it.g(y = 1) } } }",
    ".cs": "global using A = B.C;\nusing static D;\nnamespace E.F;\npartial class K<T> : B {"
    " int X { get; } void F(T t) { var y = new D(); y?.G(z => z); } record R(int A); }",
    ".c": '#include "a.h"\n#define M(x) f(x)\n#if A\nint f(a) {\n#else\nAPI int f(void) {\n#endif\n'
    "struct s v = {.a = 1}; EACH(v) { g(v.a, struct s, a); } }\ntypedef enum {A} e;\n",
    ".cpp": "#include <b.h>\nnamespace a::b { using namespace c; using d::e; namespace f = g;\n"
    "template <class T> class API K : B<T> { K() : x(1) {} friend class F; int x LOCK(m); }; }\n"
    "auto K::f(std::vector<K> v) -> K { for (auto& k : v) k.g()->h; }\nTEST(A, B) { new K; }\n",
    ".sql": 'CREATE TABLE IF NOT EXISTS s."t" (id int, -- c\n PRIMARY KEY (id));\n'
    "ALTER TABLE t ADD COLUMN b text DEFAULT 'a';",
    ".prisma": 'model User {\n  id Int @id @map("i")\n  @@map("users")\n}\n',
}
# Each with the suffix of the sources that it configures.
MANIFESTS = {
    "compile_commands.json": (
        ".c",
        '[{"directory": "/p/b", "file": "../src/a.c", "command": "cc -I.. -isystem \'/p/x y\'"}]',
    ),
    "tsconfig.json": (
        ".tsx",
        '{"extends": ["./tsconfig.json"], "references": [{"path": "."}], // c\n"include": ["src"],'
        '"compilerOptions": {"baseUrl": ".", "rootDirs": ["a"], "paths": {"@/*": ["src/*"]}}}',
    ),
    "package.json": (
        ".js",
        '{"name": "p", "main": "a.js", "workspaces": ["*"], "imports": {"#f": "./a.js"},'
        '"exports": {"./*": {"import": ["./src/*.js"]}}, "dependencies": {"g": "file:src"}}',
    ),
    "pnpm-workspace.yaml": (".js", "packages:\n  - 'src/*'\n  - '!x'\nday: 2020-01-01\n"),
    "pyproject.toml": (
        ".py",
        '[project]\nname = "p"\n[tool.setuptools.packages.find]\nwhere = ["src"]\n',
    ),
    "setup.cfg": (".py", "[metadata]\nname = p\n[options]\npackage_dir =\n  =src\n"),
    "setup.py": (".py", "setup(name='p', package_dir={'': 'src'})\n"),
    "go.mod": (".go", 'module "m" // c\nreplace c => ./src\n'),
    "Cargo.toml": (
        ".rs",
        '[package]\nname = "k"\n[lib]\npath = "src/a.rs"\n[dependencies]\nz = {package = "y"}\n',
    ),
}
HOST_FILES = {
    ".json": '// c\n{"mcpServers": {"a": {"args": ["x", /* d */ 1,]},},\n  "b": null}\n',
    ".toml": '# c\nb.c = 1\n[mcpServers.a]\nargs = ["x"] # d\n[[e]]\nf = {g = 1}\n',
    ".yaml": "# c\nname: &n x\nmcpServers:\n  - name: a # d\n    args: [*n]\n",
}
SETTINGS = 'guard = "warn"\n[guard_paths]\n"src/**" = "ask"\n[guard_rules]\nunparsed = "deny"\n'
GIT_LOG = "a1\tb2\t2026-01-01\t{subject}\0\n:100644 100644 c3 d4 R100\0{old}\0{new}\0"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def hook_payloads(dialect):
    event = next((own for own, usual in dialect.events.items() if usual == "PreToolUse"), None)
    place = {"hook_event_name": event or "PreToolUse", "session_id": "s", "prompt": PROSE}
    edit = {"file_path": "a.py", "old_string": "a", "new_string": "b", "replacements": [{}]}
    inputs = {"Bash": {"command": SHELL[0]}, "Edit": edit, "apply_patch": {"command": PATCH}}
    own_names = {usual: own for own, usual in dialect.tools.items()}
    return [
        *(
            lines(place | {"tool_name": own_names.get(tool, tool), "tool_input": given})
            for tool, given in inputs.items()
        ),
        lines(place | {"hook_event_name": "UserPromptSubmit"}),
    ]


_AT = {"timestamp": "2026-03-02T09:00:00Z"}
_CLAUDE = {"uuid": "u", "sessionId": "s", "cwd": "/p", **_AT}
_USE = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "ls -l a"}}
_RESULT = {"type": "tool_result", "tool_use_id": "t", "content": [{"type": "text", "text": "a"}]}
_CODEX = [
    {"type": "message", "role": "user", "content": [{"type": "input_text", "text": PROSE}]},
    {"type": "function_call", "name": "shell", "arguments": '{"command": ["ls"]}', "call_id": "c"},
    {"type": "custom_tool_call", "name": "apply_patch", "input": PATCH},
]
_GEMINI_CALL = {"id": "c", "name": "run_shell_command", "args": {"command": "ls"}, "result": []}
_COPILOT = {
    "session.start": {"sessionId": "s", "context": {"cwd": "/p"}},
    "user.message": {"content": PROSE},
    "assistant.message": {
        "toolRequests": [{"toolCallId": "c", "name": "bash", "arguments": {"command": "ls"}}]
    },
    "tool.execution_complete": {
        "toolCallId": "c",
        "result": {"content": "<shellId: 0 completed with exit code 1>"},
    },
}
_CURSOR_TIME = "<timestamp>Monday, Mar 2, 2026, 1:11 PM (UTC+5:30)</timestamp>"
TRANSCRIPTS = {
    "claude-code": lines(
        _CLAUDE | {"type": "user", "message": {"content": "<command-name>/a</command-name>"}},
        _CLAUDE | {"type": "assistant", "message": {"content": [_USE]}},
        _CLAUDE | {"type": "user", "message": {"content": [_RESULT]}},
    ),
    "codex": lines(
        {"type": "session_meta", "payload": {"id": "s", "cwd": "/p"}, **_AT},
        *({"type": "response_item", "payload": item, **_AT} for item in _CODEX),
    ),
    "gemini": lines(
        {"sessionId": "s", "projectHash": "h", "startTime": _AT["timestamp"]},
        {"id": "1", "type": "user", "content": [{"text": PROSE}], **_AT},
        {"id": "2", "type": "gemini", "content": "a", "toolCalls": [_GEMINI_CALL], **_AT},
    ),
    "copilot": lines(
        *({"type": kind, "data": data, "id": kind, **_AT} for kind, data in _COPILOT.items())
    ),
    "cursor": lines(
        {"role": "user", "message": {"content": f"{_CURSOR_TIME}<user_query>a</user_query>"}},
        {"role": "assistant", "message": {"content": [_USE]}},
    ),
}
MCP = [
    lines({"id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18"}}),
    lines({"method": "notifications/cancelled", "params": {"requestId": 1}}),
    *(
        lines({"id": "a", "method": "tools/call", "params": {"name": name, "arguments": given}})
        for name, given in {"query": {"text": "a"}, "more": {"op": "gaps", "fields": {}}}.items()
    ),
]


def docx_around(body):
    """Damage to the archive itself would never get past its checksums."""
    site = "http://schemas.openxmlformats.org"
    main = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{site}/package/2006/content-types">'
        f'<Default Extension="xml" ContentType="{main}"/></Types>',
        "_rels/.rels": f'<Relationships xmlns="{site}/package/2006/relationships"><Relationship'
        f' Id="r" Type="{site}/officeDocument/2006/relationships/officeDocument" Target="d.xml"/>'
        "</Relationships>",
        "d.xml": f'<w:document xmlns:w="{site}/wordprocessingml/2006/main"><w:body>'.encode()
        + body
        + b"</w:body></w:document>",
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


_PROJECT = "ea9af0j71zg5"
_REVISION = {"id": "zgbqp210bf2k", "parents": [], "machine": "m", "at": _AT["timestamp"]}
_REVISION |= {"change": "added", "state": "live"}
_RECORD = {"type": "memory", "id": "kwmm2c8ntkcs", "project": _PROJECT}
_BODY = {"kind": "rule", "term": "a", "value": "b", "paths": ["a/**"], "weight": 2, "forbid": "c"}
_EDIT = _REVISION | {"id": "c69mxwbenhnj", "parents": [_REVISION["id"]], "body": _BODY}
EXPORT = lines(
    {"item": "margent export", "instance": "shop", "format": 1, "project": _PROJECT},
    {"item": "project", "id": _PROJECT, "name": "shop", "remote": "example.com/a/shop"},
    {"item": "record", **_RECORD, "state": "live", "body": _BODY, "revisions": [_REVISION]},
    {"item": "concept use", "concept": "kq9jah4m9j8c", "salience": 0.4, "at": 1.8e9, "uses": 1},
    {"item": "end"},
)
PARCEL = lines({"record": _RECORD | {"revisions": [_REVISION | {"body": _BODY}, _EDIT]}})
SYNC_INDEX = lines(
    {"format": 1, "projects": {_PROJECT: {"name": "a", "machine": "m", "instance": "a"}}}
)
