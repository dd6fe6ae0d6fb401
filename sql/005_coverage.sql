-- Events, relations, attention and opinion, and the digest's page.

CREATE TABLE stored_events (
    run_id BIGINT NOT NULL,
    event_id TEXT NOT NULL,
    title TEXT,
    url TEXT NOT NULL,
    summary TEXT NOT NULL,
    keywords TEXT,
    stories BIGINT NOT NULL,
    pages BIGINT NOT NULL,
    sites BIGINT NOT NULL
);
CREATE INDEX events_by_run ON stored_events (run_id);

CREATE VIEW events AS
SELECT p.day, s.event_id, s.title, s.url, s.summary, s.keywords, s.stories, s.pages, s.sites
FROM published p JOIN stored_events s ON s.run_id = p.run_id
WHERE p.table_name = 'events';

CREATE TABLE stored_event_stories (
    run_id BIGINT NOT NULL,
    story_id TEXT NOT NULL,
    event_id TEXT NOT NULL,
    closeness DOUBLE PRECISION NOT NULL
);
CREATE INDEX event_stories_by_event ON stored_event_stories (run_id, event_id);

CREATE VIEW event_stories AS
SELECT p.day, s.story_id, s.event_id, s.closeness
FROM published p JOIN stored_event_stories s ON s.run_id = p.run_id
WHERE p.table_name = 'event_stories';

CREATE TABLE stored_relations (
    run_id BIGINT NOT NULL,
    entity TEXT NOT NULL,
    related TEXT NOT NULL,
    stories BIGINT NOT NULL,
    pages BIGINT NOT NULL,
    strength DOUBLE PRECISION NOT NULL,
    verb TEXT,
    subject TEXT
);
CREATE INDEX relations_by_entity ON stored_relations (run_id, entity);
CREATE INDEX relations_by_related ON stored_relations (run_id, related);

CREATE VIEW relations AS
SELECT p.day, s.entity, s.related, s.stories, s.pages, s.strength, s.verb, s.subject
FROM published p JOIN stored_relations s ON s.run_id = p.run_id
WHERE p.table_name = 'relations';

CREATE TABLE stored_relation_sentences (
    run_id BIGINT NOT NULL,
    entity TEXT NOT NULL,
    related TEXT NOT NULL,
    rank INTEGER NOT NULL,
    url TEXT NOT NULL,
    site TEXT NOT NULL,
    sentence TEXT NOT NULL
);
CREATE INDEX relation_sentences_by_pair ON stored_relation_sentences (run_id, entity, related);

CREATE VIEW relation_sentences AS
SELECT p.day, s.entity, s.related, s.rank, s.url, s.site, s.sentence
FROM published p JOIN stored_relation_sentences s ON s.run_id = p.run_id
WHERE p.table_name = 'relation_sentences';

CREATE TABLE stored_opinions (
    run_id BIGINT NOT NULL,
    url TEXT NOT NULL,
    story_id TEXT NOT NULL,
    site TEXT NOT NULL,
    entity TEXT NOT NULL,
    type TEXT NOT NULL,
    sentences INTEGER NOT NULL,
    polarity TEXT NOT NULL,
    spelling TEXT NOT NULL,
    sentence TEXT NOT NULL
);
CREATE INDEX opinions_by_entity ON stored_opinions (run_id, entity);

CREATE VIEW opinions AS
SELECT p.day, s.url, s.story_id, s.site, s.entity, s.type, s.sentences, s.polarity, s.spelling, s.sentence
FROM published p JOIN stored_opinions s ON s.run_id = p.run_id
WHERE p.table_name = 'opinions';

CREATE TABLE stored_entity_days (
    run_id BIGINT NOT NULL,
    topic TEXT NOT NULL,
    entity TEXT NOT NULL,
    type TEXT NOT NULL,
    stories BIGINT NOT NULL,
    pages BIGINT NOT NULL,
    sites BIGINT NOT NULL,
    share DOUBLE PRECISION NOT NULL,
    rise DOUBLE PRECISION,
    positive BIGINT NOT NULL,
    neutral BIGINT NOT NULL,
    negative BIGINT NOT NULL,
    opinion DOUBLE PRECISION NOT NULL
);
CREATE INDEX entity_days_by_entity ON stored_entity_days (run_id, topic, entity);

CREATE VIEW entity_days AS
SELECT p.day, s.topic, s.entity, s.type, s.stories, s.pages, s.sites, s.share, s.rise,
    s.positive, s.neutral, s.negative, s.opinion
FROM published p JOIN stored_entity_days s ON s.run_id = p.run_id
WHERE p.table_name = 'entity_days';

CREATE TABLE stored_topic_days (
    run_id BIGINT NOT NULL,
    topic TEXT NOT NULL,
    stories BIGINT NOT NULL,
    pages BIGINT NOT NULL,
    sites BIGINT NOT NULL,
    share DOUBLE PRECISION NOT NULL,
    rise DOUBLE PRECISION,
    positive BIGINT NOT NULL,
    neutral BIGINT NOT NULL,
    negative BIGINT NOT NULL,
    opinion DOUBLE PRECISION
);
CREATE INDEX topic_days_by_run ON stored_topic_days (run_id);

CREATE VIEW topic_days AS
SELECT p.day, s.topic, s.stories, s.pages, s.sites, s.share, s.rise, s.positive, s.neutral, s.negative, s.opinion
FROM published p JOIN stored_topic_days s ON s.run_id = p.run_id
WHERE p.table_name = 'topic_days';

CREATE TABLE stored_reports (
    run_id BIGINT NOT NULL,
    language TEXT NOT NULL,
    title TEXT NOT NULL,
    html TEXT NOT NULL
);
CREATE INDEX reports_by_run ON stored_reports (run_id);

CREATE VIEW reports AS
SELECT p.day, s.language, s.title, s.html
FROM published p JOIN stored_reports s ON s.run_id = p.run_id
WHERE p.table_name = 'reports';

-- What led each day?
CREATE VIEW ranked_events AS
SELECT day, ROW_NUMBER() OVER (PARTITION BY day ORDER BY sites DESC, stories DESC, pages DESC, event_id) AS rank,
    event_id, title, url, summary, keywords, stories, pages, sites
FROM events;

-- Who is named more than usual? As on the page, a rise needs three stories and half as many again as expected,
-- and ranks by the stories above those expected, times the sites.
CREATE VIEW rising_entities AS
SELECT day, topic,
    ROW_NUMBER() OVER (
        PARTITION BY day, topic
        ORDER BY stories * (1 - 1 / rise) * sites DESC, stories DESC, sites DESC, pages DESC, entity
    ) AS rank,
    entity, type, rise, stories, pages, sites, share
FROM entity_days
WHERE rise >= 1.5 AND stories >= 3;

-- With whom is an entity named? Each relation, from both sides.
CREATE VIEW entity_relations AS
SELECT day, entity, related, stories, pages, strength, verb, subject FROM relations
UNION ALL
SELECT day, related, entity, stories, pages, strength, verb, subject FROM relations;

-- How did attention to an entity move, over all articles? `missing_sites` tells a gap from a fall.
CREATE VIEW entity_trends AS
SELECT e.day, e.entity, e.type, e.stories, e.pages, e.sites, e.share, e.rise,
    e.positive, e.neutral, e.negative, e.opinion,
    (SELECT COUNT(*) FROM site_days s WHERE s.day = e.day AND s.outcome = 'missing') AS missing_sites
FROM entity_days e
WHERE e.topic = '*';
