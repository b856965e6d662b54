\ir events.setup.sql
CREATE TABLE events_idle PARTITION OF events FOR VALUES FROM (-10) TO (0);
