from spark_jobs.interests import readers


def test_each_reader_comes_whole_though_many_parts_share_few_tasks(spark, monkeypatch):
    monkeypatch.setattr(readers, "ROWS_A_PART", 20)
    rows = spark.range(100).selectExpr("string(id % 10) AS user_id")

    def count(part):
        return part.group_by("user_id").aggregate([([], "count_all")]).to_batches()

    counted = readers.map_readers(rows, 100, count, "user_id string, count_all long")
    assert sorted(map(tuple, counted.collect())) == [(str(user), 10) for user in range(10)]
    assert counted.rdd.getNumPartitions() == spark.sparkContext.defaultParallelism
