-- Times are microseconds since 1970, in UTC.

CREATE TABLE sensors (
    name TEXT PRIMARY KEY,
    battery_low INTEGER NOT NULL DEFAULT 0,
    steady INTEGER NOT NULL DEFAULT 0,
    closing INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    sensor TEXT NOT NULL,
    quantity TEXT NOT NULL,
    -- The span that the InfluxDB copy has yet to send, and a count of the times that it was widened.
    uncopied_first INTEGER,
    uncopied_last INTEGER,
    changes INTEGER NOT NULL DEFAULT 0,
    UNIQUE (sensor, quantity)
) STRICT;

-- One row for each commit of the daemon. It has no index, so that a commit writes one page.
CREATE TABLE log (
    id INTEGER PRIMARY KEY,
    readings BLOB NOT NULL,
    fingerprints BLOB NOT NULL,
    stamps BLOB NOT NULL -- those of its times that the gateway's clock gave, and not a device's
) STRICT;

-- The last log row whose readings are counted in the uncopied spans.
CREATE TABLE log_mark (noted INTEGER NOT NULL) STRICT;
INSERT INTO log_mark VALUES (0);

-- Whole hours of one series. `hours` holds their summaries where the readings are dense.
CREATE TABLE blocks (
    series INTEGER NOT NULL REFERENCES series,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    count INTEGER NOT NULL,
    hours BLOB,
    readings BLOB NOT NULL
) STRICT;
CREATE UNIQUE INDEX blocks_by_time ON blocks (series, last, first);

-- What was dropped from each sensor's messages: how often, and the latest reason.
CREATE TABLE refusals (
    source TEXT PRIMARY KEY,
    count INTEGER NOT NULL,
    time INTEGER NOT NULL,
    reason TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The latest message of each topic that explains other topics, such as Home Assistant's discovery.
CREATE TABLE descriptions (topic TEXT PRIMARY KEY, payload BLOB NOT NULL) STRICT;
