"""`weblode demo`."""

import logging
import shlex
import sys
from datetime import timedelta
from pathlib import Path

from weblode.days import days_between, today
from weblode.demo.home import fresh_demo_home
from weblode.demo.readers import show_readers
from weblode.demo.running import by_airflow, by_command
from weblode.home import Home
from weblode.launch.airflow import Airflow
from weblode.launch.java import find_java
from weblode.runs.plan import Options
from weblode.sample.readers import write_logs
from weblode.sample.site import serve
from weblode.settings import Settings
from weblode.warehouse.database import open_warehouse

log = logging.getLogger(__name__)

SETTINGS = """\
[logs]
site = "{site}"

[crawl]
allow_networks = ["127.0.0.0/8"]  # the sample site is on this machine
delay = 0.02
"""
NEXT = """
Next:
  export WEBLODE_HOME={home}
  {weblode} export user_interests --day {day} --format csv > interests.csv
  {weblode} up        # this run in Airflow's UI

For your own logs, name another folder as WEBLODE_HOME, and:
  {weblode} run interests --day {day} --log visits.log"""


def run_demo(parent: Home) -> None:
    find_java()
    home, zone = fresh_demo_home(parent), Settings().zone
    yesterday = today(zone) - timedelta(1)
    days = days_between(yesterday - timedelta(2), yesterday)
    with serve() as site:
        home.settings_file.write_text(SETTINGS.format(site=site), encoding="utf-8")
        write_logs(home.path / "logs", days, zone)
        airflow = Airflow(home)
        log.info("The sample site is at %s, and three days of its logs are in %s.", site, home.path / "logs")
        log.info("\n[1/2] Two earlier days, as `weblode run` makes them, while Airflow's database is set up")
        with by_command(airflow, "interests", Options(first_day=days[0], last_day=days[-2])):
            airflow.prepare()
        log.info("\n[2/2] Yesterday, through the DAG: each stage is a Spark job and then a check")
        by_airflow(airflow, "interests", yesterday)
    show_readers(open_warehouse(home))
    command = shlex.quote(str(Path(sys.argv[0])))
    print(NEXT.format(home=shlex.quote(str(home.path)), weblode=command, day=yesterday))
