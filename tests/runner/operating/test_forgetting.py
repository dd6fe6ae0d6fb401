import gzip
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from tests.apps.web.filling import client_of
from tests.killing import killed_copies
from tests.runner.operating.days import put_day
from tests.runner.operating.reading import NAME, OWN, SHARED, USER, contents, fill, keep, traces
from tests.staging import DAY, put, query, write
from weblode.apps.cli.main import app
from weblode.base.errors import WeblodeError
from weblode.base.filesystem.files import dataset
from weblode.content.archive.archive import Archive
from weblode.content.archive.articles import HEADERS, article_page
from weblode.content.archive.records import Response, read_responses
from weblode.content.archive.writer import ArchiveWriter
from weblode.pipelines.digest.alarms.articles import RecentArticles
from weblode.pipelines.history.search.query import NoIndex, Search
from weblode.runner.operating.forgetting import finish_forgetting, forget
from weblode.runner.operating.maintenance import maintain
from weblode.runner.operating.rollback import roll_back
from weblode.tables.catalog.tables import TABLES
from weblode.tables.forgotten import Forgotten, unfinished_requests
from weblode.tables.warehouse import erasing
from weblode.tables.warehouse.lease import Lease
from weblode.tables.warehouse.ledger import Ledger
from weblode.tables.warehouse.schema import alarmed_pages


def weblode(*arguments):
    return CliRunner().invoke(app, list(arguments))


def test_one_person_and_their_own_page_leave_every_run_and_the_others_stay(home):
    fill(home)
    rejects = fill(home)["crawl"].folder / "rejects"
    rejects.mkdir()
    pq.write_table(pa.table({"item": [OWN, SHARED], "reason": ["timeout"] * 2}), rejects / "part.parquet")
    write(home, visits=[{"user_id": USER, "url": OWN}]).counts_file.unlink()  # a run that was killed
    assert len(traces(home)) >= 20

    assert "user_categories: 4 rows removed" in weblode("forget", USER).stdout

    assert traces(home) == []
    assert USER in Forgotten.of(home) and "b" not in Forgotten.of(home)
    assert dataset(rejects).to_table()["item"].to_pylist() == [SHARED]
    left = contents(home)
    assert [(row["keyword"], row["related"]) for row in left["keyword_pairs"]] == [("足球", "篮球")]
    assert [row["keyword"] for row in left["keyword_categories"]] == ["足球"]
    assert [row["url"] for row in left["archive"]] == [SHARED] * 2
    roll_back(Ledger(home), "interests", DAY)
    assert query(home, "SELECT user_id, keyword FROM user_interests") == [("b", "篮球")]
    assert "Nothing of" in weblode("forget", USER).stdout


def test_every_table_with_a_user_id_is_covered_by_that_alone(home):
    personal = [table for table in TABLES.values() if table.has("user_id")]
    fillers = {"string": "x", "int": 1, "long": 1, "double": 1.0}
    for table in personal:
        row = {column.name: fillers.get(column.type) for column in table.columns}
        put(home, **{table.name: [row | {"user_id": USER}, row | {"user_id": "b"}]})
    assert set(forget(home, USER)) == {table.name for table in personal}
    assert traces(home) == []


def test_the_archive_loses_what_was_fetched_for_them_alone_and_stays_readable(home):
    archive, site = Archive(home.archive), "http://a.example"
    with ArchiveWriter(archive, "visit") as writer:
        shared = keep(writer, SHARED)
        for name, target in (("to-shared", shared), ("to-own", keep(writer, f"{site}/own", size=200_000))):
            keep(writer, f"{site}/{name}", location=target.url)
            writer.add_row(target.reached_from(f"{site}/{name}"))
        keep(writer, f"{site}/read-another-day")
    with ArchiveWriter(archive, "import") as writer:
        keep(writer, f"{site}/imported")
        keep(writer, OWN)
    hers = [OWN, *(f"{site}/{name}" for name in ("to-shared", "to-own", "read-another-day", "imported"))]
    put(home, visits=[{"user_id": USER, "url": url} for url in hers] + [{"user_id": "b", "url": SHARED}])
    put(home, DAY + timedelta(1), visits=[{"user_id": "b", "url": f"{site}/read-another-day"}])

    forget(home, USER)

    kept = {SHARED, f"{site}/read-another-day", f"{site}/imported"}
    assert {archive.read(capture.file, capture.offset).url for capture in archive.captures()} == kept
    assert {capture.url for capture in archive.captures()} == kept
    warcs = list(home.archive.glob("warc/*"))
    assert {response.url for warc in warcs for response in read_responses(warc)} == kept
    assert not any(b"own" in gzip.decompress(warc.read_bytes()) for warc in warcs)


def test_their_page_in_a_public_pipeline_is_reported_until_that_is_made_again(home):
    fill(home)
    put(home, history_captures=[{"url": OWN}])
    for _ in range(2):
        with pytest.raises(WeblodeError, match=f"history from {DAY} on"):
            forget(home, USER)
    put(home, history_captures=[])
    forget(home, USER)


def test_their_page_that_only_a_poll_has_seen_leaves_the_search_and_the_alarms(home):
    fill(home)
    text = f"{NAME}是白沙港的摄影师，多年来一直拍摄港口的渔船和两岸的居民，作品曾在县里的文化馆展出。"
    home.settings_file.write_text('[[watch.sites]]\nurl = "a.example"\nregion = "北"')
    with ArchiveWriter(Archive(home.archive), "watch") as writer:
        now = datetime.now(UTC)
        writer.add(Response(OWN, now, 200, HEADERS, article_page(NAME, text, now)), now.date())
    for_alarms, search = RecentArticles(Ledger(home)), Search(home)
    assert len(for_alarms.read_new()[0]) == search.find(NAME).total == 1
    for_alarms.save()
    with Ledger(home).engine.begin() as connection:
        connection.execute(
            alarmed_pages.insert(), [{"channel": "desk", "url": url, "raised_at": now} for url in (OWN, "b")]
        )
    forget(home, USER)
    with pytest.raises(NoIndex):
        search.find(NAME)
    assert not list(home.cache.glob("alarm*"))
    with Ledger(home).engine.connect() as connection:
        assert [row.url for row in connection.execute(alarmed_pages.select())] == ["b"]


def test_killed_at_any_moment_it_is_finished_at_the_next_use_or_has_not_begun(home):
    fill(home)
    before, finished = contents(home), []
    for attempt in killed_copies(home, lambda copy: forget(copy, USER), seed=3, times=8):
        if not unfinished_requests(attempt) and USER not in Forgotten.of(attempt):
            assert contents(attempt) == before
            continue
        finish_forgetting(attempt)
        assert traces(attempt) == []
        finished.append(contents(attempt))
    forget(home, USER)
    assert len(finished) >= 5 and all(each == contents(home) for each in finished)


@pytest.mark.parametrize(
    "use",
    [
        lambda home: weblode("status"),
        lambda home: client_of(home).get("readers"),
        lambda home: maintain(Ledger(home), datetime.now(UTC)),
    ],
)
def test_an_open_query_makes_it_fail_until_the_next_use_after_it_closes(home, monkeypatch, use):
    monkeypatch.setattr(erasing, "READER_WAIT_SECONDS", 0)
    put_day(
        home,
        "",
        user_interests=[{"user_id": user, "keyword": "茶", "weight": 1, "origin": "read"} for user in (USER, "b")],
    )
    with closing(sqlite3.connect(home.warehouse)) as analyst:
        cursor = analyst.execute("SELECT * FROM user_interests")
        with pytest.raises(WeblodeError, match=r"may stay\n.*reading .*warehouse\.db"):
            forget(home, USER)
        assert traces(home)
        cursor.close()
        use(home)
        assert traces(home) == []


def test_the_next_use_does_not_wait_for_a_run(home, caplog):
    fill(home)
    home.settings_file.write_text("[slip")
    with pytest.raises(WeblodeError, match="stays in the home"):
        forget(home, USER)
    home.settings_file.unlink()
    with Lease.for_this_process(Ledger(home).engine, "recommend", DAY).held():
        finish_forgetting(home)
    assert "is unfinished" in caplog.text and USER not in caplog.text
    finish_forgetting(home)
    assert traces(home) == []


def test_with_the_ledger_lost_it_never_succeeds_while_the_lake_has_them(home):
    fill(home)
    home.warehouse.unlink()
    assert weblode("forget", USER).exit_code == 1 or traces(home) == []


def test_what_it_cannot_clear_is_named_and_the_rest_is_cleared(home):
    damaged = next((fill(home)["aggregate"].folder / "user_keywords").iterdir())
    damaged.write_bytes(USER.encode())
    (copy := home.path / "warehouse.db.damaged").write_bytes(home.warehouse.read_bytes())
    (refused := home.path / "live" / "incoming" / "a.csv.refused").write_text(f"{USER} read a book")
    with pytest.raises(WeblodeError) as failure:
        forget(home, USER)
    assert all(str(path) in str(failure.value) for path in (damaged.parent, copy, refused))
    for path in (damaged, copy, refused):
        path.unlink()
    assert traces(home) == []


def test_logs_that_name_them_are_written_over_even_while_open(home):
    fill(home)
    (path := home.airflow / "logs" / "api-server.log").parent.mkdir(parents=True)
    lines = (
        f"""query='id={USER}&day=1' next=%2Freader%3Fid%3D{USER} such as [{{\\"user_id\\": \\"{USER}\\"}}] {OWN}\n"""
    )
    with path.open("a", buffering=1) as log:
        log.write(f"{lines}id={USER}2 stays\n")
        forget(home, USER)
        log.write("later\n")
    first, *rest = path.read_text().splitlines()
    assert USER not in first and "&day=1" in first and NAME not in first
    assert rest == [f"id={USER}2 stays", "later"]


def test_a_stray_folder_in_the_lake_stops_neither_it_nor_retention(home):
    fill(home)
    run = Ledger(home).folder("visits", DAY).parent
    (stray := run.with_name(f"{run.name} copy")).mkdir()
    forget(home, USER)
    maintain(Ledger(home), datetime.now(UTC))
    assert stray.exists() and not traces(home)


def test_an_unknown_id_is_said_to_be_so(home):
    assert "check its spelling" in weblode("forget", "nobody").stdout
