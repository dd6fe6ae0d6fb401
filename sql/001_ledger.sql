-- The ledger: which run made each day of each table, from what.

CREATE TABLE runs (
    run_id BIGINT PRIMARY KEY,  -- microseconds since 1970, so a later run has a greater id
    pipeline TEXT NOT NULL,
    stage TEXT NOT NULL,
    day DATE NOT NULL,
    state TEXT NOT NULL,  -- started, failed, published, rolled back or expired
    started_at TIMESTAMP NOT NULL,  -- UTC
    ended_at TIMESTAMP,
    options TEXT NOT NULL,  -- JSON, as are the next three
    versions TEXT NOT NULL,
    counts TEXT,
    checks TEXT,
    error TEXT,
    removed BOOLEAN NOT NULL DEFAULT FALSE  -- whether its files are gone from the lake
);
CREATE INDEX runs_by_day ON runs (pipeline, day, stage);

CREATE TABLE run_inputs (
    run_id BIGINT NOT NULL REFERENCES runs (run_id),
    table_name TEXT NOT NULL,
    day DATE NOT NULL,
    input_run_id BIGINT,  -- null where that day was not published
    PRIMARY KEY (run_id, table_name, day)
);

CREATE TABLE published (
    table_name TEXT NOT NULL,
    day DATE NOT NULL,
    run_id BIGINT NOT NULL REFERENCES runs (run_id),
    row_count BIGINT NOT NULL,
    PRIMARY KEY (table_name, day)
);
CREATE INDEX published_by_run ON published (run_id);

-- The runs whose rows a stored_* table holds, whole or in part.
CREATE TABLE loads (
    table_name TEXT NOT NULL,
    run_id BIGINT NOT NULL REFERENCES runs (run_id),
    PRIMARY KEY (table_name, run_id)
);

-- Who holds each resource, and who is waiting for it.
CREATE TABLE leases (
    resource TEXT NOT NULL,
    holder TEXT NOT NULL,
    day DATE NOT NULL,
    granted BOOLEAN NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL,  -- seconds since 1970
    host TEXT,  -- with pid, where one process is the holder
    pid INTEGER,
    PRIMARY KEY (resource, holder)
);
CREATE UNIQUE INDEX one_lease_a_resource ON leases (resource) WHERE granted;

-- Inputs that were replaced, or filled in, after a run read them.
CREATE VIEW changed_inputs AS
SELECT i.run_id, i.table_name, i.day
FROM run_inputs i
LEFT JOIN published p ON p.table_name = i.table_name AND p.day = i.day
WHERE COALESCE(p.run_id, 0) <> COALESCE(i.input_run_id, 0);

-- Published days whose inputs have changed, directly or further upstream.
CREATE VIEW stale_tables AS
WITH RECURSIVE stale (run_id) AS (
    SELECT run_id FROM changed_inputs WHERE run_id IN (SELECT run_id FROM published)
    UNION
    SELECT i.run_id FROM run_inputs i JOIN stale s ON s.run_id = i.input_run_id
)
SELECT p.table_name, p.day, p.run_id FROM published p JOIN stale s ON s.run_id = p.run_id;
CREATE INDEX run_inputs_by_input ON run_inputs (input_run_id);
