-- What recognises a value after it was forgotten: one row for each form in which a history may hold it. `digest` and
-- `sieve` are keyed hashes, `length` counts UTF-16 units, and `placeholder` is the one that the form had, if any.
-- A row with no session lasts, because a file may hold the value.
CREATE TABLE fingerprints (
  id INTEGER PRIMARY KEY,
  session INTEGER REFERENCES sessions ON DELETE CASCADE,
  digest BLOB NOT NULL,
  length INTEGER NOT NULL,
  sieve INTEGER NOT NULL,
  reach INTEGER NOT NULL,
  label TEXT NOT NULL,
  placeholder TEXT
);
CREATE INDEX fingerprints_by_session ON fingerprints (session);
CREATE UNIQUE INDEX lasting_fingerprints ON fingerprints (digest) WHERE session IS NULL;
