"""Work in arrays that is done by executors. Its inputs and results lie in the run's scratch, never on the driver."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from uuid import uuid4

import pyarrow as pa
from pyspark.sql import DataFrame

from spark_jobs.arrow import arrow_schema
from spark_jobs.scratch import Scratch
from weblode.base.filesystem.files import StoredPath, dataset, writing_whole

T = TypeVar("T")


@dataclass(frozen=True)
class SavedRows:
    folder: StoredPath
    schema: pa.Schema

    @classmethod
    def of(cls, scratch: Scratch, frame: DataFrame, *columns: str) -> "SavedRows":
        frame, folder = frame.select(*columns), scratch.folder / uuid4().hex
        frame.write.parquet(str(folder))
        return cls(folder, arrow_schema(frame.schema.toDDL().replace(" NOT NULL", "")))

    def load(self, *columns: str) -> pa.Table:
        return dataset(self.folder, self.schema).to_table(list(columns) or None)


@dataclass(frozen=True)
class Saved(Generic[T]):
    path: StoredPath

    def load(self) -> T:
        with self.path.open("rb") as stream:
            return pickle.load(stream)


def computed(scratch: Scratch, compute: Callable[[], T]) -> Saved[T]:
    """By one task."""
    return computed_shares(scratch, lambda *_: compute(), 1)[0]


def computed_shares(scratch: Scratch, compute: Callable[[int, int], T], tasks: int) -> list[Saved[T]]:
    """`compute` is given the number of its task, and the number of tasks."""
    saved = [Saved[T](scratch.folder / uuid4().hex) for _ in range(tasks)]

    def save(task: int, tasks: int) -> Iterable[pa.RecordBatch]:
        with writing_whole(saved[task].path) as stream:
            pickle.dump(compute(task, tasks), stream, pickle.HIGHEST_PROTOCOL)
        return ()

    _in_tasks(scratch, save, "nothing int", tasks).collect()
    return saved


def computed_rows(
    scratch: Scratch, compute: Callable[[int, int], Iterable[pa.RecordBatch]], columns: str, tasks: int = 1
) -> DataFrame:
    """`compute` is given the number of its task, and the number of tasks."""
    return scratch.materialize(_in_tasks(scratch, compute, columns, tasks))


def _in_tasks(
    scratch: Scratch, compute: Callable[[int, int], Iterable[pa.RecordBatch]], columns: str, tasks: int
) -> DataFrame:
    def run(batches: Iterable[Any]) -> Iterator[pa.RecordBatch]:
        for task in (task for batch in batches for task in batch["id"].to_pylist()):
            yield from compute(task, tasks)
        pa.default_memory_pool().release_unused()  # the worker lives on

    return scratch.spark.range(0, tasks, 1, tasks).mapInArrow(run, columns)
