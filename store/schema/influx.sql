-- The InfluxDB copy's target, and the last message that it has in its final state.
CREATE TABLE influx_copy (target TEXT NOT NULL, message INTEGER NOT NULL) STRICT;
INSERT INTO influx_copy VALUES ('', 0);
