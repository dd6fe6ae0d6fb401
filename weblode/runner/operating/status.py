"""Where each day of a pipeline stands. `weblode status`, `doctor` and the Health page all read it here."""

import json
from bisect import bisect_right
from calendar import SUNDAY
from collections.abc import Collection, Iterator, Mapping
from datetime import date, timedelta
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from sqlalchemy import Row, select, text

from weblode.base.days import days_between
from weblode.base.messages import N_, _
from weblode.base.outages import outside_cause
from weblode.runner.runs.commands import OPTION_READERS, run_command
from weblode.runner.runs.plan import Options
from weblode.tables.catalog.declarations import Stage
from weblode.tables.catalog.tables import WEEKLY, WRITERS, find_stages
from weblode.tables.damage import damaged_tables
from weblode.tables.warehouse.lease import leased_days
from weblode.tables.warehouse.ledger import Ledger
from weblode.tables.warehouse.schema import published, runs

State = Literal["published", "running", "failed", "damaged", "stale", "missing", "future"]
Reasons = Mapping[tuple[str, date], str]  # by table and day
CHECKED_DAYS = 8  # the latest, whose files are looked at. `doctor` looks at all, and so does whatever reads a day
_IS_UNUSUAL = text(
    """(state IN ('started', 'failed') OR checks LIKE '%"warn"%')"""
)  # as the index `unusual_runs` has it
_URGENCY = {"running": 0, "failed": 0, "damaged": 1}  # of a day's stages, which one speaks for it
_KILLED = N_("It was killed, or has not been checked.")
_FUTURE = N_("It has not come yet, and readers take it for the latest day.")
_OR_ACCEPT = N_("The first command makes them again. The second keeps them as they are.")
_NAME_THE_LOGS = N_("Earlier days were made with --log. Add it, unless these days' logs are at [logs] path.")


class StageStatus(NamedTuple):
    state: State
    run: Row | None = None  # the one that is published, or a later one that is not
    error: str | None = None  # why it is failed, damaged or stale

    @property
    def checks(self) -> list[dict[str, str]]:
        return json.loads(self.run.checks) if self.run and self.run.checks else []


class DayStatus(NamedTuple):
    pipeline: str
    day: date
    state: State
    stage: str | None = None  # the first that is not in order
    error: str | None = None
    readable: bool = False  # whether every table has some run of the day for readers to see
    warnings: tuple[str, ...] = ()  # the rules that a published day breaks


class Span(NamedTuple):
    """Neighbouring days that stand alike."""

    first: date
    last: date
    status: DayStatus
    commands: tuple[str, ...] = ()  # the one that mends them, and any that the advice offers instead
    advice: str | None = None

    @property
    def days(self) -> str:
        return f"{self.first} to {self.last}" if self.last > self.first else str(self.first)

    @property
    def summary(self) -> str:
        _, _, state, stage, _, readable, warnings = self.status
        seen = "; readers see the earlier run" if readable and state in ("failed", "running") else ""
        return f"{state} from {stage}{seen}" if stage else state + ", with warnings" * bool(warnings)

    @property
    def notes(self) -> list[str]:
        return [*filter(None, [self.status.error, *self.status.warnings, self.advice])]


class PipelineStatus:
    def __init__(
        self, ledger: Ledger, pipeline: str, today: date, stale: Reasons | None = None, *, thorough: bool = False
    ) -> None:
        """Give `stale` to share it among pipelines. `thorough` reads every published file.

        A day that is published whole, with no failure, warning or stale table, is not looked at stage by stage.
        """
        self.pipeline, self.stages, self._today, self._ledger = pipeline, find_stages(pipeline), today, ledger
        # Before the runs: one that ends in between is then seen as ended, and not as killed.
        self._leased = leased_days(ledger.engine, pipeline)
        self._stale = ledger.stale() if stale is None else stale
        self._runs: dict[tuple[str, date], Row] = {}
        self._rows: dict[tuple[str, date], int] = {}  # of each published table and day
        self._damaged: dict[tuple[str, date], str] = {}
        self.unchecked: str | None = None  # why the files could not be looked at
        is_whole = ledger.days_published({stage.writes[end].name for stage in self.stages for end in (0, -1)})
        unusual = _unusual_days(ledger, pipeline)
        unusual |= {day for table, day in self._stale if table in WRITERS and WRITERS[table].pipeline == pipeline}
        unusual |= {day for day, whole in is_whole.items() if not whole or day > today}
        self._load(unusual)
        self._known = sorted({*is_whole, *(day for _, day in self._runs if day <= today)})
        due = self._due_days()
        checked = self._known if thorough else self._known[-CHECKED_DAYS:]
        self.examine(checked, thorough=thorough)
        ordinary = is_whole.keys() - unusual.union(checked)
        # A day that needs work takes its options from the one before it.
        self._load([day for day, then in pairwise(due) if day in ordinary and then not in ordinary])
        self.days = [
            DayStatus(pipeline, day, "published", readable=True) if day in ordinary else self._day(day) for day in due
        ]

    def examine(self, days: Collection[date], *, thorough: bool = False) -> None:
        """Looks at these days' runs and files, so that `stage` and `rows` can be asked about them."""
        self._load(days)
        try:
            self._damaged |= damaged_tables(self._ledger, self.pipeline, days, thorough=thorough)
        except OSError as error:  # the ledger still has much to say
            self.unchecked = f"The lake's files were not checked. {outside_cause(error) or error}"

    def rows(self, table: str, day: date) -> int | None:
        """None where it is not published."""
        return self._rows.get((table, day))

    def stage(self, stage: Stage, day: date) -> StageStatus:
        run, is_leased = self._runs.get((stage.name, day)), day in self._leased
        if run is None:
            return StageStatus("missing")
        if run.state == "started":
            return StageStatus("running", run) if is_leased else StageStatus("failed", run, _(_KILLED))
        if run.state == "failed":
            return StageStatus("failed", run, run.error)
        for table in stage.writes:
            if fault := self._damaged.get((table.name, day)):
                return StageStatus("damaged", run, f"{table.name}: {fault}")
        if reason := self._stale.get((stage.writes[0].name, day)):
            return StageStatus("stale", run, reason)
        return StageStatus("published", run)

    def spans(self) -> Iterator[Span]:
        for (_state, options, advice, _alone), alike in groupby(self.days, key=self._manner):
            statuses = list(alike)
            status, first, last = statuses[0], statuses[0].day, statuses[-1].day
            commands = (
                [f"weblode rollback {self.pipeline} --day {first} --withdraw"] if status.state == "future" else []
            )
            if options:
                asked = options.model_copy(update={"first_day": first, "last_day": last})
                commands.append(run_command(self.pipeline, asked))
            if status.state == "stale" and not advice and str(status.error).endswith(" changed"):  # a list or setting
                commands.append(f"weblode accept {self.pipeline} --day {first} --until {last}")
            yield Span(first, last, status, tuple(commands), _(_OR_ACCEPT) if commands[1:] else advice)

    def _load(self, days: Collection[date]) -> None:
        """For each stage and day, its latest run if that did not get to publish, or else the published one."""
        if not days:
            return
        of_days = (runs.c.pipeline == self.pipeline) & runs.c.day.in_(days)
        with self._ledger.engine.connect() as connection:
            found = connection.execute(select(runs).where(of_days).order_by(runs.c.run_id)).all()
            pointers = connection.execute(
                select(published).where(published.c.run_id.in_(select(runs.c.run_id).where(of_days)))
            ).all()
        self._rows |= {(row.table_name, row.day): row.row_count for row in pointers}
        shown, latest = {row.run_id for row in pointers}, {(run.stage, run.day): run for run in found}
        self._runs |= {(run.stage, run.day): run for run in found if run.run_id in shown}
        self._runs |= {place: run for place, run in latest.items() if run.state in ("started", "failed")}

    def _due_days(self) -> list[date]:
        """From the pipeline's first run through yesterday. A weekly one can lack only its last Sunday."""
        today, known = self._today, self._known
        due = days_between(min(known, default=today), today - timedelta(1))
        if self.pipeline in WEEKLY:
            latest = max((day for day in known if day <= today), default=today)
            due = [day for day in due if day.weekday() == SUNDAY and day > latest][-1:]
        return sorted({*known, *due})

    def _day(self, day: date) -> DayStatus:
        stages = {stage.name: self.stage(stage, day) for stage in self.stages}
        made = {stage.name: stage for stage in self.stages if (stage.writes[0].name, day) in self._rows}
        if any((stage.writes[-1].name, day) not in self._rows for stage in made.values()):
            # An earlier version made it, and it does not lack a stage that was added since.
            stages = {name: status for name, status in stages.items() if status.state != "missing"}
        readable = stages.keys() <= made.keys()
        if day > self._today:
            return DayStatus(self.pipeline, day, "future", error=_(_FUTURE), readable=readable)
        amiss = {name: status for name, status in stages.items() if status.state != "published"}
        if not amiss:
            warned = [check for status in stages.values() for check in status.checks if check["verdict"] == "warn"]
            warnings = tuple(
                _('%(table)s breaks "%(rule)s"', table=check["table"], rule=check["rule"]) for check in warned
            )
            return DayStatus(self.pipeline, day, "published", readable=True, warnings=warnings)
        name = min(amiss, key=lambda name: _URGENCY.get(amiss[name].state, len(_URGENCY)))  # of equals, the first
        if day in self._leased and amiss[name].state != "failed":
            return DayStatus(self.pipeline, day, "running", name, readable=readable)
        return DayStatus(self.pipeline, day, amiss[name].state, name, amiss[name].error, readable)

    def _manner(self, status: DayStatus) -> tuple[tuple, Options | None, str | None, date | None]:
        """A weekly pipeline's days are not neighbours, so each that needs work stands alone."""
        if status.state in ("published", "running", "future"):
            return status[2:], None, None, status.day if status.state == "future" else None
        return status[2:], *self._remedy(status), status.day if self.pipeline in WEEKLY else None

    def _remedy(self, status: DayStatus) -> tuple[Options, str | None]:
        """The options that make the day as it was last asked for, without their days, and any advice."""
        first = next(stage for stage in self.stages if self.stage(stage, status.day).state != "published")
        names = [stage.name for stage in self.stages]
        chosen: dict[str, object] = {}
        advice = None
        for option, reader in OPTION_READERS.items():
            if reader not in names[names.index(first.name) :]:
                continue
            asked = self._last_asked(names[: names.index(reader) + 1], status.day)
            if asked and option != "logs":
                chosen[option] = getattr(asked, option)
            elif asked and asked.logs_named and asked.first_day <= status.day <= asked.last_day:
                chosen |= {"logs": asked.logs, "logs_named": True}
            elif asked and asked.logs_named:
                advice = _(_NAME_THE_LOGS)
        only_stale = status.state in ("stale", "missing")
        options = Options(first_day=date.min, last_day=date.min, first_stage=first.name, only_stale=only_stale)
        options = options.model_copy(update=chosen)
        if gone := [path for path in (*options.logs, *options.named_files) if not path.exists()]:
            advice = f"{gone[0]} is no longer there. Put it back, or name its new place."
        return options, advice

    def _last_asked(self, stages: list[str], day: date) -> Options | None:
        """The options of these stages' latest run of the day, or else of the nearest day before it."""
        for at in reversed(range(bisect_right(self._known, day))):
            if found := [run for stage in stages if (run := self._runs.get((stage, self._known[at])))]:
                options = max(found, key=lambda run: run.run_id).options
                return Options.model_validate_json(options) if options else None
        return None


def _unusual_days(ledger: Ledger, pipeline: str) -> set[date]:
    """Those on which some run did not end well, or had a warning."""
    with ledger.engine.connect() as connection:
        return set(connection.scalars(select(runs.c.day).where(runs.c.pipeline == pipeline, _IS_UNUSUAL)))
