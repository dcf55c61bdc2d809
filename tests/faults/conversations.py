"""Work to kill that follows an ingest: learning from it, making its vectors, and erasing it."""

from faults.kills import Work, opened, stage_of, value_in
from harness import MODEL, MODELS
from margent_daemon.search.embeddings.quantised import cosines
from transcripts import Transcript


class _OnConversations(Work):
    def __init__(self, rig, is_large=False):
        super().__init__(rig, is_large)
        self.store = rig.machine.data / "shop/margent.db"

    def ingest(self, *transcripts):
        [folder] = {transcript.write().parent for transcript in transcripts}
        return self.rig.line.request("index-chat", **{"from": str(folder)})

    def count(self, table):
        return value_in(self.store, f"SELECT count(*) FROM {table}")


def _mend(transcript, tool, flag):
    """A command fails for its flag, and works without."""
    transcript.tool("Bash", f"Exit code 1\nunknown flag: --{flag}", command=f"{tool} list --{flag}")
    transcript.records[-1]["message"]["content"][0]["is_error"] = True
    return transcript.tool("Bash", "done", command=f"{tool} list")


class Learning(_OnConversations):
    """Each of some sessions gives the same instructions, and mends the same mistakes."""

    _SESSIONS, _LESSONS = 3, 12

    def prepare(self):
        rig, sessions = self.rig, []
        self._before = self._stored()
        self._names = rig.words(self._LESSONS).split()
        for day in range(self._SESSIONS):
            start = f"{2000 + self.round}-03-{day + 1:02}T09:00:00"
            sessions.append(transcript := Transcript(rig.shop, start=start))
            for name in self._names:
                _mend(transcript.user(f"Never use {name}.", padding=self.padding), name, "long")
        return [self.ingest(*sessions)]

    def _stored(self):
        return self.count("chat_commands") + self.count("instructions")

    def stage(self):
        return stage_of(self._stored() - self._before, 3 * self._SESSIONS * self._LESSONS)

    def verify(self, answers):
        assert self.stage() == "all stored"
        pitfalls = self.rig.ask("pitfalls", limit=1_000)["pitfalls"]
        failures = {pitfall["command"]: pitfall["failures"] for pitfall in pitfalls}
        suggestions = self.rig.ask("suggestions", limit=1_000)["suggestions"]
        sessions = {each["text"].rstrip("."): each["sessions"] for each in suggestions}
        for name in self._names:
            assert failures[f"{name} list --long"] == self._SESSIONS
            assert sessions[f"Never use {name}"] == self._SESSIONS


class Vectors(_OnConversations):
    """A few are made in the daemon, and many in workers."""

    def __init__(self, rig, is_large=False):
        super().__init__(rig)
        self._messages, self._encoder = 100 if is_large else 30, MODEL.read()
        (rig.machine.data / "models").symlink_to(MODELS)
        rig.ask("embed")

    def prepare(self):
        transcript = Transcript(self.rig.shop)
        self._texts = [self.rig.words(8) for _ in range(self._messages)]
        for text in self._texts:
            transcript.user(text)
        self._before = self._made()
        return [self.ingest(transcript), self.rig.line.request("embed")]

    def _made(self):
        return self.count("chat_vectors WHERE length(vector)")

    def stage(self):
        return stage_of(self._made() - self._before, self._messages)

    def verify(self, answers):
        assert self.stage() == "all stored"
        query = (
            "SELECT text, vector FROM chat_messages m JOIN chat_passages p ON p.message = m.n"
            " JOIN chat_vectors v ON v.n = p.n"
        )
        with opened(self.store) as db:
            stored = dict(db.execute(query))
        for text, vector in zip(self._texts, self._encoder.encode(self._texts), strict=True):
            assert cosines(vector, [stored[text]])[0] > 0.95, "a passage has another's vector"


class Erasure(_OnConversations):
    """A word is in messages, instructions, commands and a backup, and `chat forget` erases it."""

    _KEPT, _SESSIONS = 20, 3

    def prepare(self):
        rig, sessions = self.rig, []
        self._word = f"zq{rig.words(1)}k"  # which is its own stem
        for _ in range(self._SESSIONS):
            sessions.append(transcript := Transcript(rig.shop).user(f"Never use {self._word}."))
            for _ in range(self._KEPT):
                transcript.assistant(rig.words(12))
            _mend(transcript, self._word, "long")
        rig.line.outcome(self.ingest(*sessions))
        rig.ask("backup")
        self._total, self._doomed = self.count("chat_messages"), self._holding()
        assert self._doomed
        return [rig.line.request("chat.forget", match=self._word, yes=True)]

    def _holding(self):
        return self.count(f"chat_messages WHERE instr(text, '{self._word}')")

    def stage(self):
        assert self._holding() in (0, self._doomed)
        return stage_of(self._doomed - self._holding(), self._doomed)

    def verify(self, answers):
        self.rig.check_no_file_holds(self._word, self.rig.machine.data)
        self.rig.line.outcome(self.ingest(Transcript(self.rig.shop)))  # which brings nothing back
        assert self.count("chat_messages") == self._total - self._doomed
