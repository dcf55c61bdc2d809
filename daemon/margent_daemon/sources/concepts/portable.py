"""What cannot be learnt again from memories and conversations."""

from typing import Any

from msgspec import Struct

from margent_daemon.sources.concepts.evidence import TURN
from margent_daemon.store.portable import Portable, of_table


class Use(Struct):
    concept: str
    salience: float
    at: float
    uses: int


class Evidence(Struct):
    subject: str
    source: str
    weight: int
    context: str
    project: str | None


PORTABLES: list[Portable[Any]] = [
    of_table("concept use", Use, "concept_uses", "excluded.uses >= uses"),
    # The text that `concepts store` was given is not kept.
    of_table("concept evidence", Evidence, "concept_evidence", "0", f"source GLOB '{TURN}*'"),
]
