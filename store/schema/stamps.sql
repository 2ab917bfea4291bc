-- Times of arrival from a clock that may yet prove wrong, so that their readings can move after a restart too.
CREATE TABLE stamps (
    offset INTEGER NOT NULL, -- with `leap`, the clock's setting
    leap INTEGER NOT NULL,
    times BLOB NOT NULL
) STRICT;
