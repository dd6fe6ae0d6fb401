import csv
import io
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from rich.cells import cell_len

import weblode
from tests.staging import DAY, interest, put, query, write
from weblode.apps.query.sources import LEDGER_TABLES, analyst_views
from weblode.base.errors import WeblodeError
from weblode.base.filesystem.files import remove_tree
from weblode.tables.catalog.tables import TABLES

NEXT_DAY = DAY + timedelta(1)


def visit(user, url="u"):
    return {"user_id": user, "url": url, "visited_at": datetime(2026, 3, 8, 16, 30, tzinfo=UTC)}


@pytest.fixture
def sql(command):
    return lambda text: [tuple(row.values()) for row in command("sql", text, "--format", "jsonl")]


def test_a_table_is_its_published_days_and_nothing_else(home, sql):
    put(home, visits=[visit("replaced")])
    put(home, visits=[visit("ann")])
    put(home, NEXT_DAY, visits=[visit("bob")])
    write(home, NEXT_DAY, visits=[visit("unchecked")])
    assert sql("SELECT day, user_id, visited_at FROM Visits ORDER BY day") == [
        ("2026-03-09", "ann", "2026-03-09T00:30:00+08:00"),
        ("2026-03-10", "bob", "2026-03-09T00:30:00+08:00"),
    ]
    assert sql("SELECT state, count(*) FROM runs GROUP BY ALL ORDER BY ALL") == [("published", 3), ("started", 1)]
    assert sql("SELECT days, last_day, row_count FROM tables WHERE name = 'visits'") == [(2, "2026-03-10", 2)]


def test_views_cover_the_days_that_the_warehouse_has_dropped(home, sql):
    home.settings_file.write_text("[warehouse]\nuser_days = 1")
    put(home, user_interests=[interest("ann", "足球"), interest("bob", "足球")])
    put(home, NEXT_DAY, user_interests=[interest("ann", "足球"), interest("ann", "中超", 0.5)])
    readers = "SELECT readers FROM keyword_audiences WHERE keyword = '足球' ORDER BY day"
    assert (query(home, readers), sql(readers)) == ([(1,)], [(2,), (1,)])
    latest = "SELECT user_id, rank, keyword FROM latest_interests ORDER BY rank"
    assert sql(latest) == query(home, latest) == [("ann", 1, "足球"), ("ann", 2, "中超")]


def test_every_name_that_is_listed_can_be_queried_in_an_empty_home(home, sql):
    names = [row[0] for row in sql("show tables;")]
    assert names == [*TABLES, *analyst_views(), *LEDGER_TABLES]
    assert {"latest_interests", "stale_tables", "current_story_ids"} <= set(names)
    assert sql(" UNION ALL ".join(f"SELECT count(*) FROM {name}" for name in names)) == [(0,)] * len(names)


@pytest.mark.parametrize("view", analyst_views())
def test_a_view_has_the_columns_that_the_migrations_leave_it_with(home, sql, view):
    in_warehouse = query(home, f"SELECT name FROM pragma_table_info('{view}')")
    assert sql(f"SELECT column_name FROM (DESCRIBE {view})") == in_warehouse


def test_events_rank_by_importance_as_in_the_digest_and_the_warehouse(home, sql):
    event = {"url": "u", "summary": "", "stories": 1, "pages": 1}
    events = [("widely told", 5, 1.0), ("important", 2, 9.0)]
    put(home, events=[event | {"event_id": name, "sites": sites, "importance": value} for name, sites, value in events])
    ranked = "SELECT event_id FROM ranked_events ORDER BY rank"
    assert sql(ranked) == query(home, ranked) == [("important",), ("widely told",)]


def test_only_the_tables_that_a_query_names_are_opened(home, sql):
    put(home, visits=[visit("ann")])
    remove_tree(put(home, pages=[]).folder / "pages")
    assert sql("WITH pages AS (FROM visits) SELECT count(*) AS pages, 'pages' FROM pages") == [(1, "pages")]
    with pytest.raises(WeblodeError, match="its files are missing"):
        sql("FROM pages")


def test_a_script_from_a_file_may_join_the_analysts_own_files(home, command, tmp_path):
    put(home, visits=[visit("ann"), visit("bob")])
    (tmp_path / "teams.csv").write_text("user_id,team\nann,华东\n")
    script = f"-- 各组的访问量\nCREATE TABLE teams AS FROM '{tmp_path}/teams.csv';\n"
    script += "SELECT team AS 小组, count(*) AS 访问量 FROM visits JOIN teams USING (user_id) GROUP BY ALL;"
    assert command("sql", "-", "--format", "jsonl", given=script.encode("utf-16")) == [{"小组": "华东", "访问量": 1}]


@pytest.mark.parametrize("form", ["table", "csv", "jsonl"])
def test_every_type_can_be_written(home, command, form):
    text = """SELECT sum(2) AS a, 0.5 AS a, 0 / 0 AS b, [1, 2] AS c, {'k': [0.5]} AS d, INTERVAL 1 DAY AS e, NULL AS f,
        '=1'::ENUM('=1') AS g, [DATE '2026-03-09'] AS h, TIMESTAMP '2026-03-09 08:00' AS "i""j" """
    written = command("sql", text, "--format", form)
    if form == "jsonl":
        assert list(written[0].values())[:7] == [2, 0.5, None, [1, 2], '{"k":[0.5]}', "1 day", None]
    elif form == "csv":
        row = ["2", "0.5", "", "1, 2", '{"k":[0.5]}', "1 day", "", "'=1", '["2026-03-09"]', "2026-03-09 08:00:00"]
        assert list(csv.reader(io.StringIO(written)))[1] == row
    else:
        assert written.splitlines()[2].split()[:2] == ["2", "0.5"]


def test_the_table_is_aligned_bounded_and_cannot_command_the_terminal(home, command, caplog):
    put(home, user_interests=[interest("ann", "足球"), interest("b\x1b[2J\n", "nba", 0.25)])
    lines = command("sql", "SELECT user_id, keyword, weight FROM user_interests").splitlines()
    assert len(lines) == 4 and len(set(map(cell_len, lines))) == 1
    assert "\x1b" not in "".join(lines)
    lines = command("sql", "SELECT repeat('长', 500) FROM range(100_000)").splitlines()
    assert (len(lines), cell_len(lines[-1])) == (1002, 100)
    assert "first 1,000 rows" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("FROM visit", "no table 'visit'. Did you mean visits?"),
        ("SELECT usr_id FROM visits", "user_id"),
        ("SELEC 1", "syntax error"),
        ("FROM other.visits", "other"),
        ("SELECT CAST(x AS INT) FROM (VALUES ('a')) t(x)", "Could not convert"),
        (
            "SELECT CAST(CASE WHEN range < 2000000 THEN '1' ELSE 'a' END AS INT) FROM range(2000001)",
            "Could not convert",
        ),
    ],
)
def test_a_bad_query_gets_a_message(home, command, text, message):
    with pytest.raises(WeblodeError, match=message):
        command("sql", text, "--format", "csv")


def test_no_extension_is_downloaded(home, sql):
    assert sql("SELECT current_setting('autoinstall_known_extensions')") == [(False,)]


def test_a_table_or_a_query_is_a_pandas_frame(home, monkeypatch):
    put(home, user_interests=[interest("ann", "中超", 0.5), interest("ann", "足球")])
    put(home, NEXT_DAY, user_interests=[interest("o'neil", "篮球")])
    assert list(weblode.table("user_interests").keyword) == ["篮球"]
    assert list(weblode.table("user_interests", "2026-03-09").keyword) == ["足球", "中超"]
    assert list(weblode.table("user_interests", DAY, NEXT_DAY).keyword) == ["足球", "中超", "篮球"]
    with pytest.raises(WeblodeError, match="not published for 2026-03-01"):
        weblode.table("user_interests", "2026-03-01")
    monkeypatch.delenv("WEBLODE_HOME")
    frame = weblode.sql("SELECT keyword FROM user_interests WHERE user_id = $user", user="o'neil", home=home.path)
    assert frame.to_dict("list") == {"keyword": ["篮球"]}


def test_importing_the_package_loads_no_library():
    code = "import sys, weblode; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "weblode" in loaded and {"duckdb", "pandas", "pyarrow", "pydantic"}.isdisjoint(loaded)


def test_a_heading_made_from_the_data_is_no_formula(home, command):
    put(home, user_interests=[interest("ann", "=1+1")])
    written = command("sql", "PIVOT user_interests ON keyword USING sum(weight) GROUP BY user_id", "--format", "csv")
    assert written.splitlines()[0].endswith('"\'=1+1"')
