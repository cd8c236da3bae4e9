-- Queried by internal/memory/feedback and metrics. Rows older than a year are pruned.
CREATE TABLE feedback_sessions (
  id TEXT PRIMARY KEY, namespace TEXT, seen_at INTEGER,
  outcome TEXT DEFAULT '', outcome_at INTEGER DEFAULT 0, settled INTEGER DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE feedback_citations (
  session TEXT, memory TEXT, namespace TEXT, shown_at INTEGER, matched INTEGER,
  used_at INTEGER DEFAULT 0, basis INTEGER DEFAULT 0, reward REAL DEFAULT 0,
  PRIMARY KEY (session, memory)
) WITHOUT ROWID;
CREATE TABLE feedback_counts (day INTEGER, namespace TEXT, kind TEXT, n INTEGER, PRIMARY KEY (day, namespace, kind)) WITHOUT ROWID;

-- Queried by internal/memory/learnings: each shared file as it was last seen.
CREATE TABLE learning_files (
  folder TEXT, name TEXT, stamp TEXT, memory TEXT, problem TEXT, PRIMARY KEY (folder, name)
) WITHOUT ROWID;
