-- What the daemon concluded, and what it told. Times are microseconds. Each `body` is one of the classes in
-- farm/ as JSON; the other columns repeat the parts of it that are searched.

CREATE TABLE risks (
    field TEXT NOT NULL,
    disease TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (field, disease)
);

-- How each field stood at the last assessment, so that showing the farm does not weigh it all again.
CREATE TABLE standings (field TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

CREATE TABLE episodes (
    field TEXT NOT NULL,
    subject TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (field, subject)
);

-- News that a person has yet to be told. Later news of the same subject takes its place.
CREATE TABLE owed (
    recipient TEXT NOT NULL,
    field TEXT NOT NULL,
    subject TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (field, subject, recipient)
);

CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    field TEXT NOT NULL,
    subject TEXT NOT NULL,
    recipient TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX decisions_by_subject ON decisions (field, subject, recipient);

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY,
    created INTEGER NOT NULL,
    recipient TEXT NOT NULL,
    channel TEXT NOT NULL,
    due INTEGER, -- NULL once nothing more is to be done
    sent INTEGER,
    body TEXT NOT NULL
);
CREATE INDEX outbox_by_time ON outbox (created);
CREATE INDEX outbox_by_recipient ON outbox (recipient, created);
CREATE INDEX outbox_sent ON outbox (sent);
CREATE INDEX outbox_unsettled ON outbox (channel) WHERE due IS NOT NULL;
CREATE INDEX outbox_undelivered ON outbox (id) WHERE body ->> 'state' IN ('failed', 'dropped', 'logged');

CREATE TABLE records (
    field TEXT NOT NULL,
    time INTEGER NOT NULL,
    kind TEXT NOT NULL,
    disease TEXT
);
CREATE INDEX records_by_field ON records (field, time);

-- Small facts that must outlast a restart: who has opted out, which replies were read, what is failing.
CREATE TABLE marks (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    value NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;
