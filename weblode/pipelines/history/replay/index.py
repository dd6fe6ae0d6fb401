"""Finds captures by address and time, in a SQLite copy of the archive's index that leaves out readers' visits."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import pyarrow.compute as pc

from weblode.base.filesystem.files import StoredPath, dataset, modified_at
from weblode.base.urls import page_key
from weblode.content.archive.archive import Archive
from weblode.content.archive.index import IS_OWN_ROW
from weblode.content.archive.messages import HTML_TYPES

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS sources (id INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS listed (folder_changed_at INTEGER);
CREATE TABLE IF NOT EXISTS captures (
    key, failed, second, url, status, media_type, location, file, offset, size, source,
    PRIMARY KEY (key, failed, second, url, source, offset)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS sites (source, site, pages, first, last);
"""
_COLUMNS = ("url", "captured_at", "status", "media_type", "location", "file", "offset", "size")
_SELECT = "SELECT url, second, status, media_type, location, file, offset, size FROM captures WHERE key = ?"
_SHOWN = (pc.field("purpose") != "visit") & IS_OWN_ROW
_NEIGHBOURS = 8  # on each side of a moment; more than one, for ties and for redirects that were already followed
_SETTLED_NS = 2 * 10**9  # a folder's clock is coarse, so a change this recent may hide a second one
_BUSY_SECONDS = 600


class Snapshot(NamedTuple):
    """One capture, to the second."""

    url: str
    captured_at: datetime
    status: int
    media_type: str
    location: str | None
    file: str
    offset: int
    size: int


class Site(NamedTuple):
    name: str
    captures: int
    first: datetime
    last: datetime


class ReplayIndex:
    """Every look-up first takes in the index files that are new. The database may be deleted at any time."""

    def __init__(self, archive: Archive, cache: Path) -> None:
        self._archive = archive
        self._path = cache / "replay-1.db"  # the number is the schema's

    def near(self, url: str, moment: datetime) -> list[Snapshot]:
        """Nearest first. An error page comes after all others, unless it is the very capture asked for."""
        second = int(moment.timestamp())
        found = []
        with self._connection() as database:
            for failed in (False, True):
                for side in ("second <= ? ORDER BY second DESC", "second > ? ORDER BY second"):
                    query = f"{_SELECT} AND failed = ? AND {side} LIMIT {_NEIGHBOURS}"
                    for row in database.execute(query, (page_key(url), failed, second)):
                        distance, is_other = abs(row[1] - second), row[0] != url
                        found.append(((failed and (distance > 0 or is_other), distance, failed, is_other), row))
        return [_snapshot(row) for _, row in sorted(found, key=lambda pair: pair[0])]

    def captures(self, url: str) -> list[Snapshot]:
        """Oldest first."""
        with self._connection() as database:
            return [_snapshot(row) for row in database.execute(f"{_SELECT} ORDER BY second, url", (page_key(url),))]

    def pages_under(self, url: str, after: str, limit: int) -> list[tuple[str, int, datetime]]:
        """Each page whose address goes on from `url` and sorts after `after`, with its captures and the latest."""
        query = f"""
            SELECT url, COUNT(*), MAX(second) FROM captures
            WHERE key > ? AND key < ? AND status = 200 AND media_type IN {HTML_TYPES} GROUP BY key ORDER BY key LIMIT ?
        """
        with self._connection() as database:
            rows = database.execute(query, (max(page_key(url), page_key(after)), page_key(url) + "\x7f", limit))
            return [(page, count, _moment(last)) for page, count, last in rows]

    def sites(self, limit: int, under: str = "") -> list[Site]:
        """Those with the most captures of pages; with `under`, only that site's subdomains."""
        query = """
            SELECT site, SUM(pages), MIN(first), MAX(last) FROM sites
            WHERE :under = '' OR SUBSTR(site, -LENGTH(:under) - 1) = '.' || :under
            GROUP BY site ORDER BY 2 DESC, 1 LIMIT :limit
        """
        with self._connection() as database:
            rows = database.execute(query, {"under": under, "limit": limit})
            return [Site(name, pages, _moment(first), _moment(last)) for name, pages, first, last in rows]

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None)) as database:
            database.executescript(_SCHEMA)
            folder = self._archive.folder / "index"
            changed_at = int(modified_at(folder) * 1e9) if folder.exists() else 0
            if database.execute("SELECT * FROM listed").fetchone() != (changed_at,):
                self._update(database, changed_at)
            yield database

    def _update(self, database: sqlite3.Connection, changed_at: int) -> None:
        is_settled = abs(time.time_ns() - changed_at) > _SETTLED_NS
        with database:
            database.execute("BEGIN IMMEDIATE")
            files = {path.name: path for path in self._archive.index_files()}
            known = dict(database.execute("SELECT name, id FROM sources"))
            if gone := ",".join(str(source) for name, source in known.items() if name not in files):
                for table, column in (("captures", "source"), ("sites", "source"), ("sources", "id")):
                    database.execute(f"DELETE FROM {table} WHERE {column} IN ({gone})")
            for name in sorted(files.keys() - known.keys()):
                _add(database, files[name])
            database.execute("DELETE FROM listed")
            database.execute("INSERT INTO listed VALUES (?)", (changed_at if is_settled else None,))


def _add(database: sqlite3.Connection, path: StoredPath) -> None:
    source = database.execute("INSERT INTO sources (name) VALUES (?)", (path.name,)).lastrowid
    table = dataset([path]).to_table(list(_COLUMNS), _SHOWN)
    table = table.set_column(1, "second", pc.divide(table["captured_at"].cast("int64"), 10**6))
    rows, pages = [], dict[str, list[int]]()
    for url, second, status, media_type, location, *place in zip(*table.to_pydict().values(), strict=True):
        key = page_key(url)
        if location and page_key(location) == key:  # it leads to its own key, and so could only loop
            continue
        failed = not location and not 200 <= status < 206
        rows.append((key, failed, second, url, status, media_type, location, *place, source))
        if status == 200 and media_type in HTML_TYPES:
            pages.setdefault(key.partition("/")[0], []).append(second)
    database.executemany(f"INSERT OR IGNORE INTO captures VALUES (?{', ?' * 10})", rows)
    sites = ((source, site, len(seconds), min(seconds), max(seconds)) for site, seconds in pages.items())
    database.executemany("INSERT INTO sites VALUES (?, ?, ?, ?, ?)", sites)


def _snapshot(row: tuple) -> Snapshot:
    return Snapshot(row[0], _moment(row[1]), *row[2:])


def _moment(second: int) -> datetime:
    return datetime.fromtimestamp(second, UTC)
