-- Queried by internal/memory/feedback: when a memory was captured from a transcript
-- that is older than that. Eviction counts from here, and then prunes the row.
CREATE TABLE feedback_backdated (memory TEXT PRIMARY KEY, captured_at INTEGER NOT NULL) WITHOUT ROWID;
