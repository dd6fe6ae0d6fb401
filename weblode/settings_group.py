"""The base of every table in weblode.toml."""

from pydantic import BaseModel, ConfigDict


class SettingsGroup(BaseModel):
    """Fields' docstrings become docs/settings.md. An unknown name is an error, so a typo cannot pass as a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
