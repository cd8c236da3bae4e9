-- Times are Unix milliseconds, and 0 means never. Lists are JSON arrays, or ''.
CREATE TABLE memories (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  namespace TEXT NOT NULL,
  key TEXT NOT NULL,
  text TEXT NOT NULL,
  tags TEXT NOT NULL,
  files TEXT NOT NULL,
  priority INTEGER NOT NULL,
  session TEXT NOT NULL,
  origin TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL,
  last_used_at INTEGER NOT NULL,
  utility REAL NOT NULL,
  maturity TEXT NOT NULL,
  reward_count INTEGER NOT NULL,
  helpful_count INTEGER NOT NULL,
  harmful_count INTEGER NOT NULL,
  superseded_by TEXT NOT NULL,
  valid_until INTEGER NOT NULL,
  archived INTEGER NOT NULL,
  extra TEXT NOT NULL,
  weight REAL NOT NULL
);
CREATE UNIQUE INDEX memories_by_key ON memories (namespace, key) WHERE key != '';
CREATE INDEX memories_by_session ON memories (session) WHERE session != '';
CREATE INDEX memories_by_time ON memories (namespace, archived, updated_at);
CREATE INDEX memories_by_weight ON memories (namespace, weight, updated_at) WHERE archived = 0;
CREATE INDEX memories_by_user ON memories (namespace, updated_at) WHERE origin = 'user';

-- The tables below are derived from the memories that are not archived; see index.go.
CREATE TABLE memory_labels (
  label TEXT, namespace TEXT, priority INTEGER, updated_at INTEGER, seq INTEGER,
  PRIMARY KEY (label, namespace, priority, updated_at, seq)
) WITHOUT ROWID;
CREATE TABLE memory_terms (term TEXT, shard TEXT, count INTEGER NOT NULL, PRIMARY KEY (term, shard)) WITHOUT ROWID;
CREATE VIRTUAL TABLE memory_fts USING fts5 (terms, content = '', columnsize = 0, detail = none, tokenize = ascii);
-- An import's terms stay in memory until it commits, and so are written once.
INSERT INTO memory_fts (memory_fts, rank) VALUES ('hashsize', 67108864);
