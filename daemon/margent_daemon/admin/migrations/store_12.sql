CREATE TABLE records (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    type TEXT NOT NULL,
    project TEXT,
    state TEXT NOT NULL,
    revision TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX records_by_type ON records (type, state, updated);
CREATE TABLE revisions (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL,
    parents TEXT NOT NULL,
    machine TEXT NOT NULL,
    at TEXT NOT NULL,
    change TEXT NOT NULL,
    state TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX revisions_by_record ON revisions (record);
CREATE TABLE receipts (n INTEGER PRIMARY KEY, request BLOB NOT NULL UNIQUE, answer BLOB NOT NULL);
CREATE TABLE memory_vectors (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, n INTEGER NOT NULL UNIQUE, vector BLOB
);
CREATE INDEX memory_vectors_queued ON memory_vectors (seq) WHERE vector IS NULL;
CREATE TABLE memory_vectors_model (name TEXT NOT NULL);
INSERT INTO memory_vectors_model VALUES ('');
CREATE TABLE memories (
    n INTEGER PRIMARY KEY,
    project TEXT,
    kind TEXT NOT NULL,
    term_key TEXT NOT NULL,
    category_key TEXT,
    muted INTEGER NOT NULL,
    is_standing INTEGER NOT NULL,
    updated TEXT NOT NULL,
    names TEXT NOT NULL,  -- as JSON: the term and each cue, as the forms of each of its words
    title TEXT NOT NULL,  -- this and the next two are stems, with spaces between them
    cues TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX memories_standing ON memories (n) WHERE is_standing;
CREATE INDEX memories_by_term ON memories (term_key);
CREATE INDEX memories_by_time ON memories (updated, n, kind, project, category_key);
CREATE VIRTUAL TABLE memory_text USING fts5 (
    title, cues, body, content = memories, content_rowid = n, tokenize = ascii
);
INSERT INTO memory_text (memory_text, rank) VALUES ('secure-delete', 1);
-- FTS5 counts a stem's rows by walking them, which a hook has no time for.
CREATE TABLE memory_stems (stem TEXT PRIMARY KEY, memories INTEGER NOT NULL) WITHOUT ROWID;
-- Holds all that choosing among hundreds of matches needs, so that few records are read.
CREATE TABLE memory_paths (
    folder TEXT NOT NULL,
    n INTEGER NOT NULL,
    pattern TEXT NOT NULL,
    ending TEXT NOT NULL,
    project TEXT,
    exceptions TEXT,  -- all its globs as JSON, if one starts with "!"
    specificity INTEGER NOT NULL,
    revision TEXT NOT NULL,
    is_binding INTEGER NOT NULL,
    holds INTEGER NOT NULL,
    forbids INTEGER NOT NULL,
    PRIMARY KEY (folder, n, pattern)
) WITHOUT ROWID;
CREATE INDEX memory_paths_by_memory ON memory_paths (n);
CREATE TABLE gaps (
    subject TEXT NOT NULL,
    project TEXT NOT NULL,
    key TEXT NOT NULL,
    text TEXT NOT NULL,
    forms TEXT NOT NULL,  -- as JSON: for each word of the subject, its forms
    count INTEGER NOT NULL,
    last_asked TEXT NOT NULL,
    PRIMARY KEY (subject, project, key)
) WITHOUT ROWID;
CREATE INDEX gaps_by_time ON gaps (last_asked);
CREATE TABLE memories_distinct (n INTEGER PRIMARY KEY);
CREATE TRIGGER distinct_until_changed AFTER DELETE ON memories BEGIN
    DELETE FROM memories_distinct WHERE n = old.n;
END;
CREATE INDEX records_imported ON records (project, body ->> '$.source', body ->> '$.imported.format', body ->> '$.imported.always')
WHERE body ->> '$.imported.format' IS NOT NULL;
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
CREATE TABLE code_parses (  -- shared by every file with the same content
    n INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    has_errors INTEGER NOT NULL,
    definitions INTEGER NOT NULL,
    namespaces TEXT NOT NULL,  -- one on each line
    defined TEXT NOT NULL,  -- qualified names, one on each line
    imports BLOB NOT NULL,  -- apart, since linking needs nothing else
    facts BLOB NOT NULL
);
CREATE VIRTUAL TABLE code_names USING fts5 (  -- by parse
    keys, content = '', contentless_delete = 1, detail = none, tokenize = ascii
);
CREATE TABLE code_checkouts (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    root TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,
    shape INTEGER NOT NULL,  -- changes with anything that a resolver can see
    is_linked INTEGER NOT NULL  -- its edges agree with its files
);
CREATE TABLE code_files (
    checkout INTEGER NOT NULL,
    path TEXT NOT NULL,
    stamp TEXT NOT NULL,
    digest BLOB,  -- null for a file that its content rules out
    parse INTEGER,  -- null for that, and for a manifest
    placed BLOB,  -- its routes and tables
    PRIMARY KEY (checkout, path)
) WITHOUT ROWID;
CREATE INDEX code_files_by_parse ON code_files (parse, checkout);
CREATE INDEX code_files_placed ON code_files (checkout) WHERE placed IS NOT NULL;
CREATE TABLE code_edges (
    checkout INTEGER NOT NULL,
    importer TEXT NOT NULL,
    is_package INTEGER NOT NULL,  -- the import was not located in the checkout
    target TEXT NOT NULL,  -- a file, or `family:package`
    PRIMARY KEY (checkout, importer, is_package, target)
) WITHOUT ROWID;
CREATE INDEX code_edges_by_target ON code_edges (checkout, is_package, target);
CREATE TABLE code_packages (  -- that a checkout provides
    checkout INTEGER NOT NULL,
    package TEXT NOT NULL,  -- `family:package`
    PRIMARY KEY (checkout, package)
) WITHOUT ROWID;
CREATE TABLE docs_files (
    n INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    path TEXT NOT NULL,  -- relative to the root
    root TEXT NOT NULL,  -- of the checkout that it was last read in
    stamp TEXT NOT NULL,  -- by which the indexer tells that it has changed
    indexed TEXT NOT NULL,
    title TEXT NOT NULL,
    UNIQUE (project, path)
);
CREATE TABLE docs_followed (
    project TEXT NOT NULL, path TEXT NOT NULL, root TEXT NOT NULL, PRIMARY KEY (project, path)
) WITHOUT ROWID;
CREATE TABLE docs_failures (  -- followed files that could not be read
    project TEXT NOT NULL, path TEXT NOT NULL, stamp TEXT NOT NULL, reason TEXT NOT NULL,
    PRIMARY KEY (project, path)
) WITHOUT ROWID;
CREATE TABLE docs_nodes (  -- documents, their sections, and authored nodes
    n INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    project TEXT,
    file INTEGER,  -- null for an authored node
    parent TEXT,  -- an id
    trail TEXT NOT NULL,  -- JSON; empty for a document itself
    line INTEGER NOT NULL,
    given TEXT NOT NULL  -- JSON: its author's tags and trigger words
);
CREATE INDEX docs_nodes_by_id ON docs_nodes (id);
CREATE INDEX docs_nodes_by_file ON docs_nodes (file);
CREATE TABLE docs_chunks (
    n INTEGER PRIMARY KEY,
    node INTEGER NOT NULL,
    line INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX docs_chunks_by_node ON docs_chunks (node);
CREATE VIRTUAL TABLE docs_words USING fts5 (  -- by chunk
    heading, context, given, body, content = '', contentless_delete = 1, tokenize = ascii
);
CREATE TABLE docs_anchors (
    node INTEGER NOT NULL, anchor TEXT NOT NULL, PRIMARY KEY (node, anchor)
) WITHOUT ROWID;
CREATE TABLE docs_references (
    node INTEGER NOT NULL, line INTEGER NOT NULL, kind TEXT NOT NULL, target TEXT NOT NULL,
    PRIMARY KEY (node, line, kind, target)
) WITHOUT ROWID;
CREATE TABLE docs_tags (  -- statistical, so they depend on every document
    node INTEGER PRIMARY KEY, tags TEXT NOT NULL, triggers TEXT NOT NULL  -- JSON
);
CREATE TABLE docs_state (
    writes INTEGER NOT NULL,  -- rises with each change to any node
    tagged INTEGER NOT NULL  -- what `writes` was when the tags were chosen
);
INSERT INTO docs_state VALUES (0, 0);
CREATE TABLE docs_vectors (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, n INTEGER NOT NULL UNIQUE, vector BLOB
);
CREATE INDEX docs_vectors_queued ON docs_vectors (seq) WHERE vector IS NULL;
CREATE TABLE docs_vectors_model (name TEXT NOT NULL);
INSERT INTO docs_vectors_model VALUES ('');
CREATE TABLE concepts (
    id TEXT PRIMARY KEY,
    context TEXT NOT NULL,
    name TEXT NOT NULL,
    description TEXT,
    origin TEXT NOT NULL,
    confirmations INTEGER NOT NULL,
    merged_into TEXT
) WITHOUT ROWID;
CREATE INDEX concepts_by_merge ON concepts (merged_into) WHERE merged_into IS NOT NULL;
CREATE TABLE concept_words (
    stem TEXT NOT NULL,
    concept TEXT NOT NULL,
    share REAL NOT NULL,  -- of the name that this word makes up; 0 for the description's
    PRIMARY KEY (stem, concept)
) WITHOUT ROWID;
CREATE TABLE concept_links (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    type TEXT NOT NULL,
    target TEXT NOT NULL,
    origin TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX concept_links_by_source ON concept_links (source);
CREATE INDEX concept_links_by_target ON concept_links (target);
CREATE TABLE concept_uses (
    concept TEXT PRIMARY KEY,
    salience REAL NOT NULL,  -- as it was at the last use
    at REAL NOT NULL,
    uses INTEGER NOT NULL
) WITHOUT ROWID;
-- Why a concept or link was learnt, or may be yet. It holds ids and no text.
CREATE TABLE concept_evidence (
    n INTEGER PRIMARY KEY,
    subject TEXT NOT NULL,
    source TEXT NOT NULL,
    weight INTEGER NOT NULL,
    context TEXT NOT NULL,
    project TEXT,
    UNIQUE (subject, source)
);
CREATE INDEX concept_evidence_by_source ON concept_evidence (source);
CREATE TABLE concept_cursors (feed TEXT PRIMARY KEY, n INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE concept_sessions (session TEXT PRIMARY KEY, context TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE bridges (n INTEGER PRIMARY KEY, concept TEXT NOT NULL, node TEXT NOT NULL);
CREATE INDEX bridges_by_concept ON bridges (concept);
CREATE INDEX bridges_by_node ON bridges (node);
CREATE TABLE bridge_wear (
    id TEXT PRIMARY KEY,
    project TEXT,
    strength REAL NOT NULL,  -- as it was then
    at REAL NOT NULL,
    uses INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE bridge_occasions (
    pair TEXT NOT NULL,  -- the id that its bridge has, or would have
    occasion BLOB NOT NULL,  -- a digest, so that no topic is kept
    at REAL NOT NULL,
    PRIMARY KEY (pair, occasion, at)
) WITHOUT ROWID;
CREATE INDEX bridge_occasions_by_time ON bridge_occasions (at);
CREATE TABLE pulse_isolated (source TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE pulse_mode (mode TEXT NOT NULL);
INSERT INTO pulse_mode VALUES ('collaborate');
CREATE TABLE pulse_trails (
    session TEXT PRIMARY KEY,  -- empty outside any
    topic TEXT NOT NULL,  -- as JSON: checksums of the last topic's stems
    since INTEGER,  -- pulses since the last flash
    flashed TEXT NOT NULL,  -- as JSON: concepts, the latest last
    at REAL NOT NULL
) WITHOUT ROWID;
CREATE TABLE pulse_tallies (
    band INTEGER PRIMARY KEY,  -- of how long they took
    pulses INTEGER NOT NULL,
    hits INTEGER NOT NULL,  -- this and the next count sources
    misses INTEGER NOT NULL,
    flashes INTEGER NOT NULL
);
CREATE TABLE test_maps (  -- can be rebuilt by an audit
    project TEXT PRIMARY KEY,
    news TEXT NOT NULL,  -- what no session has been told yet; apart, since a hook reads it
    run BLOB NOT NULL
);
CREATE TABLE memory_commands (
    n INTEGER NOT NULL,
    pattern TEXT NOT NULL,
    project TEXT,
    revision TEXT NOT NULL,
    is_binding INTEGER NOT NULL,
    holds INTEGER NOT NULL,
    PRIMARY KEY (n, pattern)
) WITHOUT ROWID;
CREATE INDEX revisions_merged ON revisions (record) WHERE machine = '';CREATE TABLE sync_marks (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE pulse_days (
    day TEXT PRIMARY KEY,
    hits INTEGER NOT NULL,
    misses INTEGER NOT NULL
) WITHOUT ROWID;
