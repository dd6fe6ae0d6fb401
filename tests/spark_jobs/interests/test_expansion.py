READ = [
    {"user_id": "u", "keyword": "足球", "weight": 1.0},
    {"user_id": "u", "keyword": "中超", "weight": 0.5},
    {"user_id": "v", "keyword": "烘焙", "weight": 1.0},
]
PAIRS = [
    {"keyword": keyword, "related": related, "relatedness": relatedness}
    for keyword, related, relatedness in [
        ("足球", "中超", 0.4),
        ("中超", "足球", 0.5),
        ("足球", "世界杯", 0.1),
        ("中超", "世界杯", 0.3),
        ("世界杯", "巴西", 0.9),
    ]
]


def interests(result):
    return {(r["user_id"], r["keyword"]): (r["weight"], r["origin"], r["because"]) for r in result["user_interests"]}


def test_weights_spread_one_step_from_the_old_weights(run_job):
    # 足球 1 + 0.5 × 0.5 = 1.25; 中超 0.5 + 0.4 = 0.9; 世界杯 0.1 + 0.5 × 0.3 = 0.25; 巴西 is two steps away.
    assert interests(run_job("interests.expansion", {"user_keywords": READ, "keyword_pairs": PAIRS})) == {
        ("u", "足球"): (1, "read", None),
        ("u", "中超"): (0.72, "read", None),
        ("u", "世界杯"): (0.2, "related", "中超, 足球"),
        ("v", "烘焙"): (1, "read", None),
    }


def test_with_no_pairs_interests_are_the_keywords_read(run_job):
    found = interests(run_job("interests.expansion", {"user_keywords": READ}))
    assert found == {(row["user_id"], row["keyword"]): (row["weight"], "read", None) for row in READ}
