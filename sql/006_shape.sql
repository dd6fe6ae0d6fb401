-- The shape of the archived web.

CREATE TABLE stored_web_shape (
    run_id BIGINT NOT NULL,
    part TEXT NOT NULL,
    pages BIGINT NOT NULL,
    hosts BIGINT
);
CREATE INDEX web_shape_by_run ON stored_web_shape (run_id);

CREATE VIEW web_shape AS
SELECT p.day, s.part, s.pages, s.hosts
FROM published p JOIN stored_web_shape s ON s.run_id = p.run_id
WHERE p.table_name = 'web_shape';

CREATE TABLE stored_web_degrees (
    run_id BIGINT NOT NULL,
    level TEXT NOT NULL,
    direction TEXT NOT NULL,
    degree BIGINT NOT NULL,
    nodes BIGINT NOT NULL
);
CREATE INDEX web_degrees_by_run ON stored_web_degrees (run_id);

CREATE VIEW web_degrees AS
SELECT p.day, s.level, s.direction, s.degree, s.nodes
FROM published p JOIN stored_web_degrees s ON s.run_id = p.run_id
WHERE p.table_name = 'web_degrees';

CREATE TABLE stored_archive_growth (
    run_id BIGINT NOT NULL,
    month DATE NOT NULL,
    captures BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    new_pages BIGINT NOT NULL,
    new_hosts BIGINT NOT NULL,
    pages BIGINT NOT NULL,
    hosts BIGINT NOT NULL
);
CREATE INDEX archive_growth_by_run ON stored_archive_growth (run_id);

CREATE VIEW archive_growth AS
SELECT p.day, s.month, s.captures, s.bytes, s.new_pages, s.new_hosts, s.pages, s.hosts
FROM published p JOIN stored_archive_growth s ON s.run_id = p.run_id
WHERE p.table_name = 'archive_growth';

CREATE TABLE stored_page_lifetimes (
    run_id BIGINT NOT NULL,
    days INTEGER NOT NULL,
    followed BIGINT NOT NULL,
    gone BIGINT NOT NULL,
    surviving DOUBLE PRECISION NOT NULL
);
CREATE INDEX page_lifetimes_by_run ON stored_page_lifetimes (run_id);

CREATE VIEW page_lifetimes AS
SELECT p.day, s.days, s.followed, s.gone, s.surviving
FROM published p JOIN stored_page_lifetimes s ON s.run_id = p.run_id
WHERE p.table_name = 'page_lifetimes';
