"""The `[warehouse]` table of weblode.toml."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, PositiveInt

from weblode.settings_group import SettingsGroup


def _is_postgres(url: str) -> str:
    parts = urlsplit(url)
    if parts.password or "password=" in parts.query:
        raise ValueError("leave the password out of the settings: docs/cluster.md names the variable that holds it")
    if parts.scheme not in ("postgresql", "postgres") or not parts.path.strip("/"):
        raise ValueError("write it as postgresql://user@host:5432/database")
    return url


PostgresUrl = Annotated[str, AfterValidator(_is_postgres)]


class WarehouseSettings(SettingsGroup):
    url: PostgresUrl | None = None
    """PostgreSQL, such as `postgresql://weblode@db:5432/weblode`. By default the warehouse is SQLite, in the home."""
    user_days: PositiveInt = 7
    """How many of the latest published days of each per-user table the warehouse holds. The lake holds them all."""
