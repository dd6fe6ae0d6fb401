"""The logs in the home: Airflow's tasks', its parts' and the alerts."""

import mmap
import os
import re
import shutil
from contextlib import suppress
from datetime import datetime
from json import dumps
from pathlib import Path
from urllib.parse import quote, quote_plus

from weblode.base.filesystem.files import write_whole
from weblode.home import Home
from weblode.runner.operating.alerts import ALERTS_FILE

_ROTATED = "parts"  # the folder of what the parts of `weblode up` wrote on earlier days


def prune_logs(home: Home, now: datetime, before: datetime, dry_run: bool) -> int:
    """Counts the files that went."""
    root = home.airflow / "logs"
    if not dry_run:
        for path in root.glob("*.log"):
            _rotate(path, root / _ROTATED / f"{path.stem}-{now:%Y%m%dT%H%M%S%f}.log")
        _drop_alerts(home.path / ALERTS_FILE, before)
    old = [path for path in root.glob("*/**/*.log") if path.is_file() and path.stat().st_mtime < before.timestamp()]
    for path in () if dry_run else old:
        path.unlink()
        with suppress(OSError):  # the first folder that is not empty ends it
            for folder in path.relative_to(root).parents[:-1]:
                (root / folder).rmdir()
    return len(old)


def erase_from_logs(home: Home, user: str, urls: list[str]) -> None:
    """Writes stars over the id where it is quoted or a query's value, and over these addresses. Open logs stay open."""
    escaped = dumps(user)[1:-1]
    spellings = {user, escaped, dumps(escaped)[1:-1], quote_plus(user), quote(quote_plus(user))}
    id_pattern = rf"""(?:["']|\b(?:id|q|after)=|%3[Ff]id%3[Dd])({_any_of(spellings)})(?![^\\"'&%\s])"""
    patterns = [id_pattern, *([rf"""({_any_of(set(urls))})(?![^\\"',\s])"""] if urls else [])]
    for path in [*home.path.glob(ALERTS_FILE), *(home.airflow / "logs").glob("**/*.log")]:
        if path.is_file() and (was := path.stat()).st_size:
            with path.open("r+b") as stream, mmap.mmap(stream.fileno(), 0) as text:
                for start, end in [found.span(1) for each in patterns for found in re.finditer(each.encode(), text)]:
                    text[start:end] = b"*" * (end - start)
            if path.stat().st_size == was.st_size:
                os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))  # retention goes by it


def _any_of(texts: set[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, reverse=True)))


def _rotate(path: Path, target: Path) -> None:
    """Copies and empties it, since its writer keeps it open and appends."""
    if path.stat().st_size:
        target.parent.mkdir(exist_ok=True)
        shutil.copy2(path, target)
        os.truncate(path, 0)


def _drop_alerts(path: Path, before: datetime) -> None:
    """Each line starts with its day."""
    lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    if lines and lines[0] < (first_kept := f"{before:%Y-%m-%d}".encode()):
        write_whole(path, b"".join(line for line in lines if line >= first_kept))
