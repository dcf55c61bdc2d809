import io
import json
import sys

import docx
import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from margent_daemon.sources.docs.readers import formats

MARKDOWN = """\
---
title: The café
tags: [money, tax]
---
# Billing

See the
[rates](rates.md#vat) and [a site](https://example.com).

<a id="back"></a>

## Refunds {#undo}

```sh
# no heading

refund
```
"""
RST = """\
=======
Billing
=======

See :doc:`the café <../rates>`, :class:`Invoice` and
:ref:`VAT-Rules`.

.. include:: other.rst

.. _undo:

Refunds of :setting:`TAX`
=========================

.. versionadded:: 2.0

    Read :ref:`python:tut` and :ref:`limits`.

.. toctree::
   :maxdepth: 1

   Cards <cards>
"""
HTML = """\
<title>The café</title><nav>Menu</nav><script>track()</script>
<h1>Billing<a class="headerlink" href="#x">¶</a></h1>
<p>See <a href="rates.html">the <b>rates</b></a>.
<section id="undo"><h2>Refunds</h2>
<table><tr><td>Card<td>5 days<tr><td>Cash<td>now</table></section>
"""
CODE = "\n\n".join(f"step({n})" for n in range(400))


@pytest.fixture
def parse(tmp_path):
    def parse(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return formats.parse(str(tmp_path / name))

    return parse


def shape(document):
    return [(s.trail, s.line, [tuple(chunk) for chunk in s.chunks]) for s in document.sections]


def pdf_of(pages, bookmarks=(), password=None):
    writer = PdfWriter()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    for lines in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        shown = " T* ".join(f"({line}) Tj" for line in lines)
        stream.set_data(f"BT /F 12 Tf 14 TL 50 700 Td {shown} ET".encode())
        page.replace_contents(stream)
        fonts = DictionaryObject({NameObject("/F"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
    for title, page in bookmarks:
        writer.add_outline_item(title=title, page_number=page)
    if password:
        writer.encrypt(password)
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


def test_markdown(parse):
    document = parse("a.md", MARKDOWN)
    billing, refunds = document.sections
    assert (document.title, document.tags) == ("The café", ["money", "tax"])
    assert billing.references == [("path", "rates.md#vat", 8)]
    assert refunds.anchors == ["back", "undo", "refunds"]
    code = "```sh\n# no heading\n\nrefund\n```"
    assert shape(document)[1] == (("Billing", "Refunds"), 12, [(14, code)])


def test_mdx_drops_imports_and_reads_inside_tags(parse):
    document = parse("a.mdx", "import Tabs from './t'\n\n<Tabs>\n  ## Linux\n    Use apt.\n")
    assert shape(document) == [(("Linux",), 4, [(5, "    Use apt.")])]


@pytest.mark.parametrize("name", ["a.rst", "a.txt"])
def test_sphinx(parse, name):
    billing, refunds = parse(name, RST).sections
    assert (billing.line, refunds.line, refunds.trail) == (2, 12, ("Billing", "Refunds of TAX"))
    assert billing.references == [
        ("page", "../rates", 5),
        ("label", "vat-rules", 6),
        ("path", "other.rst", 8),
    ]
    assert refunds.references == [("label", "limits", 17), ("page", "cards", 22)]
    assert "undo" in refunds.anchors


def test_html(parse):
    document = parse("a.html", HTML)
    assert shape(document) == [
        (("Billing",), 2, [(3, "See the rates.")]),
        (("Billing", "Refunds"), 4, [(5, "Card | 5 days\nCash | now")]),
    ]
    assert document.sections[0].references == [("path", "rates.html", 3)]
    assert document.sections[1].anchors == ["undo", "refunds"]


def test_a_notebook_has_the_files_own_lines(parse):
    cells = [
        {"cell_type": "code", "outputs": [{"text": "noise"}], "source": ["load()"]},
        {"cell_type": "markdown", "source": ["# Fit\n", "\n", "Slowly."]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    lines = text.split("\n")
    chunks = [chunk for section in parse("a.ipynb", text).sections for chunk in section.chunks]
    assert [chunk.text for chunk in chunks] == ["load()", "Slowly."]
    assert all(chunk.text in lines[chunk.line - 1] for chunk in chunks)


def test_pdf(parse):
    pages = [["Billing", "Monthly."], ["In advance.", "Refunds", "Five days."]]
    assert shape(parse("a.pdf", pdf_of(pages, [("Billing", 0), ("Refunds", 1)]))) == [
        (("Billing",), 1, [(1, "Monthly."), (2, "In advance.")]),
        (("Refunds",), 2, [(2, "Five days.")]),
    ]
    assert [s.trail for s in parse("a.pdf", pdf_of(pages)).sections] == [("Page 1",), ("Page 2",)]
    assert parse("a.pdf", pdf_of(pages, password="x")) == "it needs a password"
    assert "OCR" in parse("a.pdf", pdf_of([[]]))


def test_docx(parse):
    written = docx.Document()
    written.add_heading("Billing", 1)
    written.add_heading("Refunds", 2)
    written.add_paragraph("By kind:")
    for cell, text in zip(written.add_table(1, 2).rows[0].cells, ["Card", "5 days"], strict=True):
        cell.text = text
    written.save(saved := io.BytesIO())
    expected = (("Billing", "Refunds"), 2, [(3, "By kind:\nCard | 5 days")])
    assert shape(parse("a.docx", saved.getvalue()))[1] == expected


def test_a_missing_extra_is_named(parse, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdf", None)
    monkeypatch.delitem(sys.modules, "margent_daemon.sources.docs.readers.pdf", raising=False)
    refusal = parse("a.pdf", b"%PDF")
    assert sys.executable in refusal and '".[pdf]"' in refusal


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"- Run:\n\n  ```\n  {CODE.replace(chr(10), chr(10) + '  ')}\n  ```"),
        ("a.md", "| a |\n|---|\n" + "".join(f"| step({n}) |\n" for n in range(400))),
        ("a.rst", f"Run::\n\n  {CODE.replace(chr(10), chr(10) + '  ')}"),
        ("a.rst", f".. code-block:: c\n\n  {CODE.replace(chr(10), chr(10) + '  ')}"),
        ("a.rst", "========= =\n" + CODE + "\n========= =\n"),
        ("a.html", f"<pre>{CODE}</pre>"),
    ],
    ids=lambda value: value[:8],
)
def test_code_and_tables_stay_whole(parse, name, text):
    chunks = [chunk.text for chunk in parse(name, text).sections[0].chunks]
    assert any("step(0)" in chunk and "step(399)" in chunk for chunk in chunks)


def test_long_prose_is_cut_with_true_lines(parse):
    chunks = parse("a.txt", "\n".join(f"line {n}" for n in range(1, 900))).sections[0].chunks
    assert len(chunks) == 7
    assert all(chunk.text.startswith(f"line {chunk.line}\n") for chunk in chunks)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("name", "text"), {"a.md": MARKDOWN, "a.rst": RST, "a.htm": HTML}.items())
def test_as_windows_saves_them(parse, name, text, encoding):
    assert parse(name, text.replace("\n", "\r\n").encode(encoding)) == parse(name, text)


def test_secrets_are_redacted_and_lines_stay_true(parse):
    token, key = "ghp_" + "a1B2" * 9, "PRIVATE KEY-----"
    body = "MIIEow" * 10
    text = f"# {token}\n\n-----BEGIN {key}\n\n{body}\n\n-----END {key}\n\n# After\n\n[a]({token})"
    document = parse("a.md", text)
    assert "a1b2" not in str(document).lower()
    assert body not in str(document)
    assert document.sections[1].line == 9
