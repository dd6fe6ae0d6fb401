import subprocess
import sys
import threading
from dataclasses import replace
from datetime import date

import pytest

from weblode.tables.warehouse import lease as leases
from weblode.tables.warehouse.database import open_warehouse
from weblode.tables.warehouse.lease import ALARMS, Lease, LeaseLost, every_lease


@pytest.fixture
def lease(home):
    engine = open_warehouse(home)
    return lambda day: Lease(engine, "interests", f"run {day}", date(2026, 3, day))


def test_one_holder_at_a_time_and_then_the_oldest_day(lease):
    assert lease(5).try_take() is None
    assert "run 5" in lease(9).try_take()
    assert "run 5" in lease(2).try_take()
    assert lease(5).try_take() is None
    lease(5).release()
    assert "run 2" in lease(9).try_take()
    assert lease(2).try_take() is None
    assert replace(lease(9), resource="digest").try_take() is None


def test_a_lease_that_is_not_renewed_lapses(lease, monkeypatch):
    monkeypatch.setattr(leases, "TIME_TO_LIVE_SECONDS", -1)
    assert lease(1).try_take() is None
    assert lease(2).try_take() is None


def test_the_death_of_its_process_frees_a_lease_at_once(lease):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as holder:
        assert replace(lease(1), pid=holder.pid).try_take() is None
        assert lease(2).try_take() is not None
        holder.kill()
    assert lease(2).try_take() is None


def test_blocks_under_a_lease_never_overlap(lease, monkeypatch):
    monkeypatch.setattr(leases, "POLL_SECONDS", 0.01)
    events = []

    def work(day):
        with lease(day).held():
            events.append(day)
            threading.Event().wait(0.03)
            events.append(day)

    threads = [threading.Thread(target=work, args=(day,)) for day in range(1, 6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(events[::2]) == [1, 2, 3, 4, 5]
    assert events[::2] == events[1::2]


def test_the_hourly_poll_waits_for_a_repair_or_a_move(lease):
    poll = replace(lease(1), resource=ALARMS)
    with every_lease(poll.engine):
        assert poll.try_take()
    assert not poll.try_take()


def test_a_pid_from_another_namespace_is_not_taken_for_dead(lease, monkeypatch):
    with monkeypatch.context() as container:
        container.setattr(leases, "process_table_id", lambda: "the same host, another container")
        assert replace(lease(1), pid=2**22 + 1).try_take() is None  # above any pid here
    assert "run 1" in lease(2).try_take()


def test_a_holder_that_lost_its_lease_is_stopped(lease, monkeypatch):
    monkeypatch.setattr(leases, "RENEW_SECONDS", 0.01)
    worked_on = False
    with pytest.raises(LeaseLost, match="lost its turn at interests"), lease(1).held():
        lease(1).release()
        threading.Event().wait(60)
        worked_on = True
    assert not worked_on
