CREATE TABLE soothing_items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The SHA-256 of the file, which is also its name in the library's folder.
    file TEXT UNIQUE,
    item TEXT NOT NULL, -- JSON
    analysis TEXT NOT NULL, -- JSON
    thumbnail BLOB
) STRICT;

INSERT INTO soothing_items VALUES (
    0,
    NULL,
    '{"name": "A tune from the room''s colours", "kind": "tune", "bytes": 0, "mood": "distressed", "weight": 0.5}',
    '{"gain": 1}',
    NULL
);

CREATE TABLE soothing_tries (
    id INTEGER PRIMARY KEY,
    try TEXT NOT NULL -- JSON
) STRICT;
