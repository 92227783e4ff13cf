-- While `ongoing`, `end` is how far the row is known to have lasted, so a crash invents no time.
CREATE TABLE episodes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    own INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    ongoing INTEGER NOT NULL,
    camera TEXT,
    reason TEXT NOT NULL,
    count INTEGER NOT NULL
) STRICT;

CREATE INDEX episodes_by_time ON episodes (end, start);
CREATE INDEX episodes_ongoing ON episodes (kind, own) WHERE ongoing;

CREATE TABLE evidence (
    id INTEGER PRIMARY KEY,
    episode INTEGER NOT NULL REFERENCES episodes ON DELETE CASCADE,
    sense TEXT NOT NULL CHECK (sense IN ('look', 'sound')),
    -- Little-endian 32-bit floats.
    features BLOB NOT NULL
) STRICT;

CREATE INDEX evidence_by_episode ON evidence (episode);

CREATE TABLE actions (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    action TEXT NOT NULL,
    reason TEXT NOT NULL,
    outcome TEXT NOT NULL
) STRICT;

CREATE INDEX actions_by_time ON actions (at);

CREATE TABLE absences (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    ongoing INTEGER NOT NULL
) STRICT;

-- Seconds spent on each activity. Time with no row was not observed.
CREATE TABLE minutes (
    start INTEGER PRIMARY KEY,
    resting INTEGER NOT NULL,
    moving INTEGER NOT NULL,
    pacing INTEGER NOT NULL,
    vocal INTEGER NOT NULL,
    out_of_view INTEGER NOT NULL,
    unobserved INTEGER NOT NULL
) STRICT;
