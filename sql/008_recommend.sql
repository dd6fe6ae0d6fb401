CREATE TABLE stored_recommendations (
    run_id BIGINT NOT NULL,
    user_id TEXT NOT NULL,
    item_id TEXT NOT NULL,
    rank INTEGER NOT NULL,
    score DOUBLE PRECISION NOT NULL,
    because TEXT NOT NULL
);
CREATE INDEX recommendations_by_user ON stored_recommendations (run_id, user_id);

CREATE VIEW recommendations AS
SELECT p.day, s.user_id, s.item_id, s.rank, s.score, s.because
FROM published p JOIN stored_recommendations s ON s.run_id = p.run_id
WHERE p.table_name = 'recommendations';

CREATE TABLE stored_similar_items (
    run_id BIGINT NOT NULL,
    item_id TEXT NOT NULL,
    similar_id TEXT NOT NULL,
    rank INTEGER NOT NULL,
    score DOUBLE PRECISION NOT NULL
);
CREATE INDEX similar_items_by_item ON stored_similar_items (run_id, item_id);

CREATE VIEW similar_items AS
SELECT p.day, s.item_id, s.similar_id, s.rank, s.score
FROM published p JOIN stored_similar_items s ON s.run_id = p.run_id
WHERE p.table_name = 'similar_items';

CREATE TABLE stored_popular_items (
    run_id BIGINT NOT NULL,
    item_id TEXT NOT NULL,
    rank INTEGER NOT NULL,
    score DOUBLE PRECISION NOT NULL,
    because TEXT NOT NULL
);
CREATE INDEX popular_items_by_run ON stored_popular_items (run_id);

CREATE VIEW popular_items AS
SELECT p.day, s.item_id, s.rank, s.score, s.because
FROM published p JOIN stored_popular_items s ON s.run_id = p.run_id
WHERE p.table_name = 'popular_items';

CREATE TABLE stored_recommend_accuracy (
    run_id BIGINT NOT NULL,
    method TEXT NOT NULL,
    split_at TIMESTAMP NOT NULL,
    readers BIGINT NOT NULL,
    precision_at_20 DOUBLE PRECISION NOT NULL,
    recall_at_20 DOUBLE PRECISION NOT NULL,
    ndcg_at_20 DOUBLE PRECISION NOT NULL
);
CREATE INDEX recommend_accuracy_by_run ON stored_recommend_accuracy (run_id);

CREATE VIEW recommend_accuracy AS
SELECT p.day, s.method, s.split_at, s.readers, s.precision_at_20, s.recall_at_20, s.ndcg_at_20
FROM published p JOIN stored_recommend_accuracy s ON s.run_id = p.run_id
WHERE p.table_name = 'recommend_accuracy';
