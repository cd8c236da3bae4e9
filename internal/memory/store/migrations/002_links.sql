-- Derived from the memories by package graph. version is the subject's updated_at when the
-- link was made, and compared says that its duplicates were looked for at that time.
CREATE TABLE memory_links (
  subject TEXT, relation TEXT, object TEXT, version INTEGER NOT NULL, compared INTEGER NOT NULL,
  PRIMARY KEY (subject, relation, object)
) WITHOUT ROWID;
CREATE INDEX memory_links_by_object ON memory_links (object);
