-- Rows are loaded into stored_* tables, tagged by run. Analysts read the views, which show published runs alone.

CREATE TABLE stored_log_files (
    run_id BIGINT NOT NULL,
    file TEXT NOT NULL,
    format TEXT,
    lines BIGINT NOT NULL,
    visits BIGINT NOT NULL,
    unparsed BIGINT NOT NULL,
    unparsed_share DOUBLE PRECISION
);
CREATE INDEX log_files_by_run ON stored_log_files (run_id);

CREATE VIEW log_files AS
SELECT p.day, s.file, s.format, s.lines, s.visits, s.unparsed, s.unparsed_share
FROM published p JOIN stored_log_files s ON s.run_id = p.run_id
WHERE p.table_name = 'log_files';

CREATE TABLE stored_user_interests (
    run_id BIGINT NOT NULL,
    user_id TEXT NOT NULL,
    keyword TEXT NOT NULL,
    weight DOUBLE PRECISION NOT NULL,
    origin TEXT NOT NULL,
    because TEXT
);
CREATE INDEX user_interests_by_user ON stored_user_interests (run_id, user_id);

CREATE VIEW user_interests AS
SELECT p.day, s.user_id, s.keyword, s.weight, s.origin, s.because
FROM published p JOIN stored_user_interests s ON s.run_id = p.run_id
WHERE p.table_name = 'user_interests';

CREATE TABLE stored_user_categories (
    run_id BIGINT NOT NULL,
    user_id TEXT NOT NULL,
    category TEXT NOT NULL,
    level INTEGER NOT NULL,
    weight DOUBLE PRECISION NOT NULL
);
CREATE INDEX user_categories_by_user ON stored_user_categories (run_id, user_id);

CREATE VIEW user_categories AS
SELECT p.day, s.user_id, s.category, s.level, s.weight
FROM published p JOIN stored_user_categories s ON s.run_id = p.run_id
WHERE p.table_name = 'user_categories';

-- What is a reader interested in now? Read and related keywords are ranked apart, or the related would never lead.
CREATE VIEW latest_interests AS
SELECT day, user_id, origin,
    ROW_NUMBER() OVER (PARTITION BY user_id, origin ORDER BY weight DESC, keyword) AS rank,
    keyword, weight, because
FROM user_interests
WHERE day = (SELECT MAX(day) FROM published WHERE table_name = 'user_interests');

-- Which categories does a reader favour now, at each level?
CREATE VIEW latest_categories AS
SELECT day, user_id, level,
    ROW_NUMBER() OVER (PARTITION BY user_id, level ORDER BY weight DESC, category) AS rank,
    category, weight
FROM user_categories
WHERE day = (SELECT MAX(day) FROM published WHERE table_name = 'user_categories');

-- How many readers have each keyword, day by day?
CREATE VIEW keyword_audiences AS
SELECT day, keyword, COUNT(*) AS readers,
    SUM(CASE WHEN origin = 'read' THEN 1 ELSE 0 END) AS direct_readers, SUM(weight) AS total_weight
FROM user_interests
GROUP BY day, keyword;

-- How many readers have each category, day by day?
CREATE VIEW category_audiences AS
SELECT day, category, level, COUNT(*) AS readers, SUM(weight) AS total_weight
FROM user_categories
GROUP BY day, category, level;
