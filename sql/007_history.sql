-- The stories of the whole archive, and their search index.

CREATE TABLE stored_history_stories (
    run_id BIGINT NOT NULL,
    story_id TEXT NOT NULL,
    title TEXT NOT NULL,
    first_url TEXT NOT NULL,
    first_site TEXT NOT NULL,
    first_published_at TIMESTAMP,
    first_public_by TIMESTAMP NOT NULL,
    first_captured_at TIMESTAMP NOT NULL,
    started_at TIMESTAMP NOT NULL,
    is_roundup BOOLEAN NOT NULL,
    dated DATE NOT NULL,
    pages BIGINT NOT NULL,
    sites BIGINT NOT NULL
);
CREATE INDEX history_stories_by_run ON stored_history_stories (run_id);

CREATE VIEW history_stories AS
SELECT p.day, s.story_id, s.title, s.first_url, s.first_site, s.first_published_at, s.first_public_by,
    s.first_captured_at, s.started_at, s.is_roundup, s.dated, s.pages, s.sites
FROM published p JOIN stored_history_stories s ON s.run_id = p.run_id
WHERE p.table_name = 'history_stories';

CREATE TABLE stored_search_index (
    run_id BIGINT NOT NULL,
    stories BIGINT NOT NULL,
    indexed BIGINT NOT NULL,
    bytes BIGINT NOT NULL
);
CREATE INDEX search_index_by_run ON stored_search_index (run_id);

CREATE VIEW search_index AS
SELECT p.day, s.stories, s.indexed, s.bytes
FROM published p JOIN stored_search_index s ON s.run_id = p.run_id
WHERE p.table_name = 'search_index';
