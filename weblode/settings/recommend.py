"""The `[recommend]` table of weblode.toml."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from weblode.settings.group import Encoding, PostgresUrl, SettingsGroup


class RecommendSettings(SettingsGroup):
    """Where a repository's items and events come from, and how lists are made of them."""

    items: str | None = None
    """A file of all the items, as JSON Lines or CSV: absolute, or relative to the home."""
    oai_url: str | None = Field(default=None, pattern=r"^https?://[^\s?#@]+$")
    """Where to harvest the items by OAI-PMH, such as `https://repository.example.edu/server/oai/request`."""
    oai_set: str | None = None
    """The one set to harvest, such as `col_123456789_2`."""
    rest_url: str | None = Field(default=None, pattern=r"^(https?://[^\s?#@]+)?$")
    """DSpace's REST API, for a harvest's UUIDs. By default it is `/server/api` beside `oai_url`; `""` is none."""
    full_harvest_days: PositiveInt = 1
    """Days between full harvests. The others ask only for changes, and so miss items deleted without a trace."""
    dspace_database: PostgresUrl | None = None
    """DSpace's own database, such as `postgresql://reader@db.example.edu/dspace`. The password is in `PGPASSWORD`."""
    events: tuple[Annotated[str, Field(pattern=r"[^./]")], ...] = ()
    """Patterns of event files, DSpace statistics exports and DSpace logs: absolute, in the home or on `hdfs://`."""
    encoding: Encoding | None = None
    """The encoding of those files and of `items`, such as `gbk`. By default it is detected."""
    query_encoding: Encoding = "utf-8"
    """The charset behind percent-encoded search terms. It cannot be detected: `%D2%BD` is valid in both usual ones."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """How to read a date such as 01/02/2026: `dmy` for 1 February, `mdy` for January 2."""
    bot_items_per_minute: int = Field(default=30, ge=0)
    """Whoever opens this many different items within 60 seconds is a bot on that day. 0 turns it off."""
    blocked: tuple[str, ...] = ()
    """Items, collections and types that are never offered, such as `["123456789/42", "Dataset"]`."""
    collections: tuple[str, ...] = ()
    """If any are named, only items of these collections are offered."""
    types: tuple[str, ...] = ()
    """If any are named, only items of these types are offered, such as `["Thesis", "Article"]`."""
    method: Literal["blend", "keywords"] = "blend"
    """`keywords` ranks by the keyword model alone."""
    keywords_per_user: PositiveInt = 50
    """Keywords kept in each reader's model."""
    factors: int = Field(default=64, ge=1, le=512)
    """The rank of ALS. Twice as many take four to eight times as long to fit."""
    evaluation_readers: int = Field(default=2000, ge=0)
    """The most readers that an evaluation scores. It fits the model a second time; 0 turns it off."""

    @field_validator("events", mode="before")
    @classmethod
    def _one_or_several(cls, patterns: object) -> object:
        return (patterns,) if isinstance(patterns, str) else patterns

    @model_validator(mode="after")
    def _at_most_one_source(self) -> Self:
        if sum(map(bool, (self.items, self.oai_url, self.dspace_database))) > 1:
            raise ValueError("set only one of items, oai_url and dspace_database")
        return self

    @property
    def has_source(self) -> bool:
        return bool(self.items or self.oai_url or self.dspace_database)
