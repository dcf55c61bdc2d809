import re

import pytest

from margent_daemon.admin.migrations import new_stems
from margent_daemon.text import words
from transcripts import Transcript


@pytest.mark.parametrize(
    ("text", "stems"),
    [
        ("C, C++17, c#, F# and g++", "c cpp 17 csharp fsharp and gpp"),
        ("C/C++ on .NET 8, café", "c cpp on dotnet 8 cafe"),
        ("example.net ASP.NET f().net", "exampl net asp net f net"),
        ("count++ a#b page#top #1", "count a b page top 1"),
    ],
)
def test_only_a_name_keeps_its_signs(text, stems):
    assert " ".join(words.stems_of(text)) == stems


def test_what_an_earlier_format_indexed_is_found_after_the_upgrade(clocked, lab, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(words, "_in_letters", lambda text: text)
        lab.add("C++ formatter", "clang-format")
        lab.write("docs/a.md", "# Tools\n\nWe write C# here.\n")
        lab.text("index-docs", "docs")
        lab.text("concepts", "add", "F#")
        Transcript(lab).user("Port it to .NET please").assistant("Done.").index()
    with clocked.core.stores.open("lab").writing() as db:
        new_stems.index_again(db)
        assert db.execute("SELECT 1 FROM concept_words WHERE stem = 'fsharp'").get
        assert db.execute("SELECT 1 FROM docs_words('csharp')").get
    assert lab.answer("C++ formatter") == "clang-format"
    assert lab.answer("C formatter") is None
    assert "Port it" in lab.text("recall", ".NET")
    assert "We write" in lab.text("docs", "search", "C#")


def test_a_script_that_was_split_at_its_vowels_is_found_after_the_upgrade(
    clocked, lab, monkeypatch
):
    with monkeypatch.context() as earlier:
        earlier.setattr(words, "_RUNS", re.compile(r"[^\W_]+"))
        lab.add("डेटाबेस पोर्ट", "5433")
    with clocked.core.stores.open("lab").writing() as db:
        new_stems.index_again(db)
    assert lab.answer("डेटाबेस पोर्ट") == "5433"
