-- A site is a set of sensors: fields that share them share a forecast. Times are hour numbers.

CREATE TABLE forecasts (
    site TEXT NOT NULL,
    start INTEGER NOT NULL,
    band BLOB NOT NULL, -- float32 [quantity, lead, p10 / p50 / p90]
    PRIMARY KEY (site, start)
);

CREATE TABLE forecast_scores (
    site TEXT PRIMARY KEY,
    forecasts INTEGER NOT NULL,
    scores TEXT NOT NULL -- JSON
);

CREATE TABLE forecast_corrections (
    site TEXT PRIMARY KEY,
    model TEXT NOT NULL, -- it corrects no other
    reviewed INTEGER NOT NULL,
    numbers TEXT NOT NULL -- JSON
);

CREATE TABLE regional_forecast (
    position TEXT PRIMARY KEY,
    issued INTEGER NOT NULL,
    start INTEGER NOT NULL,
    series TEXT NOT NULL -- JSON: for each quantity, its hourly values
);
