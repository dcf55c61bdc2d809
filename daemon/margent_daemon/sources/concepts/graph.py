"""Reading one context's concepts, as they stand at one moment."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from margent_daemon.runtime.call import Call
from margent_daemon.sources.concepts import strength
from margent_daemon.sources.concepts.bodies import DEFAULT_CONTEXT, concept_id
from margent_daemon.store.database import AMONG, Db
from margent_daemon.text.clock import timestamp
from margent_daemon.text.words import telling_terms
from margent_protocol.operations.concepts import Concept, ConceptLink

_SHORTEST_PREFIX = 4  # of an id: anything shorter is more likely a mistyped name
_TOPIC_WORDS = 200
_MATCHES_RANKED = 100
_WHOLE = 0.999  # shares that add up to a name
# A link's ends are stored as they were named, and read as what they have been merged into.
_LINKS = f"""
WITH ends (id) AS (
    SELECT value FROM json_each(?) UNION SELECT id FROM concepts WHERE merged_into {AMONG}
)
SELECT l.id, s.id, s.name, l.type, t.id, t.name, l.origin FROM concept_links l
CROSS JOIN concepts a ON a.id = l.source
CROSS JOIN concepts s ON s.id = coalesce(a.merged_into, a.id)
CROSS JOIN concepts b ON b.id = l.target
CROSS JOIN concepts t ON t.id = coalesce(b.merged_into, b.id)
WHERE (l.source IN ends OR l.target IN ends) AND s.id != t.id
ORDER BY l.origin = 'learnt', s.name, l.type, t.name
"""


class Neighbour(NamedTuple):
    concept: Concept
    link: ConceptLink


class Graph(NamedTuple):
    db: Db | None  # None when nothing was ever stored in the instance
    context: str
    now: float

    def about(self, topic: str, limit: int = 5) -> list[Concept]:
        """Finds the concepts that a topic names, or that hold most of its words, best first."""
        terms = [term for term in telling_terms(topic) if not term.is_stop_word]
        stems = [*dict.fromkeys(term.stem for term in terms)][:_TOPIC_WORDS]
        if not (self.db and stems):
            return []
        rows = self.db.execute(
            "SELECT coalesce(merged_into, id), fit FROM ("
            " SELECT concept, sum(share) + 1.0 * count(*) / ?2 AS fit FROM concept_words"
            " WHERE stem IN (SELECT value FROM json_each(?1)) GROUP BY concept"
            " HAVING sum(share) > ?3 OR 2 * count(*) > ?2"
            ") CROSS JOIN concepts ON id = concept WHERE context = ?4 ORDER BY fit DESC LIMIT ?5",
            (json.dumps(stems), len(stems), _WHOLE, self.context, max(limit, _MATCHES_RANKED)),
        )
        fits = dict(reversed(list(rows)))
        found = self.by_ids(fits)
        return sorted(found, key=lambda c: -fits[c.id] - (c.salience + c.trust) / 4)[:limit]

    def find(self, typed: str) -> Concept | None:
        """Finds a concept by name, by a merged name, or by a unique start of its id."""
        if not self.db:
            return None
        query = "SELECT coalesce(merged_into, id) FROM concepts WHERE context = ?1 AND "
        named = concept_id(self.context, typed)
        rows = list(self.db.execute(query + "id = ?2", (self.context, named)))
        if not rows and len(typed) >= _SHORTEST_PREFIX:
            starting = "id >= ?2 AND id < ?2 || '~' LIMIT 2"
            rows = list(self.db.execute(query + starting, (self.context, typed)))
        return next(iter(self.by_ids(rows[0])), None) if len(rows) == 1 else None

    def by_ids(self, ids: Iterable[str]) -> list[Concept]:
        """Loads these concepts, the most salient first."""
        return self._select(f"id {AMONG}", json.dumps([*ids]))

    def everything(self) -> list[Concept]:
        """Loads every concept, the most salient first."""
        return self._select("true")

    def most_salient(self, limit: int) -> tuple[list[Concept], int]:
        """Loads the few most salient concepts, and counts all of them."""
        if not self.db:
            return [], 0
        live = (
            "FROM concepts CROSS JOIN concept_uses ON concept = id"
            " WHERE context = ?1 AND merged_into IS NULL"
        )
        rows = self.db.execute(
            f"SELECT id {live} ORDER BY salience * pow(0.5, max(?2 - at, 0) / ?3) DESC LIMIT ?4",
            (self.context, self.now, strength.HALF_LIFE, limit),
        )
        found = self.by_ids(id_ for (id_,) in rows)
        return found, self.db.execute(f"SELECT count(*) {live}", (self.context,)).get

    def links(self, ids: Iterable[str]) -> list[ConceptLink]:
        """Lists the links to or from these concepts, those made by hand first."""
        return [*self._links(ids).values()]

    def neighbours(self, id_: str) -> list[Neighbour]:
        """Lists the concepts linked to one in either direction, the most salient first."""
        links = self._links([id_]).items()
        others = {target if source == id_ else source: link for (source, _, target), link in links}
        return [Neighbour(concept, others[concept.id]) for concept in self.by_ids(others)]

    def aliases(self, id_: str) -> list[str]:
        query = "SELECT name FROM concepts WHERE merged_into = ? ORDER BY name"
        return [name for (name,) in self.db.execute(query, (id_,))] if self.db else []

    def _links(self, ids: Iterable[str]) -> dict[tuple[str, str, str], ConceptLink]:
        found: dict[tuple[str, str, str], ConceptLink] = {}
        rows = self.db.execute(_LINKS, [json.dumps([*ids])] * 2) if self.db else ()
        for id_, source, source_name, type_, target, target_name, origin in rows:
            link = ConceptLink(id_, source_name, type_, target_name, origin)
            found.setdefault((source, type_, target), link)
        return found

    def _select(self, condition: str, *values: str) -> list[Concept]:
        if not self.db:
            return []
        rows = self.db.execute(
            "SELECT id, name, description, origin, confirmations, salience, at, uses"
            " FROM concepts CROSS JOIN concept_uses ON concept = id"
            f" WHERE context = ? AND merged_into IS NULL AND {condition}",
            (self.context, *values),
        )
        found = [
            Concept(
                id_,
                name,
                description,
                origin,
                salience=round(strength.decayed(salience, self.now - at), 3),
                trust=round(strength.trust(origin, confirmations), 3),
                confirmations=confirmations,
                uses=uses,
                last_used=timestamp(at),
            )
            for id_, name, description, origin, confirmations, salience, at, uses in rows
        ]
        return sorted(found, key=lambda c: (-c.salience, -c.uses, c.name))


def session_of(call: Call, named: str | None = None) -> str:
    """Returns the caller's session id. Callers outside any session count as one."""
    return named or call.caller.variables.get("CLAUDE_CODE_SESSION_ID", "")


def of(call: Call, session: str | None = None) -> Graph:
    """The graph of the context that the caller's session is in."""
    db = call.read(call.instance)
    query = "SELECT context FROM concept_sessions WHERE session = ?"
    context = db.execute(query, (session_of(call, session),)).get if db else None
    return Graph(db, context or DEFAULT_CONTEXT, call.core.clock())
