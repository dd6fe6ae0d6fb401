"""Turns at a pipeline or at the crawler, shared by schedule, backfill and the command."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from uuid import uuid4

import psutil
from sqlalchemy import Connection, Engine, delete, insert, select, update
from sqlalchemy.exc import OperationalError

from weblode.base.errors import WeblodeError
from weblode.base.machine import process_table_id
from weblode.tables.catalog.tables import PIPELINES
from weblode.tables.warehouse.dialects import exclusive
from weblode.tables.warehouse.schema import leases

log = logging.getLogger(__name__)

# Long enough to span the gap between two Airflow tasks; a holder that vanished is forgotten after it.
TIME_TO_LIVE_SECONDS = 600
RENEW_SECONDS = 60  # so that several renewals in a row may fail
POLL_SECONDS = 1  # each look is one small transaction
CRAWLER = "the crawler"
IMPORTS = "the archive's imports"  # a resource, as each pipeline is
ALARMS = "the alarms"  # the hourly poll, with what it sends


class LeaseLost(WeblodeError):
    pass


@dataclass(frozen=True)
class Lease:
    engine: Engine
    resource: str
    holder: str
    day: date
    pid: int | None = None  # set where one process is the holder, so that its death frees the lease at once

    @classmethod
    def for_this_process(cls, engine: Engine, resource: str, day: date) -> "Lease":
        return cls(engine, resource, f"process {os.getpid()} ({uuid4().hex[:6]})", day, os.getpid())

    def try_take(self) -> str | None:
        """Takes or renews the lease, or else joins the queue and names who is ahead. The oldest day goes first."""
        with exclusive(self.engine) as connection:
            _delete_expired(connection)
            queue = connection.execute(select(leases).where(leases.c.resource == self.resource)).all()
            holds = any(row.granted and row.holder == self.holder for row in queue)
            ahead = [row for row in queue if row.holder != self.holder and (row.granted or row.day < self.day)]
            connection.execute(delete(leases).where(*self._mine))
            connection.execute(
                insert(leases).values(
                    resource=self.resource,
                    holder=self.holder,
                    day=self.day,
                    granted=holds or not ahead,
                    expires_at=time.time() + TIME_TO_LIVE_SECONDS,
                    host=process_table_id() if self.pid else None,
                    pid=self.pid,
                )
            )
        if holds or not ahead:
            return None
        first = ahead[0]
        return first.holder if first.day in (date.min, date.max) else f"{first.holder}, which is making {first.day}"

    def release(self) -> None:
        with self.engine.begin() as connection:
            connection.execute(delete(leases).where(*self._mine))

    @contextmanager
    def renewing(self, before_waiting: Callable[[], None] | None = None) -> Iterator[None]:
        """Waits for the lease, and renews it during the block. It is still held afterwards.

        If it is lost meanwhile, as when the machine slept, LeaseLost is raised in the block.
        """
        reported = None
        while ahead := self.try_take():
            if ahead != reported:
                log.info("Waiting for %s: it is the turn of %s.", self.resource, ahead)
            if before_waiting and not reported:
                before_waiting()
            reported = ahead
            time.sleep(POLL_SECONDS)
        done, lost = threading.Event(), threading.Event()
        with _interruptible() as interrupt:
            renewer = threading.Thread(target=self._renew_until, args=(done, lost, interrupt), daemon=True)
            renewer.start()
            try:
                yield
            finally:
                done.set()
                renewer.join()
                if lost.is_set():  # whatever a library has made of the interruption
                    raise LeaseLost(
                        f"This run lost its turn at {self.resource}, and stopped since another may be at work. "
                        "Run it again."
                    ) from None

    @contextmanager
    def held(self, before_waiting: Callable[[], None] | None = None) -> Iterator[None]:
        try:
            with self.renewing(before_waiting):
                yield
        finally:
            with suppress(OperationalError):  # with the warehouse away, the lease ends with this process
                self.release()

    def _renew_until(self, done: threading.Event, lost: threading.Event, interrupt: Callable[[], None]) -> None:
        while not done.wait(RENEW_SECONDS):
            try:
                with self.engine.begin() as connection:
                    renewal = update(leases).where(*self._mine).values(expires_at=time.time() + TIME_TO_LIVE_SECONDS)
                    is_held = connection.execute(renewal).rowcount
                if not is_held:
                    lost.set()
                    interrupt()
                    return
            except OperationalError as error:
                log.warning("Could not renew the lease on %s, and will try again: %s", self.resource, error.orig)

    @property
    def _mine(self) -> tuple:
        return leases.c.resource == self.resource, leases.c.holder == self.holder


@contextmanager
def every_lease(engine: Engine) -> Iterator[None]:
    """Waits until nothing else writes. Whoever takes several takes them in this order, so none waits in a circle."""
    with ExitStack() as held:
        for resource in sorted([*PIPELINES, IMPORTS, ALARMS]):
            held.enter_context(Lease.for_this_process(engine, resource, date.min).held())
        yield


@contextmanager
def _interruptible() -> Iterator[Callable[[], None]]:
    """Gives another thread the means to raise LeaseLost in this one. Only the main thread can be reached so."""
    main = threading.main_thread()
    if threading.current_thread() is not main:
        yield lambda: None
        return

    def stop(*_: object) -> None:
        raise LeaseLost("This run lost its turn. Run it again.")

    previous = signal.signal(signal.SIGUSR1, stop)
    try:
        yield lambda: signal.pthread_kill(main.ident or 0, signal.SIGUSR1)
    finally:
        signal.signal(signal.SIGUSR1, previous or signal.SIG_DFL)


def leased_days(engine: Engine, resource: str) -> set[date]:
    """Those that a live holder is making, or waiting to make."""
    with exclusive(engine) as connection:
        _delete_expired(connection)
        return set(connection.scalars(select(leases.c.day).where(leases.c.resource == resource)))


def _delete_expired(connection: Connection) -> None:
    local_pids = connection.scalars(select(leases.c.pid).where(leases.c.host == process_table_id())).all()
    dead = (leases.c.host == process_table_id()) & leases.c.pid.in_([p for p in local_pids if not _is_alive(p)])
    connection.execute(delete(leases).where(dead | (leases.c.expires_at < time.time())))


def _is_alive(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
