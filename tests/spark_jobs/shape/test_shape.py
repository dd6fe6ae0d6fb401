from datetime import date

import pytest

from tests.spark_jobs.archiving import keep

BOW_TIE = {"a": "scc", "b": "scc", "i": "in", "o": "out", "t": "tubes", "x": "tendrils", "z": "disconnected"}


def rows(written, table):
    return [tuple(row.values()) for row in written[table]]


def linking(*urls):
    return "".join(f'<a href="{url}">链接</a>' for url in urls)


def test_edges_give_the_same_bow_tie_in_memory_and_in_passes(run_job, tmp_path):
    edges = tmp_path / "edges.csv"
    edges.write_text("source,target\na,b\na,b\nb,a\ni,a\nb,o\ni,t\nt,o\ni,x\nz,z\nq,\n")
    graph = run_job("shape.links", edges=edges)
    assert graph["rejects"] == [{"item": "edges.csv:11", "reason": "missing_end"}]
    in_memory = run_job("shape.bow_tie", graph)
    assert {row["node"]: row["part"] for row in in_memory["node_parts"]} == BOW_TIE
    assert len(in_memory["web_shape"]) == 6
    assert ("scc", 2, None) in rows(in_memory, "web_shape")
    assert [row[2:] for row in rows(in_memory, "web_degrees") if row[1] == "out"] == [(0, 3), (1, 2), (2, 1), (3, 1)]
    assert run_job("shape.bow_tie", graph, settings={"shape": {"links_in_memory": 0}}) == in_memory


def test_the_archives_graphs_hold_only_its_public_pages_through_the_day(run_job, home):
    a, b, c = "http://www.a.example/", "http://b.example:8080/", "http://c.example/"
    private, later = "http://private.example/", "http://later.example/"
    keep(home, a, "2026-03-01", linking(c))
    keep(home, a, "2026-03-02", linking("http://short.example/b", private, later, a))
    keep(home, b, "2026-03-01", linking("http://a.example/not-archived"), reached_from="http://short.example/b")
    keep(home, c, "2026-03-01")
    keep(home, private, "2026-03-01", linking(a), purpose="visit")
    keep(home, later, "2026-03-10", linking(a))
    graph = run_job("shape.links")
    names = {(node["level"], node["id"]): node["node"] for node in graph["web_nodes"]}
    assert list(names.values()) == ["a.example", "b.example", "c.example", b, c, a]
    links = [(names[level, source], names[level, target]) for level, source, target in rows(graph, "web_links")]
    assert links == [("a.example", "b.example"), ("b.example", "a.example"), (a, b)]


def test_an_empty_graph_has_six_empty_parts(run_job):
    assert [row[1:] for row in rows(run_job("shape.bow_tie"), "web_shape")] == [(0, 0)] * 6


def test_growth_and_lifetimes(run_job, home):
    histories = {
        "a.example/gone": {"01-01": 200, "01-11": 404, "02-01": 404},
        "a.example/back": {"01-01": 200, "01-03": 404, "01-21": 200},
        "a.example/old": {"01-01": 200, "02-10": 410},
        "b.example/once": {"02-01": 200, "02-05": 503},
        "c.example/never": {"02-01": 404},
    }
    for url, statuses in histories.items():
        for day, status in statuses.items():
            keep(home, f"http://{url}", f"2026-{day}", "ab", status=status)
    written = run_job("shape.growth")
    assert rows(written, "archive_growth") == [
        (date(2026, 1, 1), 6, 12, 3, 1, 3, 1),
        (date(2026, 2, 1), 5, 10, 1, 1, 4, 2),
    ]
    two_thirds = pytest.approx(2 / 3)
    assert rows(written, "page_lifetimes") == [(10, 3, 1, two_thirds), (20, 2, 0, two_thirds), (40, 1, 1, 0)]
