"""A home of 1,000 days beside one of 10: what a new day, `status`, `--stale`, Health and a search cost in each.

The past days are entered in the ledger and the lake without Spark, with the inputs, settings and checks that real runs
record, and empty tables. Each brought a WARC file of articles, which one real run of `history` reads, and a hundred
events for `recommend`, likewise. The new day is real. Times are CPU times, with those of Spark.

python -m benchmarks.age [--days 1000] [--pipelines interests history digest recommend] [--folder FOLDER]
"""

import argparse
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq
from sqlalchemy import insert

from benchmarks.measuring import measure
from benchmarks.recommend import write_events, write_items
from benchmarks.search import stories
from tests.apps.web.filling import client_of
from weblode.base.days import days_between, today
from weblode.base.formats.json_lines import read_json_lines
from weblode.content.archive.archive import Archive, file_stamp
from weblode.content.archive.articles import HEADERS, article_page
from weblode.content.archive.records import Response
from weblode.content.archive.writer import ArchiveWriter
from weblode.home import Home
from weblode.pipelines.history.search.query import Search
from weblode.runner.operating.maintenance import maintain
from weblode.tables.arrow import table_schema
from weblode.tables.catalog.declarations import Stage
from weblode.tables.catalog.tables import PIPELINES, WEEKLY
from weblode.tables.forgotten import add_forgotten
from weblode.tables.lake import COUNTS, run_folder
from weblode.tables.manifest import write_manifest
from weblode.tables.uses import CurrentDigests
from weblode.tables.warehouse import schema
from weblode.tables.warehouse.ledger import Ledger, input_rows
from weblode.tables.warehouse.ledger_copy import save_all_copies

WEBLODE = str(Path(sys.executable).with_name("weblode"))
YOUNG_DAYS, ARTICLES_A_DAY, VISITS, FORGOTTEN = 10, 10, 20_000, 50_000
READERS, ITEMS, EVENTS_A_DAY = 100, 500, 100  # of the repository
USED = ("the setting timezone", "[interests] window_days", "[digest] window_days", "lists/dictionary", "lists/names")
WORDS = ("公司", "发展", "北京", "市场", "记者")


def enter_days(home: Home, days: list[date]) -> None:
    ledger, settings, current = Ledger(home), home.settings(), CurrentDigests(home)
    ids, made = count(int(time.time() - 86_400) * 10**6), dict[tuple[str, date], int]()
    rows: dict[str, list[dict]] = {name: [] for name in schema.LEDGER_TABLES}
    for day, stage in _stages_of(days):
        run_id, inputs = next(ids), {}
        for read in stage.reads:
            earlier = (day - timedelta(back) for back in range(1, 8))
            wanted = (
                islice((d for d in earlier if (read.table, d) in made), 1) if read.latest else read.days(day, settings)
            )
            inputs |= {(read.table, d): made.get((read.table, d)) for d in wanted}
        made |= {(table.name, day): run_id for table in stage.writes}
        checks = [{"table": t.name, "rule": c.meaning, "verdict": "pass"} for t in stage.writes for c in t.columns]
        run = {"run_id": run_id, "pipeline": stage.pipeline, "stage": stage.name, "day": day, "state": "published"}
        run |= dict.fromkeys(("started_at", "ended_at"), datetime.now(UTC).replace(tzinfo=None))
        options = json.dumps({"first_day": str(day), "last_day": str(day), "offline": True})
        rows["runs"].append(run | {"options": options, "versions": "{}", "checks": json.dumps(checks)})
        rows["run_inputs"] += input_rows(run_id, inputs)
        rows["run_uses"] += [{"run_id": run_id, "name": name, "digest": current.get(name) or ""} for name in USED]
        rows["published"] += [
            {"table_name": t.name, "day": day, "run_id": run_id, "row_count": 0} for t in stage.writes
        ]
        _write_empty(
            Path(run_folder(home, stage, day, run_id)), stage, home.path / "empty" / stage.pipeline / stage.name
        )
    with ledger.engine.begin() as connection:
        for name, entered in rows.items():
            connection.execute(insert(getattr(schema, name)), entered)
        for pipeline in PIPELINES:
            save_all_copies(connection, home, pipeline)


def _stages_of(days: list[date]) -> Iterator[tuple[date, Stage]]:
    for day in days:
        for pipeline in sorted(PIPELINES, key=lambda name: name != "digest"):  # others read its tables
            if pipeline not in WEEKLY or day.weekday() == 6:
                yield from ((day, stage) for stage in PIPELINES[pipeline])


def _write_empty(folder: Path, stage: Stage, model: Path) -> None:
    if not model.exists():
        for table in stage.writes:
            (model / table.name).mkdir(parents=True)
            pq.write_table(table_schema(table).empty_table(), model / table.name / "part.parquet")
        write_manifest(model)
        (model / COUNTS).write_text(
            json.dumps({"rows_in": 0, "rows_out": {t.name: 0 for t in stage.writes}, "rejects": {}})
        )
    shutil.copytree(model, folder, copy_function=os.link)


def capture(home: Home, day: date, articles: Iterator[dict]) -> list[str]:
    """The index file is named as if it had been sealed on the day."""
    noon, archive, urls = datetime(day.year, day.month, day.day, 4, tzinfo=UTC), Archive(home.archive), []
    with ArchiveWriter(archive, "import") as writer:
        for story in islice(articles, ARTICLES_A_DAY):
            [copy] = story["copies"]
            page = article_page(copy["title"], story["text"].replace("。", "。\n"), noon)
            urls.append(writer.add(Response(copy["url"], noon, 200, HEADERS, page), day).url)
    index = Path(archive.index_files()[-1])
    index.rename(index.with_name(f"{file_stamp(noon)}_{index.name.partition('_')[2]}"))
    return urls


def weblode(home: Home, *arguments: object) -> float:
    """CPU seconds, with Spark's."""
    environment = os.environ | {"WEBLODE_HOME": str(home.path)}
    return measure([WEBLODE, *map(str, arguments)], environment, lambda line, _: print(" ", line, file=sys.stderr)).cpu


def quick(home: Home, *arguments: object) -> float:
    """The least CPU seconds of three, for a command that starts no Spark."""

    def command() -> None:
        environment = os.environ | {"WEBLODE_HOME": str(home.path)}
        subprocess.run([WEBLODE, *map(str, arguments)], env=environment, capture_output=True, check=True)

    return least(command, lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))


def least(action: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    seconds = []
    for _ in range(3):
        started = clock()
        action()
        seconds.append(clock() - started)
    return min(seconds)


def stored_bytes(home: Home) -> int:
    return sum(file.stat().st_size for file in Path(home.lake).rglob("*") if file.is_file())


def costs(home: Home, age: int, news: list[dict], pipelines: list[str]) -> dict[str, float]:
    new_day = today(home.settings().zone) - timedelta(1)
    days = days_between(new_day - timedelta(age), new_day - timedelta(1))
    enter_days(home, days)
    articles = stories(news, (age + 1) * ARTICLES_A_DAY)
    todays = iter(list(islice(articles, ARTICLES_A_DAY)))  # the same in both homes
    for day in days:
        capture(home, day, articles)
    maintain(Ledger(home), datetime.now(UTC))
    weblode(home, "run", "history", "--day", days[-1])
    items, events = home.path / "items.jsonl", home.path / "events.csv"
    repository = ["--items", items, "--events", events]
    if "recommend" in pipelines:
        write_items(items, ITEMS)
        write_events(events, READERS, ITEMS, age * EVENTS_A_DAY)
        weblode(home, "run", "recommend", "--day", days[-1], *repository)
        write_events(events, READERS, ITEMS, EVENTS_A_DAY)

    chance, urls, log = random.Random(0), capture(home, new_day, todays), home.path / "visits.log"
    log.write_text("".join(f"reader{chance.randrange(2000)} {chance.choice(urls)}\n" for _ in range(VISITS)))
    own = {"interests": ["--offline", "--log", log], "digest": ["--offline"], "recommend": repository}
    found = {}
    for pipeline in pipelines:
        before = stored_bytes(home)
        found[f"{pipeline}: a new day, s"] = weblode(home, "run", pipeline, "--day", new_day, *own.get(pipeline, ()))
        found[f"{pipeline}: a new day, kB"] = (stored_bytes(home) - before) / 1000
    found |= looking(home, days)
    if "interests" in pipelines:
        for number in range(FORGOTTEN if age > YOUNG_DAYS else 0):
            add_forgotten(home, f"gone{number}")
        again = weblode(home, "run", "interests", "--day", new_day, *own["interests"]) if age > YOUNG_DAYS else None
        found[f"interests, {FORGOTTEN:,} forgotten in the old home, s"] = again or found["interests: a new day, s"]
    return found


def looking(home: Home, days: list[date]) -> dict[str, float]:
    client, search = client_of(home), Search(home)
    return {
        "status, s": quick(home, "status"),
        "--stale over all days, s": quick(home, "run", "interests", "--stale", "--day", days[0], "--until", days[-1]),
        "Health, ms": 1000 * least(lambda: client.get("health").raise_for_status()),
        "weblode search, s": quick(home, "search", WORDS[0]),
        "Search.find, ms": 1000 * least(lambda: [search.find(word) for word in WORDS]) / len(WORDS),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=1000)
    parser.add_argument("--pipelines", nargs="*", default=["interests", "digest", "history", "recommend"])
    parser.add_argument("--folder", type=Path, help="an empty one, in which the homes are left")
    arguments = parser.parse_args()
    files = sorted((Path(os.environ["WEBLODE_TEST_DATA"]) / "news").glob("*.jsonl.gz"))
    real = [article for path in files for _, article in read_json_lines(path)]
    with TemporaryDirectory() as scratch:
        young, old = (
            costs(Home((arguments.folder or Path(scratch)) / str(age)), age, real, arguments.pipelines)
            for age in (YOUNG_DAYS, arguments.days)
        )
    print(f"{'CPU time, or bytes of the lake':52}{YOUNG_DAYS:>7} days{arguments.days:>7,} days")
    for name, cost in young.items():
        print(f"{name:52}{cost:12.2f}{old[name]:12.2f}{old[name] / cost:8.2f}x")
