from tests.pipelines.history.search.indexing import story
from weblode.pipelines.history.search.shards import open_index, write_deleted, write_shard


def test_each_shard_loses_its_own_deleted_stories_and_the_lake_stays_as_it_was(home):
    folder, stories = home.path / "index", [story("大桥", f"通车{number}") for number in range(3)]
    shards = [write_shard(folder, stories, home.assets())[0] for _ in range(9)]  # enough for tantivy to merge
    write_deleted(folder, [{"shard": shard, "story_id": stories[0]["story_id"]} for shard in shards[1:]])
    written = {file: file.read_bytes() for file in folder.iterdir()}
    searcher = open_index(folder, home.cache).searcher()
    assert (searcher.num_docs, searcher.num_segments) == (3 + 8 * 2, 9)
    assert written == {file: file.read_bytes() for file in folder.iterdir()}
