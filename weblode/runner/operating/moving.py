"""Moves a home's ledger and warehouse from SQLite to PostgreSQL. Until the settings name it, it is safe to repeat."""

import re
import tomllib
from contextlib import suppress

from pydantic import ValidationError
from sqlalchemy import Engine, MetaData, Table, delete, insert, select

from weblode.base.errors import WeblodeError
from weblode.base.filesystem.files import write_whole
from weblode.base.formats.text import decode
from weblode.home import Home
from weblode.settings.group import cause_of
from weblode.settings.warehouse import WarehouseSettings
from weblode.tables.catalog.tables import TABLES
from weblode.tables.lake import table_folder
from weblode.tables.warehouse.database import open_postgres
from weblode.tables.warehouse.dialects import exclusive
from weblode.tables.warehouse.lease import every_lease
from weblode.tables.warehouse.ledger import Ledger
from weblode.tables.warehouse.loading import load, loaded_runs
from weblode.tables.warehouse.schema import runs
from weblode.tables.warehouse.sqlite_file import delete_database

ROWS_PER_STATEMENT = 10_000


def move_to_postgres(home: Home, url: str) -> int:
    """Gives the number of runs that were moved. It waits for those that are under way."""
    if home.settings().warehouse.url:
        raise WeblodeError(f"The warehouse is in PostgreSQL already: see [warehouse] url in {home.settings_file}.")
    settings_text = _settings_with(home, url)
    ledger, target = Ledger(home), open_postgres(url)
    with every_lease(ledger.engine):
        moved = _copy_ledger(ledger.engine, target)
        for table in TABLES.values():  # from the lake, whose types SQLite does not keep
            loaded = loaded_runs(ledger.engine, table)
            for day, run_id in ledger.published_runs(table.name).items():
                if run_id in loaded:
                    load(target, table, run_id, table_folder(home, table.name, day, run_id))
        write_whole(home.settings_file.resolve(), settings_text.encode())
        delete_database(home.warehouse)  # it names readers, and a process that was waiting must not go on with it
    delete_database(home.warehouse)  # releasing the leases has made an empty one
    return moved


def _copy_ledger(source: Engine, target: Engine) -> int:
    ours, theirs = _tables(source), _tables(target)
    if own := ours.keys() - theirs.keys():
        raise WeblodeError(f"Weblode did not make the table {min(own)} in the SQLite file. Move it out, or drop it.")
    kept = [table for name, table in theirs.items() if name in ours and name != "migrations"]
    with source.connect() as reading, exclusive(target) as writing:
        run_ids = set(reading.scalars(select(runs.c.run_id)))
        if set(writing.scalars(select(runs.c.run_id))) - run_ids:
            raise WeblodeError(f"{target.url} holds the runs of another home. Name an empty database.")
        for table in reversed(kept):  # what an interrupted move left
            writing.execute(delete(table))
        for table in kept:
            if table.name not in ("leases", "loads") and not table.name.startswith("stored_"):
                for rows in reading.execute(select(ours[table.name])).mappings().partitions(ROWS_PER_STATEMENT):
                    writing.execute(insert(table), list(map(dict, rows)))
    return len(run_ids)


def _tables(engine: Engine) -> dict[str, Table]:
    """Each after those that it refers to."""
    metadata = MetaData()
    metadata.reflect(engine)
    return {table.name: table for table in metadata.sorted_tables}


def _settings_with(home: Home, url: str) -> str:
    """The text of weblode.toml with the one line added, and its comments kept."""
    try:
        WarehouseSettings(url=url)
    except ValidationError as error:
        raise WeblodeError(f"The address cannot be used: {cause_of(error.errors()[0])}.") from None
    text = "\n".join(decode(home.settings_file.read_bytes()).splitlines()) if home.settings_file.exists() else ""
    line, header = f'url = "{url}"', re.search(r"^\s*\[\s*warehouse\s*\].*", text, re.MULTILINE)
    text = (
        f"{text[: header.end()]}\n{line}{text[header.end() :]}\n"
        if header
        else f"{text}\n\n[warehouse]\n{line}\n".lstrip()
    )
    with suppress(tomllib.TOMLDecodeError, KeyError):
        if tomllib.loads(re.sub("[\u00a0\u3000]", " ", text))["warehouse"]["url"] == url:
            return text
    raise WeblodeError(f"The address cannot be added to {home.settings_file}. Write `[warehouse]` there as a table.")
