from harness import eventually
from margent_daemon.indexing import refresher
from margent_daemon.indexing.watch import Watch
from transcripts import Transcript


def defined(folder):
    return [each["name"] for each in folder.json("code", "outline", "a.py")["definitions"]]


def test_the_least_used_watch_is_closed_and_its_checkout_stays_current(clocked, monkeypatch):
    watches = []

    def watch(*given):
        watches.append(Watch(*given))
        return watches[-1]

    monkeypatch.setattr(refresher, "MOST_KEPT", 2)
    monkeypatch.setattr(refresher, "ALWAYS_WALKED", 0)
    monkeypatch.setattr(refresher, "Watch", watch)
    folders = [clocked.repository(name) for name in "abc"]
    for folder in folders:
        folder.write("a.py", "def old(): pass\n")
        folder.json("scan")
    assert [each.is_broken for each in watches] == [True, False, False]
    folders[0].write("a.py", "def new(): pass\n")
    assert defined(folders[0]) == ["new"]


def test_answers_catch_up_while_background_jobs_are_left_running(lab, clocked):
    clocked.drains_jobs = False
    talk = Transcript(lab, "session-1")
    lab.write("CLAUDE.md", "Use tabs.\n")
    lab.write("docs/a.md", "# Notes\n\nNone yet.\n")
    lab.write("a.py")
    for words in (["rules", "import", "."], ["scan"], ["index-docs", "docs"]):
        lab.text(*words)
    for word in ("walrus", "heron", "marmot", "gecko"):
        lab.write("CLAUDE.md", f"Feed the {word}.\n")
        lab.write("docs/a.md", f"# Notes\n\nThe {word} sleeps.\n")
        lab.write("a.py", f"def {word}(): pass\n")
        path = str(talk.user(f"The {word} is in the garden.").write())
        lab.hook("SessionStart", source="startup", transcript_path=path)
        lab.hook("Stop", transcript_path=path)
        lab.add(f"{word} port", "8443")
        assert lab.answer(f"{word} port") == "8443"

        def is_everywhere(word=word):
            known = lab.json("pulse", word)
            return defined(lab) == [word] and known["docs"] and known["chats"]

        eventually(is_everywhere)
        eventually(lambda word=word: word in lab.text("list", "--kind", "rule"))
