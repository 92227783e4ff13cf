CREATE TABLE cameras (
    name TEXT PRIMARY KEY,
    -- Keys are kept in the clear, since the owner can ask for them again. NULL is revoked.
    publish_key TEXT UNIQUE,
    play_key TEXT UNIQUE,
    screen_key TEXT UNIQUE,
    station_key TEXT UNIQUE,
    masks TEXT NOT NULL, -- JSON: rectangles
    rotation INTEGER,
    source TEXT,
    restreams TEXT NOT NULL -- JSON: URLs
) STRICT;
