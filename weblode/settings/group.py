"""The base of every table in weblode.toml, and the types that several have."""

import codecs
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict
from pydantic_core import ErrorDetails


class SettingsGroup(BaseModel):
    """Fields' docstrings become docs/settings.md. An unknown name is an error, so a typo cannot pass as a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


def cause_of(fault: ErrorDetails) -> str:
    """Without the words that pydantic puts before a validator's own."""
    return fault["msg"].removeprefix("Value error, ")


def _is_encoding(encoding: str) -> str:
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise ValueError("not an encoding; usual ones are utf-8, gbk, big5 and utf-16") from None
    return encoding


def _is_postgres(url: str) -> str:
    parts = urlsplit(url)
    if parts.password or "password=" in parts.query:
        raise ValueError("leave the password out, and put it in PGPASSWORD or ~/.pgpass")
    if parts.scheme not in ("postgresql", "postgres") or not parts.path.strip("/"):
        raise ValueError("write it as postgresql://user@host:5432/database")
    return url


PostgresUrl = Annotated[str, AfterValidator(_is_postgres)]
Encoding = Annotated[str, AfterValidator(_is_encoding)]
