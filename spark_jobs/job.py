"""What a stage's `run` function is handed, and what it hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from spark_jobs.scratch import Scratch
from spark_jobs.session import read_parquet
from spark_jobs.shared_assets import SharedAssets
from weblode.base.assets import Assets
from weblode.base.filesystem.files import StoredPath, copy_whole, dataset
from weblode.home import Home
from weblode.runner.runs.plan import Options, Plan
from weblode.settings import Settings
from weblode.tables.catalog.tables import TABLES
from weblode.tables.forgotten import Forgotten
from weblode.tables.lake import table_folder, with_borrowed
from weblode.tables.manifest import DamagedFiles
from weblode.tables.uses import recording


@dataclass(frozen=True)
class Result:
    """Frames hold their table's declared columns; the runner adds `day`."""

    tables: dict[str, DataFrame]
    rows_in: int
    rejects: DataFrame | None = None  # columns: item, reason
    counted_only: tuple[str, ...] = ()  # reasons whose rejects say nothing by themselves, and are not stored
    borrowed: Mapping[str, Sequence[StoredPath]] = field(default_factory=dict)  # by folder; see `Stage.borrows`


class Job:
    """Only `run` sees it. A stage's other functions take frames and values.

    What it reads through `settings` and `assets` is recorded, so that a change there makes the run stale.
    """

    def __init__(self, spark: SparkSession, plan: Plan) -> None:
        self.spark = spark
        self.plan = plan
        self.day: date = plan.day
        self.options: Options = plan.options
        self._settings_read: dict[str, str] = {}
        self.settings: Settings = recording(plan.settings, self._settings_read)
        self.home = Home(plan.home)
        self.scratch = Scratch(spark, plan.scratch)

    def table(self, name: str) -> DataFrame:
        """The day's rows of an input."""
        return self._read(name, [self.plan.inputs[name][self.day].path])

    def window(self, name: str) -> DataFrame:
        """The rows of every published day that the stage's declaration names."""
        return self._read(name, [partition.path for partition in self.plan.inputs[name].values()])

    def latest_day(self, name: str) -> date | None:
        """The last of the days that `window` reads."""
        return max(self.plan.inputs[name], default=None)

    def replaced(self, name: str) -> DataFrame:
        """What is published of the stage's own table for the day. It is for guards alone: no row may come from it."""
        run_id = self.plan.replaces
        try:
            return self._read(name, [table_folder(self.home, name, self.day, run_id)] if run_id else [])
        except DamagedFiles:  # this run is what mends them
            return self._read(name, [])

    def rows(self, name: str) -> int:
        """How many rows an input has on all its days, from the files' footers."""
        return sum(dataset(partition.path).count_rows() for partition in self.plan.inputs[name].values())

    def materialize(self, frame: DataFrame) -> DataFrame:
        return self.scratch.materialize(frame)

    def for_executors(self, file: StoredPath) -> StoredPath:
        """The file itself, or a copy in the lake where the executors do not see the driver's disk."""
        if isinstance(self.plan.folder, Path) or not isinstance(file, Path):
            return file
        copy = self.plan.scratch / uuid4().hex / file.name
        copy_whole(file, copy)
        return copy

    def is_forgotten(self) -> Column:
        """Whether a row is of someone whom `weblode forget` removed. Stages that bring people in must drop those."""
        forgotten = Forgotten.of(self.home)
        if not forgotten.hashes:
            return F.lit(False)
        hashes = self.scratch.to_frame([pa.record_batch({"hash": sorted(forgotten.hashes)})], "hash string")
        own = F.sha2(F.concat(F.lit(forgotten.salt), F.col("user_id").outer()), 256)
        return F.broadcast(hashes).where(F.col("hash") == own).exists()

    @cached_property
    def assets(self) -> SharedAssets:
        assets = Assets.from_home(self.home.path, self.settings.list_encoding)
        return SharedAssets.of(self.spark.sparkContext, assets, reader=self.plan.stage.job)

    def uses(self) -> dict[str, str]:
        """The digest of each setting, list and model that was read so far, by the job or on its behalf."""
        _ = self.settings.zone, [read.days(self.day, self.settings) for read in self.plan.stage.reads]
        return self._settings_read | (self.assets.digests() if "assets" in vars(self) else {})

    def _read(self, name: str, paths: list[StoredPath]) -> DataFrame:
        return read_parquet(self.spark, TABLES[name].spark_schema, *with_borrowed(paths))
