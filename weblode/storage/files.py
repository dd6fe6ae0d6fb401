"""What the lake and the archive need of a file system, beyond what a path's own methods do."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from upath import UPath

# `str` of either kind is an address that Spark reads.
StoredPath = Path | UPath


def dataset(source: StoredPath | Sequence[StoredPath], schema: Any = None) -> Any:
    """A folder of Parquet files, or some files, as a pyarrow dataset."""
    import pyarrow.dataset as ds  # too slow an import for a DAG file

    paths = parquet_files(source) if isinstance(source, Path | UPath) else source
    remote = [path for path in paths if not isinstance(path, Path)]
    if remote:
        return ds.dataset([path.path for path in remote], schema, "parquet", remote[0].fs)
    return ds.dataset(list(map(str, paths)), schema, "parquet")


def parquet_files(folder: StoredPath) -> list[StoredPath]:
    return sorted(folder.glob("[!._]*.parquet"), key=str)


def total_bytes(paths: Sequence[StoredPath]) -> int:
    """Of files, and of the files directly in folders. What is missing counts nothing."""
    total = 0
    for path in paths:
        with suppress(FileNotFoundError):
            if not isinstance(path, Path):
                total += sum(entry["size"] for entry in path.fs.ls(path.path, detail=True))
            else:
                total += sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
    return total


def write_whole(path: StoredPath, content: bytes) -> None:
    """Readers see the file complete or not at all, whenever the writer is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_of(path)
    with draft.open("wb") as stream:
        stream.write(content)
        if isinstance(path, Path):
            stream.flush()
            os.fsync(stream.fileno())
    _rename(draft, path)


def copy_whole(source: StoredPath, target: StoredPath) -> None:
    """Between any two file systems."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_of(target)
    with source.open("rb") as reading, draft.open("wb") as writing:
        shutil.copyfileobj(reading, writing, 1 << 22)
    _rename(draft, target)


def move_whole(source: Path, target: StoredPath) -> None:
    """A local target must be on the source's disk."""
    if isinstance(target, Path):
        with source.open("rb") as stream:
            os.fsync(stream.fileno())
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)
    else:
        copy_whole(source, target)
        source.unlink()


def remove_tree(folder: StoredPath) -> None:
    with suppress(FileNotFoundError):
        if isinstance(folder, Path):
            shutil.rmtree(folder)
        else:
            folder.fs.rm(folder.path, recursive=True)


def _draft_of(path: StoredPath) -> StoredPath:
    """Spark and `parquet_files` pass over names that start with a dot."""
    return path.with_name(f".{path.name}.{uuid4().hex[:8]}.part")


def _rename(source: StoredPath, target: StoredPath) -> None:
    if isinstance(source, Path):
        source.replace(str(target))
    else:
        source.fs.mv(source.path, str(target))
