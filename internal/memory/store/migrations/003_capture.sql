-- What capture knows of an error beyond its memory. checks is the command that
-- must pass, as JSON; at is the time of the step that last changed the row;
-- retired is 1 when capture, not a person, archived the memory.
CREATE TABLE capture_errors (
  memory_id TEXT PRIMARY KEY, checks TEXT NOT NULL, at INTEGER NOT NULL, retired INTEGER NOT NULL
) WITHOUT ROWID;
-- The steps that have had their effect, by whichever route they came.
CREATE TABLE capture_steps (step TEXT PRIMARY KEY) WITHOUT ROWID;
-- How far each transcript has been read, as JSON.
CREATE TABLE capture_transcripts (path TEXT PRIMARY KEY, progress TEXT NOT NULL);
