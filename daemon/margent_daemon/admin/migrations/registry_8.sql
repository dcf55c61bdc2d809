CREATE TABLE machine (id TEXT NOT NULL);
INSERT INTO machine VALUES (lower(hex(randomblob(6))));
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    instance TEXT NOT NULL,
    remote TEXT,
    root_commit TEXT,
    claimed INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE checkouts (
    root TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    common TEXT,
    birthmark TEXT,
    identity_mark TEXT
) WITHOUT ROWID;
CREATE TABLE ignored (folder TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE receipts (n INTEGER PRIMARY KEY, request BLOB NOT NULL UNIQUE, answer BLOB NOT NULL);
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    instance TEXT NOT NULL,
    project TEXT NOT NULL,  -- in which it started
    last_seen TEXT NOT NULL,
    marks_batches INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE injections (
    n INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    agent TEXT NOT NULL,
    key TEXT NOT NULL,
    state TEXT NOT NULL,  -- 'queued' until its batch of tools ends, 'read', or 'compacted'
    instance TEXT NOT NULL,
    record TEXT,
    event TEXT NOT NULL,
    reason TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    heading_tokens INTEGER NOT NULL,  -- on an answer's first row: all of it that is no entry
    at TEXT NOT NULL,
    prompt_id TEXT,
    tool_use_id TEXT
);
CREATE INDEX injections_by_reader ON injections (session, agent, state, key);
CREATE TABLE pauses (
    scope TEXT PRIMARY KEY, asked_in TEXT NOT NULL, reason TEXT NOT NULL, until TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE hook_tallies (
    instance TEXT NOT NULL,
    day TEXT NOT NULL,
    band INTEGER NOT NULL,  -- of how long the answers took, so that percentiles can be read
    calls INTEGER NOT NULL,
    injections INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    PRIMARY KEY (instance, day, band)
) WITHOUT ROWID;
CREATE TABLE usage (record TEXT PRIMARY KEY, last_used TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE chat_capture (
    one INTEGER PRIMARY KEY CHECK (one = 1),
    began TEXT NOT NULL,
    captured TEXT,
    failed TEXT,
    failure TEXT
);
CREATE TABLE verdicts (
    n INTEGER PRIMARY KEY,
    instance TEXT NOT NULL,
    at TEXT NOT NULL,
    outcome TEXT NOT NULL,
    tool TEXT NOT NULL,
    subject TEXT NOT NULL,
    rule TEXT NOT NULL,
    reason TEXT NOT NULL,
    project TEXT NOT NULL,
    session TEXT NOT NULL
);
CREATE TABLE rules_followed (
    project TEXT NOT NULL,
    top TEXT NOT NULL,
    instance TEXT,  -- if one was chosen; otherwise the project's
    birthmark TEXT,
    config TEXT NOT NULL,  -- Claude Code's folder, which holds the auto-memory
    stamps BLOB NOT NULL,  -- of each path where a rule file is, or is likely to appear
    PRIMARY KEY (project, top)
) WITHOUT ROWID;
CREATE TABLE sharing_marks (
    repository TEXT NOT NULL,
    mark TEXT NOT NULL,
    subject TEXT NOT NULL,
    PRIMARY KEY (repository, mark, subject)
) WITHOUT ROWID;
CREATE TABLE sync_remote (url TEXT NOT NULL, last_sync TEXT, error TEXT, progress TEXT);
-- Other machines' ids for a project. One whose project has gone was removed on this machine.
CREATE TABLE sync_projects (theirs TEXT PRIMARY KEY, ours TEXT NOT NULL) WITHOUT ROWID;
