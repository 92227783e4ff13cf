CREATE TABLE friends (
    -- Never reused, so that a new friend inherits nothing from a removed one.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    contact TEXT NOT NULL,
    key TEXT UNIQUE AS (contact ->> '$.home.key'),
    profile TEXT NOT NULL,
    mode TEXT NOT NULL,
    added INTEGER NOT NULL,
    resumed INTEGER
) STRICT;

CREATE TABLE invitations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,
    name TEXT,
    profile TEXT NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    friend INTEGER REFERENCES friends ON DELETE SET NULL,
    started INTEGER NOT NULL,
    record TEXT NOT NULL
) STRICT;
CREATE INDEX calls_by_friend ON calls (friend, started);
CREATE INDEX calls_by_time ON calls (started);

CREATE TABLE call_log (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    times INTEGER NOT NULL,
    entry TEXT NOT NULL
) STRICT;
