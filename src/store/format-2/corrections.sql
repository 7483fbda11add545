-- With the router on: a session's `latest` message, and the `cause`, which was the latest when it went local.
-- `is_pinned` once another rule has matched too.
CREATE TABLE routed (
  session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  latest TEXT NOT NULL,
  cause TEXT,
  is_pinned INTEGER NOT NULL DEFAULT 0
);

-- The messages that the owner has called private or not, for every session.
CREATE TABLE corrections (text TEXT NOT NULL, is_private INTEGER NOT NULL);
