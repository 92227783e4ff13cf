-- NULL is a figure that the collar did not give.
CREATE TABLE collar_days (
    dog TEXT NOT NULL COLLATE NOCASE,
    date TEXT NOT NULL,
    scratches_per_hour REAL,
    licks_per_hour REAL,
    swallows_per_hour REAL,
    sleep_hours REAL,
    hours_worn REAL,
    weight_kg REAL,
    age_years REAL,
    PRIMARY KEY (dog, date)
) STRICT;

-- Seconds, for up to a minute from `start`.
CREATE TABLE collar_motion (
    dog TEXT NOT NULL COLLATE NOCASE,
    start INTEGER NOT NULL,
    resting INTEGER NOT NULL,
    active INTEGER NOT NULL,
    PRIMARY KEY (dog, start)
) STRICT, WITHOUT ROWID;

-- A row for each quarter of an hour. `watched` is in seconds.
CREATE TABLE bowl_visits (
    start INTEGER PRIMARY KEY,
    watched REAL NOT NULL,
    visits INTEGER NOT NULL
) STRICT;

-- Each dog with a collar.
CREATE VIEW collar_dogs AS SELECT dog FROM collar_days UNION SELECT dog FROM collar_motion;

-- The last day of the last spell of poor health that the owner was told of.
CREATE TABLE health_spells (
    dog TEXT PRIMARY KEY COLLATE NOCASE,
    last_day TEXT NOT NULL
) STRICT;
