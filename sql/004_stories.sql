CREATE TABLE stored_stories (
    run_id BIGINT NOT NULL,
    story_id TEXT NOT NULL,
    title TEXT NOT NULL,
    first_url TEXT NOT NULL,
    first_site TEXT NOT NULL,
    first_published_at TIMESTAMP,
    first_public_by TIMESTAMP,
    first_captured_at TIMESTAMP,
    started_at TIMESTAMP,
    pages BIGINT NOT NULL,
    sites BIGINT NOT NULL,
    is_new BOOLEAN,
    is_roundup BOOLEAN
);
CREATE INDEX stories_by_id ON stored_stories (run_id, story_id);

CREATE VIEW stories AS
SELECT p.day, s.story_id, s.title, s.first_url, s.first_site, s.first_published_at, s.first_public_by,
    s.first_captured_at, s.started_at, s.pages, s.sites, s.is_new, s.is_roundup
FROM published p JOIN stored_stories s ON s.run_id = p.run_id
WHERE p.table_name = 'stories';

CREATE TABLE stored_story_copies (
    run_id BIGINT NOT NULL,
    story_id TEXT NOT NULL,
    url TEXT NOT NULL,
    site TEXT NOT NULL,
    title TEXT,
    published_at TIMESTAMP,
    captured_at TIMESTAMP,
    is_first BOOLEAN
);
CREATE INDEX story_copies_by_story ON stored_story_copies (run_id, story_id);

CREATE VIEW story_copies AS
SELECT p.day, s.story_id, s.url, s.site, s.title, s.published_at, s.captured_at, s.is_first
FROM published p JOIN stored_story_copies s ON s.run_id = p.run_id
WHERE p.table_name = 'story_copies';

CREATE TABLE stored_story_merges (
    run_id BIGINT NOT NULL,
    story_id TEXT NOT NULL,
    merged_into TEXT NOT NULL
);
CREATE INDEX story_merges_by_run ON stored_story_merges (run_id);

CREATE VIEW story_merges AS
SELECT p.day, s.story_id, s.merged_into
FROM published p JOIN stored_story_merges s ON s.run_id = p.run_id
WHERE p.table_name = 'story_merges';

-- Which id does a merged story have now?
CREATE VIEW current_story_ids AS
WITH RECURSIVE followed (story_id, current_id) AS (
    SELECT story_id, merged_into FROM story_merges
    UNION
    SELECT f.story_id, m.merged_into FROM followed f JOIN story_merges m ON m.story_id = f.current_id
)
SELECT story_id, current_id FROM followed WHERE current_id NOT IN (SELECT story_id FROM story_merges);

-- Who reprints whom, day by day?
CREATE VIEW site_reprints AS
SELECT c.day, s.first_site, c.site, COUNT(DISTINCT c.story_id) AS stories, COUNT(*) AS pages
FROM story_copies c JOIN stories s ON s.day = c.day AND s.story_id = c.story_id
WHERE c.site <> s.first_site
GROUP BY c.day, s.first_site, c.site;
