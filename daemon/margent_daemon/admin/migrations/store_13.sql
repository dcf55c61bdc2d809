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
-- The user's lasting instructions. Wordings of one instruction share a topic.
CREATE TABLE instructions (
    id TEXT PRIMARY KEY,  -- made of its message's uuid and its place there
    topic TEXT NOT NULL,
    message INTEGER NOT NULL,
    uuid TEXT NOT NULL,
    session INTEGER NOT NULL,
    project TEXT NOT NULL,
    at TEXT NOT NULL,
    origin TEXT NOT NULL,  -- the same in a forked session's copy
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    wanted TEXT NOT NULL,  -- this and the next: a word on each line
    forbidden TEXT NOT NULL
);
CREATE INDEX instructions_by_message ON instructions (message);
CREATE INDEX instructions_by_topic ON instructions (topic);
CREATE INDEX instructions_by_project ON instructions (project, at);
-- An instruction that says the opposite of a topic.
CREATE TABLE instruction_reversals (
    topic TEXT NOT NULL, instruction TEXT NOT NULL, PRIMARY KEY (instruction, topic)
) WITHOUT ROWID;
CREATE INDEX instruction_reversals_by_topic ON instruction_reversals (topic);
-- The few suggestions that hooks may bring up.
CREATE TABLE instruction_picks (
    id TEXT PRIMARY KEY, topic TEXT NOT NULL, project TEXT NOT NULL, sessions INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE suggestions_ended (
    id TEXT PRIMARY KEY, project TEXT NOT NULL, at TEXT NOT NULL, is_undone INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE instruction_queue (message INTEGER PRIMARY KEY);
INSERT INTO instruction_queue SELECT n FROM chat_messages WHERE kind = 'human' AND agent IS NULL;
CREATE TRIGGER instructions_of_new_message AFTER INSERT ON chat_messages
WHEN new.kind = 'human' AND new.agent IS NULL BEGIN
    INSERT OR IGNORE INTO instruction_queue VALUES (new.n);
END;
CREATE TRIGGER instructions_of_changed_message AFTER UPDATE ON chat_messages
WHEN new.kind = 'human' AND new.agent IS NULL BEGIN
    DELETE FROM instructions WHERE message = old.n;
    INSERT OR IGNORE INTO instruction_queue VALUES (new.n);
END;
CREATE TRIGGER instructions_of_erased_message AFTER DELETE ON chat_messages
WHEN old.kind = 'human' BEGIN
    DELETE FROM instructions WHERE message = old.n;
    DELETE FROM instruction_queue WHERE message = old.n;
END;
CREATE TRIGGER instructions_of_changed_session AFTER UPDATE OF project, is_scripted ON chat_sessions
WHEN new.project != old.project OR new.is_scripted != old.is_scripted BEGIN
    DELETE FROM instructions WHERE message IN (SELECT n FROM chat_messages WHERE session = new.n);
    INSERT OR IGNORE INTO instruction_queue
    SELECT n FROM chat_messages WHERE session = new.n AND kind = 'human' AND agent IS NULL;
END;
CREATE TRIGGER instruction_erased AFTER DELETE ON instructions BEGIN
    DELETE FROM instruction_reversals WHERE instruction = old.id;
    DELETE FROM instruction_picks WHERE topic = old.topic;
END;
-- The passages of messages that are worth a vector. A job adds them in the messages' order.
CREATE TABLE chat_passages (
    n INTEGER PRIMARY KEY, message INTEGER NOT NULL, part INTEGER NOT NULL, UNIQUE (message, part)
);
CREATE TABLE chat_vectors (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, n INTEGER NOT NULL UNIQUE, vector BLOB
);
CREATE INDEX chat_vectors_queued ON chat_vectors (seq) WHERE vector IS NULL;
CREATE TABLE chat_vectors_model (name TEXT NOT NULL);
INSERT INTO chat_vectors_model VALUES ('');
CREATE TRIGGER vector_of_new_passage AFTER INSERT ON chat_passages BEGIN
    REPLACE INTO chat_vectors (n) VALUES (new.n);
END;
CREATE TRIGGER vector_of_erased_passage AFTER DELETE ON chat_passages BEGIN
    REPLACE INTO chat_vectors (n, vector) VALUES (old.n, x'');
END;
CREATE TRIGGER vectors_of_changed_message AFTER UPDATE OF text ON chat_messages BEGIN
    REPLACE INTO chat_vectors (n) SELECT n FROM chat_passages WHERE message = old.n;
END;
CREATE TRIGGER passages_of_erased_message AFTER DELETE ON chat_messages BEGIN
    DELETE FROM chat_passages WHERE message = old.n;
END;
-- Memories are now compared by meaning too.
DELETE FROM memories_distinct;
ALTER TABLE chat_messages ADD COLUMN call TEXT;  -- a tool call's id, which its hooks are given too
CREATE INDEX records_located
ON records (lower(' ' || coalesce(body ->> '$.source', '') || coalesce(body ->> '$.paths', '')));
-- Rows of `gaps`, kept for when the memory that answered them is taken back.
CREATE TABLE gaps_answered (
    memory TEXT NOT NULL,
    subject TEXT NOT NULL,
    project TEXT NOT NULL,
    key TEXT NOT NULL,
    text TEXT NOT NULL,
    forms TEXT NOT NULL,
    count INTEGER NOT NULL,
    last_asked TEXT NOT NULL
);
CREATE INDEX gaps_answered_by_memory ON gaps_answered (memory);
