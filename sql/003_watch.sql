CREATE TABLE stored_site_days (
    run_id BIGINT NOT NULL,
    site TEXT NOT NULL,
    region TEXT,
    outcome TEXT NOT NULL,
    reason TEXT,
    pages BIGINT
);
CREATE INDEX site_days_by_run ON stored_site_days (run_id);

CREATE VIEW site_days AS
SELECT p.day, s.site, s.region, s.outcome, s.reason, s.pages
FROM published p JOIN stored_site_days s ON s.run_id = p.run_id
WHERE p.table_name = 'site_days';
