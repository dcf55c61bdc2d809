"""A conversation's tables. Sessions, messages and files cannot be rebuilt; the words can."""

SCHEMA = """
CREATE TABLE chat_sessions (
    n INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,  -- the host's
    host TEXT NOT NULL,
    project TEXT NOT NULL,  -- that it is filed under
    folder TEXT,  -- in which it was last working
    branch TEXT,
    title TEXT,
    is_scripted INTEGER NOT NULL,
    started TEXT NOT NULL,
    ended TEXT NOT NULL,
    messages INTEGER NOT NULL
);
CREATE INDEX chat_sessions_by_time ON chat_sessions (ended);
CREATE TABLE chat_messages (
    n INTEGER PRIMARY KEY,  -- rises with the order of a session's messages
    uuid TEXT NOT NULL,  -- the transcript record's
    part INTEGER NOT NULL,  -- a record may hold both text and tool calls
    session INTEGER NOT NULL,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    agent TEXT,  -- a subagent's id
    tool TEXT,  -- for a tool call, its name; for a slash command, the command with its slash
    text TEXT NOT NULL,
    UNIQUE (uuid, part)
);
CREATE INDEX chat_messages_by_session ON chat_messages (session, n);
CREATE INDEX chat_messages_by_time ON chat_messages (at);
-- The files that a message read or changed, in any project.
CREATE TABLE chat_files (
    message INTEGER NOT NULL,
    session INTEGER NOT NULL,
    project TEXT NOT NULL,
    file TEXT NOT NULL,
    is_change INTEGER NOT NULL,
    PRIMARY KEY (session, message, project, file)
) WITHOUT ROWID;
CREATE INDEX chat_files_by_name ON chat_files (project, file);
-- What was erased, and no ingest may bring back.
CREATE TABLE chat_erased (uuid TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE chat_erased_sessions (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE chat_pruned (before TEXT NOT NULL);
CREATE TABLE chat_cursors (
    path TEXT NOT NULL,  -- a transcript's
    is_filed INTEGER NOT NULL,  -- under its own project, rather than brought in with --from
    project TEXT NOT NULL,
    state BLOB NOT NULL,
    PRIMARY KEY (path, is_filed)
) WITHOUT ROWID;
-- What tool calls used, as hooks reported it. A session may not have been read yet, hence its id.
CREATE TABLE chat_uses (
    session_id TEXT NOT NULL,
    call TEXT NOT NULL,
    project TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (session_id, call, project, kind, text)
) WITHOUT ROWID;
CREATE INDEX chat_uses_by_time ON chat_uses (at);
-- Where a session stood before its last compaction.
CREATE TABLE chat_places (
    session_id TEXT PRIMARY KEY,
    id TEXT NOT NULL,  -- new with each saving
    project TEXT NOT NULL,
    at TEXT NOT NULL,
    place TEXT NOT NULL
);
CREATE INDEX chat_sessions_by_project ON chat_sessions (project, ended);
-- A message's stems, under its number.
CREATE VIRTUAL TABLE chat_words USING fts5 (
    body, content = '', contentless_delete = 1, tokenize = ascii
);
"""

# Work that an upgrade leaves for the background. A new store has none.
UPGRADE = """
CREATE INDEX chat_documents ON chat_messages (n) WHERE kind = 'tool_result_doc';
-- Transcripts that were read before the user's replies to tools were kept.
CREATE TABLE chat_backlog (path TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO chat_backlog SELECT DISTINCT path FROM chat_cursors;
-- How far the stored conversations have been redacted again.
CREATE TABLE chat_redaction (
    one INTEGER PRIMARY KEY CHECK (one = 1),
    done INTEGER NOT NULL DEFAULT 0,  -- the number of the last message that has been
    changed INTEGER NOT NULL DEFAULT 0,  -- texts
    is_finished INTEGER NOT NULL DEFAULT 0
);
INSERT INTO chat_redaction (one) SELECT 1 WHERE EXISTS (SELECT 1 FROM chat_sessions)
    OR EXISTS (SELECT 1 FROM chat_uses) OR EXISTS (SELECT 1 FROM chat_places);
"""

# In the registry.
CAPTURE = """
CREATE TABLE chat_capture (
    one INTEGER PRIMARY KEY CHECK (one = 1),
    began TEXT NOT NULL,
    captured TEXT,
    failed TEXT,
    failure TEXT
);
"""
