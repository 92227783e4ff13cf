CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id TEXT NOT NULL UNIQUE,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    camera TEXT,
    -- 'new' until the alert has a row in `deliveries` for each channel that was set up.
    routing TEXT NOT NULL CHECK (routing IN ('new', 'routed', 'snoozed'))
) STRICT;

CREATE INDEX alerts_to_route ON alerts (id) WHERE routing = 'new';

CREATE TABLE alert_pictures (
    alert INTEGER PRIMARY KEY REFERENCES alerts ON DELETE CASCADE,
    jpeg BLOB NOT NULL
) STRICT;

CREATE TABLE deliveries (
    alert INTEGER NOT NULL REFERENCES alerts ON DELETE CASCADE,
    channel TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'delivered', 'failed')),
    attempts INTEGER NOT NULL DEFAULT 0,
    attempted_at INTEGER,
    error TEXT,
    PRIMARY KEY (alert, channel)
) STRICT;

CREATE INDEX deliveries_pending ON deliveries (channel, alert) WHERE state = 'pending';
