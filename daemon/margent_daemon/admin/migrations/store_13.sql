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
CREATE TABLE memory_secrets (n INTEGER PRIMARY KEY);
-- How each shell command ended. A hook may report one before its session is read, hence the id.
CREATE TABLE chat_commands (
    n INTEGER PRIMARY KEY,  -- orders the commands of one moment
    session_id TEXT NOT NULL,
    call TEXT NOT NULL,  -- the tool call's id
    project TEXT NOT NULL,
    at TEXT NOT NULL,
    agent TEXT,  -- a subagent's id
    folder TEXT NOT NULL,  -- within the checkout
    command TEXT NOT NULL,
    has_failed INTEGER NOT NULL,
    error TEXT,  -- one line of its output
    is_after_edit INTEGER NOT NULL,
    UNIQUE (session_id, call)
);
CREATE INDEX chat_commands_by_project ON chat_commands (project, at);
CREATE INDEX chat_commands_with_errors ON chat_commands (project, at) WHERE error IS NOT NULL;
