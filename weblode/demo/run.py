"""`weblode demo`."""

import logging
import shlex
import sys
from contextlib import ExitStack
from datetime import date, timedelta
from pathlib import Path

from weblode.archive.archive import Archive
from weblode.archive.importing import import_warcs
from weblode.days import days_between, today
from weblode.demo.home import fresh_demo_home
from weblode.demo.readers import show_readers
from weblode.demo.running import by_airflow, by_command
from weblode.errors import WeblodeError
from weblode.home import Home
from weblode.launch.airflow import Airflow
from weblode.launch.java import find_java
from weblode.report.published import published_report
from weblode.runs.plan import Options
from weblode.sample.outlets.serving import serve_outlets, settings_toml, write_earlier_days
from weblode.sample.readers import write_logs
from weblode.sample.site import serve
from weblode.settings import Settings
from weblode.warehouse.database import open_warehouse

log = logging.getLogger(__name__)

ZONE = Settings().zone
SETTINGS = """\
[logs]
site = "{site}"

[crawl]
allow_networks = ["127.0.0.0/8"]  # the sample's sites are on this machine
delay = 0.02

"""
NEXT = """
Next, with the sample:
  export WEBLODE_HOME={home}
  {weblode} export user_interests --day {day} --format csv > interests.csv
  {weblode} up        # these runs in Airflow's UI, and the web app

Or with your own log, in a home of its own:
  export WEBLODE_HOME=~/weblode
  {weblode} run interests --day {day} --log visits.log"""


def run_demo(parent: Home) -> None:
    find_java()
    home, yesterday = fresh_demo_home(parent), today(ZONE) - timedelta(1)
    days = days_between(yesterday - timedelta(2), yesterday)
    _find_interests(home, days)
    digest = _make_digest(home, days)
    show_readers(open_warehouse(home))
    if digest:
        print(f"\nThe digest of {yesterday}, to open in a browser: {digest.as_uri()}")
    print(NEXT.format(home=shlex.quote(str(home.path)), weblode=shlex.quote(sys.argv[0]), day=yesterday))


def _find_interests(home: Home, days: list[date]) -> None:
    with serve() as site:
        home.settings_file.write_text(SETTINGS.format(site=site), encoding="utf-8")
        write_logs(home.path / "logs", days, ZONE)
        airflow = Airflow(home)
        log.info("The sample portal is at %s, and three days of its logs are in %s.", site, home.path / "logs")
        log.info("\n[1/4] Interests of two earlier days, by `weblode run`, while Airflow's database is set up")
        with by_command(airflow, "interests", Options(first_day=days[0], last_day=days[-2])):
            airflow.prepare()
        log.info("\n[2/4] Yesterday's interests, through the DAG: each stage is a Spark job and then a check")
        by_airflow(airflow, "interests", days[-1])


def _make_digest(home: Home, days: list[date]) -> Path | None:
    with ExitStack() as servers:
        try:
            outlets = servers.enter_context(serve_outlets(days))
        except WeblodeError as error:  # macOS has one loopback address, and each outlet needs its own
            log.warning("The digest is left out. %s", error)
            return None
        with home.settings_file.open("a", encoding="utf-8") as settings:
            settings.write(settings_toml(outlets))
        earlier = home.path / "earlier-days.warc.gz"
        write_earlier_days(earlier, outlets, days, ZONE)
        import_warcs(Archive(home.archive), [earlier], ZONE)
        airflow = Airflow(home)
        log.info("\n[3/4] Digests of two earlier days, from the archive, by `weblode run`")
        with by_command(airflow, "digest", Options(first_day=days[0], last_day=days[-2], offline=True)):
            log.info("The sample's %d outlets are watched; one will be down on the last day.", len(outlets))
        log.info("\n[4/4] Yesterday's digest, through the DAG")
        by_airflow(airflow, "digest", days[-1])
    page = home.path / "digest.html"
    page.write_text(published_report(home, days[-1]), encoding="utf-8")
    return page
