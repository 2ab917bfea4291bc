-- The instants that each imported file added, so that `import --replace` takes back those and no others.
CREATE TABLE imports (
    file TEXT NOT NULL, -- a fingerprint of its rows
    sensor TEXT NOT NULL,
    start INTEGER NOT NULL, -- the time of its first row, which shows how its clock was read
    quantity TEXT NOT NULL,
    times BLOB NOT NULL -- the steps between them, compressed
) STRICT;
CREATE INDEX imports_by_file ON imports (file, sensor);
