ALTER TABLE checkouts ADD COLUMN use INTEGER NOT NULL DEFAULT 0;
ALTER TABLE checkouts ADD COLUMN remote TEXT;
ALTER TABLE checkouts ADD COLUMN config_mark TEXT;
ALTER TABLE checkouts ADD COLUMN trail TEXT;
UPDATE checkouts SET use = 2 WHERE project IN (SELECT id FROM projects WHERE claimed);
CREATE TABLE partings (
    root TEXT PRIMARY KEY,
    former TEXT NOT NULL,  -- the project that it has left
    is_told INTEGER NOT NULL,
    is_moved INTEGER NOT NULL  -- its conversations have followed it
) WITHOUT ROWID;
-- What was forgotten on this machine only: each record's first revision, and each conversation.
CREATE TABLE sync_left_out (id TEXT PRIMARY KEY, project TEXT) WITHOUT ROWID;
CREATE TABLE rules_waiting (
    project TEXT NOT NULL,
    top TEXT NOT NULL,
    file TEXT NOT NULL,
    is_told INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project, top, file)
) WITHOUT ROWID;
ALTER TABLE sessions ADD COLUMN has_prompted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN has_ended INTEGER NOT NULL DEFAULT 0;
-- When the user was last told of a project's suggestions, and when the latest of those was said.
CREATE TABLE suggestion_notices (
    project TEXT PRIMARY KEY, latest TEXT NOT NULL, at TEXT NOT NULL
) WITHOUT ROWID;
ALTER TABLE verdicts ADD COLUMN tool_use_id TEXT;
