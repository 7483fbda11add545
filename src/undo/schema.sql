-- One row. `used` is about how many bytes the copies take.
CREATE TABLE about (used INTEGER NOT NULL);
INSERT INTO about VALUES (0);

-- A turn that has changed files, or may. `session` is the host's key and `task` tells its turns apart.
-- `undone` counts up with each undo, and is NULL for a turn that stands.
-- AUTOINCREMENT, so that a number which the owner has seen never means another turn.
CREATE TABLE turns (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session TEXT NOT NULL,
  task TEXT NOT NULL,
  time INTEGER NOT NULL,
  undone INTEGER,
  UNIQUE (session, task)
);

-- A path's states are JSON, in which a file's `hash` names its copy. `after` is NULL until the call has ended.
CREATE TABLE changes (
  turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
  path BLOB NOT NULL,
  before TEXT NOT NULL,
  after TEXT,
  PRIMARY KEY (turn, path)
) WITHOUT ROWID;

-- A call that has not ended, with each path that it names, or its workspace. `scope` is 2 for that, 1 for a path
-- that was seen whole, and otherwise 0.
CREATE TABLE running (
  turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
  call TEXT NOT NULL,
  path BLOB NOT NULL,
  scope INTEGER NOT NULL,
  started INTEGER NOT NULL
);

-- `revision` is random, and new whenever the workspace's rows in `seen` change.
CREATE TABLE workspaces (id INTEGER PRIMARY KEY, root BLOB NOT NULL UNIQUE, revision INTEGER NOT NULL, time INTEGER NOT NULL);

-- A workspace as it was last saved. A file with the same `stamp` is not read again.
CREATE TABLE seen (
  workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
  path BLOB NOT NULL,
  stamp INTEGER,
  state TEXT NOT NULL,
  PRIMARY KEY (workspace, path)
) WITHOUT ROWID;

PRAGMA user_version = 1;
