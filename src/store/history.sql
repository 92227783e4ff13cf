-- What a finished absence came to, as JSON. It is only a cache: a year of trends would otherwise
-- read half a million minutes.
CREATE TABLE summaries (
    absence INTEGER PRIMARY KEY REFERENCES absences ON DELETE CASCADE,
    summary TEXT NOT NULL
) STRICT;

CREATE VIEW episode_absences AS
    SELECT episodes.id AS episode, absences.id AS absence FROM episodes
    JOIN absences ON absences.start <= episodes.end AND episodes.start <= absences.end;

CREATE TRIGGER correction_added AFTER INSERT ON corrections BEGIN
    DELETE FROM summaries
    WHERE absence IN (SELECT absence FROM episode_absences WHERE episode = new.episode);
END;

CREATE TRIGGER correction_changed AFTER UPDATE OF was ON corrections BEGIN
    DELETE FROM summaries
    WHERE absence IN (SELECT absence FROM episode_absences WHERE episode = new.episode);
END;

CREATE TRIGGER correction_removed AFTER DELETE ON corrections BEGIN
    DELETE FROM summaries
    WHERE absence IN (SELECT absence FROM episode_absences WHERE episode = old.episode);
END;
