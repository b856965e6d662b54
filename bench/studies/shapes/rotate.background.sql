-- A partition is added and retired. No reader needs it.
CREATE TABLE events_spare (LIKE events INCLUDING ALL);
ALTER TABLE events ATTACH PARTITION events_spare FOR VALUES FROM (-10) TO (0);
DROP TABLE events_spare;
