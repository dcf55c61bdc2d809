from margent_daemon.runtime.area import Area, Handlers, after
from margent_daemon.sources.docs import added_nodes, copy, followed
from margent_daemon.store.schema import Linked, Table, rebuilt


def _handlers() -> Handlers:
    from margent_daemon.sources.docs import browse, health, index, links, search_verbs, tree
    from margent_daemon.sources.docs.refresh import refresh
    from margent_protocol.operations import docs as ops
    from margent_protocol.operations import docs_index
    from margent_protocol.operations.browse import DocsList, DocsRead

    return {
        docs_index.IndexDocs: index.index_docs,
        docs_index.DocsStatus: index.status,
        docs_index.DocsForget: index.forget,
        ops.DocsSearch: after(refresh, search_verbs.search),
        ops.DocsShow: after(refresh, search_verbs.show),
        ops.DocsTree: after(refresh, tree.tree),
        DocsList: after(refresh, browse.list_),
        DocsRead: after(refresh, browse.read),
        ops.DocsAddNode: added_nodes.add_node,
        ops.DocsAddChunks: added_nodes.add_chunks,
        ops.DocsRemoveNode: added_nodes.remove_node,
        ops.DocsRestoreNode: added_nodes.restore_node,
        ops.DocsLinks: after(refresh, links.links),
        ops.DocsRebuildLinks: after(refresh, links.rebuild),
        ops.DocsHealth: health.health,
    }


AREA = Area(
    handlers=_handlers,
    tables=[
        Table("docs_followed", project=Linked(copy.copy_project, followed.erase_project)),
        *rebuilt("docs_files", "docs_failures", "docs_nodes", "docs_chunks", "docs_words"),
        *rebuilt("docs_anchors", "docs_references", "docs_tags", "docs_state"),
        *rebuilt("docs_vectors", "docs_vectors_model"),
    ],
    records=[added_nodes.NODES],
)
