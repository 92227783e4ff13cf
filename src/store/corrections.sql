CREATE TABLE corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Not a foreign key: what was learnt outlives the episode.
    episode INTEGER NOT NULL UNIQUE,
    at INTEGER NOT NULL,
    was TEXT NOT NULL,
    -- A fingerprint of the model that made the features. No other can read them.
    backbone TEXT NOT NULL
) STRICT;

CREATE TABLE correction_samples (
    correction INTEGER NOT NULL REFERENCES corrections ON DELETE CASCADE,
    -- Little-endian 32-bit floats.
    features BLOB NOT NULL
) STRICT;

CREATE INDEX correction_samples_by_correction ON correction_samples (correction);

CREATE TABLE refits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL
) STRICT;

-- Every head that differed from the shipped one after the refit.
CREATE TABLE refit_heads (
    refit INTEGER NOT NULL REFERENCES refits ON DELETE CASCADE,
    name TEXT NOT NULL,
    -- A fingerprint of the head that it was refitted from.
    shipped TEXT NOT NULL,
    head BLOB NOT NULL,
    PRIMARY KEY (refit, name)
) STRICT;
