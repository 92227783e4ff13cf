-- One row: the password's Argon2 hash, or until there is one, the code of the set-up link.
CREATE TABLE owner (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    password TEXT,
    setup_code TEXT,
    setup_expires INTEGER
) STRICT;

INSERT INTO owner (id) VALUES (1);

-- A browser's session has an end and no name. An API token has a name and no end.
CREATE TABLE credentials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,
    name TEXT UNIQUE,
    created INTEGER NOT NULL,
    expires INTEGER,
    CHECK ((name IS NULL) != (expires IS NULL))
) STRICT;
