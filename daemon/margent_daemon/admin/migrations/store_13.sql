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
