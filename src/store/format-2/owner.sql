-- `task` is the number of the session's latest prompt, counted over all sessions. `untracked` marks a session of
-- format 1, whose values may have gone into any file.
ALTER TABLE sessions ADD COLUMN task INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN untracked INTEGER NOT NULL DEFAULT 0;
UPDATE sessions SET untracked = 1;

-- Where values came from and went. `placeholders` is separated by spaces, and `place` may hold a value.
CREATE TABLE steps (
  id INTEGER PRIMARY KEY,
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  task INTEGER NOT NULL,
  kind TEXT NOT NULL,
  place TEXT NOT NULL,
  placeholders TEXT NOT NULL
);
CREATE INDEX steps_by_kind ON steps (session, kind, task);

-- Keyed hashes of the values that a cloud model wrote before the session knew them.
CREATE TABLE made_up (
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  digest BLOB NOT NULL,
  PRIMARY KEY (session, digest)
) WITHOUT ROWID;

-- The owner's answers for the rest of a task. `kind` is a keyed hash of a kind of call, each of which may have `most`
-- of the `placeholders`. Without `most` the answer was no.
CREATE TABLE task_answers (
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  task INTEGER NOT NULL,
  kind BLOB NOT NULL,
  placeholders TEXT NOT NULL,
  most INTEGER
);
CREATE INDEX task_answers_by_kind ON task_answers (session, task, kind);

-- Approvals for every session. AUTOINCREMENT, so that a number which the owner has seen never means another.
CREATE TABLE standing (id INTEGER PRIMARY KEY AUTOINCREMENT, description TEXT NOT NULL);
-- Each is a keyed hash of a value or a source with a destination, for calls with at most `most` values.
CREATE TABLE permits (
  digest BLOB NOT NULL,
  approval INTEGER NOT NULL REFERENCES standing ON DELETE CASCADE,
  most INTEGER NOT NULL,
  PRIMARY KEY (digest, approval)
) WITHOUT ROWID;

-- What the owner has told us to hide or to allow. `terms_revision` is random and new with each change to them.
CREATE TABLE owner_terms (text TEXT NOT NULL, hides INTEGER NOT NULL);
ALTER TABLE about ADD COLUMN terms_revision INTEGER NOT NULL DEFAULT 0;

-- Keyed hashes of the lines of answers to the owner, which pass the outbound gate until `until`.
CREATE TABLE answer_lines (digest BLOB NOT NULL, until INTEGER NOT NULL);

-- A call that waits for the owner in a host that cannot hold one, and their answer. `matter` is a keyed hash of what
-- they are asked, and `task` the one that the question ended, unless a subagent's call raised it. An answer
-- from a terminal counts `anywhere`, and one from a chat in its own session.
CREATE TABLE held_calls (
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  code TEXT NOT NULL,
  task INTEGER,
  question TEXT NOT NULL,
  matter BLOB NOT NULL,
  answer TEXT,
  anywhere INTEGER NOT NULL,
  until INTEGER NOT NULL
);
