import gzip
from datetime import datetime, time, timedelta
from unittest.mock import Mock

import pytest
from typer.testing import CliRunner

from tests.staging import DAY, put
from weblode.apps.cli.operate import app
from weblode.base.formats.text import HEAD_BYTES
from weblode.content.logs import arrival
from weblode.runner.runs.late_logs import note_late_logs
from weblode.tables.warehouse.changes import accept_changes
from weblode.tables.warehouse.ledger import Ledger


@pytest.fixture(params=[1, HEAD_BYTES // 20], ids=["read whole", "read at its ends"])
def lines(request):
    def at(*hours):
        moments = (datetime.combine(DAY, time()) + timedelta(hours=hour) for hour in hours)
        return "".join(f"ann example.com/a {moment:%Y-%m-%dT%H:%M:%S}\n" * request.param for moment in moments)

    return at


@pytest.fixture
def logs(home, lines):
    folder = home.path / "logs"
    folder.mkdir()
    (folder / "web1.log").write_text(lines(1, 9, 20, 25, 26))
    (folder / "web2.log").write_text(lines(2, 3, 8))
    put(home, logs_named=False, visits=[])
    return folder


def stale(home):
    note_late_logs(Ledger(home))
    return Ledger(home).stale()


@pytest.mark.parametrize("name", ["web2.log", "web3.log"])
def test_lines_that_come_late_make_their_day_stale_until_it_is_made_again(home, logs, lines, name):
    with (logs / name).open("a") as log:
        log.write(lines(10, 12))
    assert "the log changed" in CliRunner().invoke(app, ["status", "interests"]).output
    put(home, logs_named=False, visits=[])
    assert not stale(home)


def test_growth_rotation_and_deletion_do_not(home, logs, lines):
    (logs / "web1.log.1.gz").write_bytes(gzip.compress(lines(1, 9, 20, 25, 26, 30).encode()))
    (logs / "web1.log").write_text(lines(31, 32))
    assert not stale(home)
    (logs / "web2.log").unlink()
    assert not stale(home)


def test_one_listing_of_the_logs_serves_every_watched_day(home, logs, lines, monkeypatch):
    (logs / "web1.log").write_text(lines(1, 9, 20, 25, 26, 49, 50))
    put(home, DAY + timedelta(1), logs_named=False, visits=[])
    (logs / "web3.log").write_text(lines(30, 31))
    monkeypatch.setattr(arrival, "log_files", listing := Mock(wraps=arrival.log_files))
    assert {day for _, day in stale(home)} == {DAY + timedelta(1)}
    assert listing.call_count == 1


def test_the_next_days_run_notices_and_the_change_can_be_accepted(home, logs, lines):
    (logs / "web3.log").write_text(lines(5, 49, 50))
    put(home, DAY + timedelta(1), logs_named=False, visits=[])
    assert Ledger(home).stale()["visits", DAY] == "the log changed"
    accept_changes(Ledger(home), "interests", DAY, DAY)
    assert not stale(home)
