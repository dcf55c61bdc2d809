"""Which memories a prompt should bring to mind. A wrong hint costs more than a missing one."""

import math
from itertools import islice
from typing import NamedTuple

from margent_daemon.runtime.call import Call
from margent_daemon.search import questions
from margent_daemon.search.embeddings import background, models
from margent_daemon.sources.memory import index
from margent_daemon.sources.memory.query import candidates
from margent_daemon.sources.memory.query.candidates import HURRIED, Search
from margent_daemon.sources.memory.query.contrast import Contrast
from margent_daemon.sources.memory.query.fit import Fit, Fitter
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.sources.memory.view import Stored
from margent_daemon.text.question import Role
from margent_daemon.text.thesaurus import SAME

_MOST_HINTS = 3

# Evidence, fitted on `scripts/cases`. It takes 1 to be a hint.
_MEANING = 0.5
_SHARED_WORDS = 0.74
_SHARED_JARGON = 0.27  # "pprof" tells more than "merge", though one memory has each
_NAME_COVERED = 0.56
_IS_GUIDANCE = 0.29  # a rule applies to work on its subject; a fact only if it is needed
_LENGTH = -0.66  # times its logarithm: a long prompt shares words with anything
_SHORT_PROMPT = 6  # words
_USUAL_COSINE = 0.3  # of a memory that shares words, assumed until the model is in


class Weighed(NamedTuple):
    fit: Fit
    score: float  # it takes 1 to be a hint
    fits: bool

    @property
    def shared_words(self) -> list[str]:
        return [hit.word.text for hit in self.fit.hits if hit.word.is_subject]

    def load(self) -> Stored:
        return self.fit.candidate.load()


def weigh(call: Call, prompt: str) -> list[Weighed]:
    """Scores memories as hints, best first, by words alone until the model is loaded."""
    is_hook = call.caller.channel == "hook"
    sources = memory_stores(call) if is_hook else candidates.with_vectors(call)
    search = Search(sources, questions.words(call, prompt), HURRIED)
    if not search.counts:
        return []
    model, encoder = models.chosen(call).name, models.static(call)
    if is_hook and not (encoder and all(index.VECTORS.is_current(db, model) for _, db in sources)):
        call.after_commit(lambda: warm_up(call))
    is_comparable = encoder and encoder.name == model
    vector = encoder.encode([questions.spelt_out(prompt)])[0] if encoder and is_comparable else None
    fitter = Fitter(search.words)
    fits = [fitter.fit(c) for c in search.candidates(call, vector) if not c.muted]
    length = max(sum(word.role.share for word in search.words if word.is_subject), _SHORT_PROMPT)
    shared = {hit.word.text for fit in fits for hit in fit.hits if hit.word.role is Role.SUBJECT}
    jargon = {word for word in shared if encoder and not encoder.is_one_token(word)}
    scored = [(_score(search, fit, length, jargon), fit) for fit in fits]
    scored.sort(key=lambda pair: -pair[0])
    strong = (fit for score, fit in scored if score >= 1)
    contrast = Contrast(prompt, search.words)
    chosen = list(islice((fit for fit in strong if not contrast.is_other_case(fit)), _MOST_HINTS))
    return [Weighed(fit, score, any(fit is hint for hint in chosen)) for score, fit in scored]


def warm_up(call: Call) -> None:
    """Load the model and read new memories, in the background."""

    def work(job: Call) -> None:
        for name, _ in memory_stores(job):
            models.static(job)
            background.start(job, index.VECTORS, name)

    call.in_background(f"vectors {call.instance}", work)


def _score(search: Search, fit: Fit, length: float, jargon: set[str]) -> float:
    hits = sorted((hit for hit in fit.hits if hit.word.is_subject), key=lambda hit: hit.strength)
    if not hits:
        return 0
    shared = {hit.form: search.rarity(hit.form) * hit.strength for hit in hits}
    special = {hit.form for hit in hits if hit.strength == SAME and hit.word.text in jargon}
    return (
        _MEANING * (fit.candidate.cosine or _USUAL_COSINE)
        + _SHARED_WORDS * sum(shared.values()) / math.sqrt(length)
        + _SHARED_JARGON * sum(shared[form] for form in special)
        + _NAME_COVERED * fit.coverage
        + _IS_GUIDANCE * (fit.candidate.kind != "fact")
        + _LENGTH * math.log(length / _SHORT_PROMPT)
    )
