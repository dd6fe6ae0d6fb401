"""weblode.toml, as typed groups."""

import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, ValidationError
from pydantic_core import ErrorDetails

from weblode.crawl.settings import CrawlSettings
from weblode.digest.settings import DigestSettings
from weblode.errors import WeblodeError
from weblode.files.text import decode
from weblode.live.settings import LiveSettings
from weblode.logs.settings import LogSettings
from weblode.operating.settings import AlertSettings, RetentionSettings
from weblode.recommend.settings import RecommendSettings
from weblode.report.settings import ReportSettings
from weblode.settings_group import PostgresUrl, SettingsGroup
from weblode.shape.settings import ShapeSettings
from weblode.storage.settings import StorageSettings
from weblode.warehouse.settings import WarehouseSettings
from weblode.watch.settings import WatchSettings


class InterestSettings(SettingsGroup):
    window_days: int = Field(30, ge=1, le=366)
    """Days of reading, through the day being made, that interests and keyword pairs come from."""
    half_life_days: PositiveFloat = 14
    """A page read this many days ago counts half."""
    keywords_per_page: PositiveInt = 10
    """Keywords kept for each page."""
    keywords_per_user: PositiveInt = 100
    """Read keywords kept for each reader."""
    interests_per_user: PositiveInt = 200
    """Read and related keywords kept for each reader."""
    smoothing: float = Field(5, ge=0)
    """The k of relatedness. At 0, two words that met once on one page are wholly related."""
    neighbours: PositiveInt = 50
    """Related keywords kept for each keyword."""
    vocabulary: PositiveInt = 100_000
    """The most frequent keywords that may form pairs. With `neighbours`, it bounds the driver's memory."""


class SparkSettings(SettingsGroup):
    master: str = "local[*]"
    """Where Spark computes, such as `spark://master:7077`, `yarn` or `k8s://https://api:6443`."""
    executor_python: str | None = None
    """On a cluster, the executors' Python. By default it has the same path as the driver's."""
    driver_memory: str = Field("3g", pattern=r"^[1-9]\d*[mMgG]$")
    """The limit of the driver's Java heap."""
    conf: dict[str, str | int | float | bool] = Field(default={})
    """Further Spark properties, with quoted names. They win over Weblode's own."""


class AirflowSettings(SettingsGroup):
    database: PostgresUrl | None = None
    """PostgreSQL for the Airflow that `weblode up` starts. By default it uses SQLite, in the home."""


class CheckSettings(SettingsGroup):
    pandas_rows: int = Field(2_000_000, ge=0)
    """A table with more rows than this is checked on Spark."""


class Settings(SettingsGroup):
    zone: ZoneInfo = ZoneInfo("Asia/Shanghai")
    """The time zone whose calendar days the pipelines make."""
    logs: LogSettings = LogSettings()
    crawl: CrawlSettings = CrawlSettings()
    interests: InterestSettings = InterestSettings()
    watch: WatchSettings = WatchSettings()
    digest: DigestSettings = DigestSettings()
    report: ReportSettings = ReportSettings()
    shape: ShapeSettings = ShapeSettings()
    recommend: RecommendSettings = RecommendSettings()
    live: LiveSettings = LiveSettings()
    checks: CheckSettings = CheckSettings()
    spark: SparkSettings = SparkSettings()
    alerts: AlertSettings = AlertSettings()
    retention: RetentionSettings = RetentionSettings()
    storage: StorageSettings = StorageSettings()
    airflow: AirflowSettings = AirflowSettings()
    warehouse: WarehouseSettings = WarehouseSettings()


def load_settings(path: Path) -> Settings:
    """A missing file means the defaults."""
    if not path.exists():
        return Settings()
    try:
        return Settings.model_validate(tomllib.loads(_as_typed(decode(path.read_bytes()))))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise WeblodeError(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise WeblodeError(f"{path}: " + "; ".join(map(_explain, error.errors()))) from None


def _as_typed(text: str) -> str:
    """Text that was copied from a page has wide or non-breaking spaces, and some editors end lines with CR alone."""
    return re.sub(r"\r\n?", "\n", text).replace("\u00a0", " ").replace("\u3000", " ")


def _explain(error: ErrorDetails) -> str:
    name = ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        return f"{name}: {error['msg']}"
    known = _names(Settings)
    last = str(error["loc"][-1]).lower()
    close = [k for k in known if k.rpartition(".")[2] == last] or get_close_matches(name.lower(), known, n=1)
    return f"there is no setting {name}" + (f" (did you mean {close[0]}?)" if close else "")


def _names(group: type[BaseModel], prefix: str = "") -> list[str]:
    names = []
    for name, field in group.model_fields.items():
        names.append(prefix + name)
        default: Any = field.default
        if isinstance(default, BaseModel):
            names += _names(type(default), f"{prefix}{name}.")
    return names
