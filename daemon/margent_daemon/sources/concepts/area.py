from margent_daemon.runtime.area import Area, Handlers, after
from margent_daemon.sources.concepts import bodies, feeds
from margent_daemon.sources.concepts.portable import PORTABLES
from margent_daemon.sources.conversations.portable import erasures
from margent_daemon.store.schema import BY_PROJECT, Linked, Table, kept, rebuilt


def _handlers() -> Handlers:
    from margent_daemon.sources.concepts import edit, queries, similarity, upkeep
    from margent_protocol.operations import concepts as ops

    return {
        ops.ConceptsContext: after(feeds.catch_up, queries.context),
        ops.ConceptsExtract: after(feeds.catch_up, queries.extract),
        ops.ConceptsShow: after(feeds.catch_up, queries.show),
        ops.ConceptsList: after(feeds.catch_up, queries.list_),
        ops.ConceptsFaded: after(feeds.catch_up, queries.faded),
        ops.ConceptsSummary: after(feeds.catch_up, queries.summary),
        ops.ConceptsExport: after(feeds.catch_up, queries.export),
        ops.ConceptsStore: after(feeds.catch_up, edit.store),
        ops.ConceptsAdd: after(feeds.catch_up, edit.add),
        ops.ConceptsConfirm: after(feeds.catch_up, edit.confirm),
        ops.ConceptsLink: after(feeds.catch_up, edit.link),
        ops.ConceptsMerge: after(feeds.catch_up, edit.merge),
        ops.ConceptsSearch: after(feeds.catch_up, similarity.search),
        ops.ConceptsMergeCandidates: after(feeds.catch_up, similarity.merge_candidates),
        ops.ConceptsPrune: after(feeds.catch_up, upkeep.prune),
        ops.ConceptsRemove: after(feeds.catch_up, upkeep.remove),
        ops.ConceptsReset: after(feeds.catch_up, upkeep.reset),
        ops.ConceptsContexts: after(feeds.catch_up, upkeep.contexts),
        ops.ConceptsSwitch: after(feeds.catch_up, upkeep.switch),
    }


AREA = Area(
    handlers=_handlers,
    tables=[
        Table("concept_uses", project="concept IN (SELECT id FROM records WHERE project = ?1)"),
        Table("concept_evidence", project=BY_PROJECT),
        Table("concept_cursors", project=Linked(lambda *_: None, lambda db, _: feeds.rewind(db))),
        *kept("concept_sessions"),
        *rebuilt("concepts", "concept_words", "concept_links"),
    ],
    records=[bodies.CONCEPTS, bodies.LINKS],
    portables=[*PORTABLES, erasures(feeds.erase)],
)
