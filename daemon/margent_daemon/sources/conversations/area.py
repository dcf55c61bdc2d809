from margent_daemon.runtime.area import Area, Handlers
from margent_daemon.sources.conversations import copy, erasure, portable
from margent_daemon.store.schema import Linked, Table, kept, rebuilt


def _handlers() -> Handlers:
    from margent_daemon.sources.conversations import (
        excerpts,
        listings,
        recall,
        recent,
        sessions,
        store_diff,
    )
    from margent_protocol.operations import browse, chat, chat_upkeep, continuity

    return {
        chat.Recall: recall.recall,
        chat.Digest: excerpts.digest,
        chat.Decisions: excerpts.decisions,
        chat.Focus: excerpts.focus,
        chat.Full: excerpts.full,
        chat.ChatList: listings.list_,
        chat.ChatFirst: listings.first,
        chat.ChatCount: listings.count,
        chat.ChatCommands: listings.commands,
        browse.ChatSessions: sessions.list_,
        chat_upkeep.ChatParity: store_diff.parity,
        chat_upkeep.ChatImportMissing: store_diff.import_missing,
        continuity.Recent: recent.recent,
    }


AREA = Area(
    handlers=_handlers,
    tables=[
        Table("chat_sessions", project=Linked(copy.copy_project, erasure.erase_project)),
        *kept("chat_messages", "chat_files", "chat_uses", "chat_places", "chat_commands"),
        *kept("chat_erased", "chat_erased_sessions", "chat_pruned"),
        *kept("chat_cursors", "chat_capture", "chat_backlog", "chat_redaction"),
        *rebuilt("chat_words", "chat_passages", "chat_vectors", "chat_vectors_model"),
    ],
    portables=[portable.CONVERSATIONS],
)
