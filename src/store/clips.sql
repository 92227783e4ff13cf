-- Each row is the file clips/ID.mp4 in the data folder.
CREATE TABLE clips (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    camera TEXT NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    bytes INTEGER NOT NULL
) STRICT;

CREATE INDEX clips_by_time ON clips (end, start);
