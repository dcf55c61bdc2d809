from margent_daemon.area import Area, Tables
from margent_daemon.chat import (
    capture,
    copying,
    erasure,
    ladder,
    parity,
    population,
    portable,
    rebuilding,
    recall,
    schema,
    sessions,
)
from margent_daemon.store.migrations import Migration
from margent_protocol.operations import browsing, chat, chat_ingest, chat_upkeep

AREA = Area(
    handlers={
        chat.Recall: recall.recall,
        chat.Digest: ladder.digest,
        chat.Decisions: ladder.decisions,
        chat.Focus: ladder.focus,
        chat.Full: ladder.full,
        chat.ChatList: population.list_,
        chat.ChatFirst: population.first,
        chat.ChatCount: population.count,
        chat.ChatCommands: population.commands,
        browsing.ChatSessions: sessions.list_,
        chat_ingest.IndexChat: capture.index_chat,
        chat_upkeep.ChatParity: parity.parity,
        chat_upkeep.ChatImportMissing: parity.import_missing,
    },
    portables=[portable.CONVERSATIONS],
    copy_project=copying.copy_project,
    erase_project=erasure.erase_project,
    tables=Tables(
        kept=[
            "chat_sessions",
            "chat_messages",
            "chat_files",
            "chat_erased",
            "chat_erased_sessions",
            "chat_pruned",
            "chat_cursors",
            "chat_uses",
            "chat_places",
            "chat_capture",
            "chat_backlog",
            "chat_redaction",
        ],
        rebuilt=["chat_words"],
    ),
    registry_migrations=[Migration(4, schema.CAPTURE)],
    count=capture.count,
    checks=[rebuilding.check_capture],
    indexes=[rebuilding.INDEX],
    migrations=[Migration(4, schema.SCHEMA), Migration(13, schema.UPGRADE)],
)
