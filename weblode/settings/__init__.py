"""weblode.toml, as typed groups."""

import os
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails

from weblode.base.errors import WeblodeError
from weblode.base.formats.text import decode
from weblode.base.messages import _
from weblode.settings.airflow import AirflowSettings
from weblode.settings.alarms import Alarm
from weblode.settings.alerts import AlertSettings
from weblode.settings.brief import BriefSettings
from weblode.settings.checks import CheckSettings
from weblode.settings.crawl import CrawlSettings
from weblode.settings.delivery import Delivery
from weblode.settings.digest import DigestSettings
from weblode.settings.group import Encoding, SettingsGroup, cause_of
from weblode.settings.interests import InterestSettings
from weblode.settings.live import LiveSettings
from weblode.settings.logs import LogSettings
from weblode.settings.recommend import RecommendSettings
from weblode.settings.report import ReportSettings
from weblode.settings.retention import RetentionSettings
from weblode.settings.segments import Segments
from weblode.settings.shape import ShapeSettings
from weblode.settings.spark import SparkSettings
from weblode.settings.storage import StorageSettings
from weblode.settings.warehouse import WarehouseSettings
from weblode.settings.watch import WatchSettings


class Settings(SettingsGroup):
    zone: ZoneInfo = ZoneInfo("Asia/Shanghai")
    """The time zone whose calendar days the pipelines make."""
    list_encoding: Encoding | None = None
    """The encoding of every text file in `lists/`, such as `big5`. By default each one's is detected."""
    logs: LogSettings = LogSettings()
    crawl: CrawlSettings = CrawlSettings()
    interests: InterestSettings = InterestSettings()
    segments: Segments = ()
    watch: WatchSettings = WatchSettings()
    digest: DigestSettings = DigestSettings()
    report: ReportSettings = ReportSettings()
    brief: BriefSettings = BriefSettings()
    delivery: tuple[Delivery, ...] = ()
    alarms: tuple[Alarm, ...] = ()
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

    @field_validator("delivery")
    @classmethod
    def _each_channel_once(cls, delivery: tuple[Delivery, ...]) -> tuple[Delivery, ...]:
        if len({each.channel for each in delivery}) < len(delivery):
            raise ValueError("two channels have the same name")
        return delivery

    @field_validator("alarms")
    @classmethod
    def _someone_is_told(cls, alarms: tuple[Alarm, ...], info: ValidationInfo) -> tuple[Alarm, ...]:
        if alarms and "delivery" in info.data:  # or its own error is reported
            known = {each.channel for each in info.data["delivery"]}
            if unknown := {channel for alarm in alarms for channel in alarm.channels} - known:
                raise ValueError(_("no [[delivery]] has the channel %(channel)s", channel=min(unknown)))
            if not known:
                raise ValueError(_('nobody would be told. Add [[delivery]] with channel = "team"'))
        return alarms


def load_settings(path: Path) -> Settings:
    """A missing file means the defaults. From here on, this process spells URLs as the settings say."""
    settings = _read(path) if path.exists() else Settings()
    os.environ.update(settings.crawl.environment)
    return settings


def _read(path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(as_typed(decode(path.read_bytes()))))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise WeblodeError(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise WeblodeError(f"{path}: " + "; ".join(map(_explain, error.errors()))) from None


def as_typed(text: str) -> str:
    """Text that was copied from a page has wide or non-breaking spaces, and some editors end lines with CR alone."""
    return re.sub(r"\r\n?", "\n", text).replace("\u00a0", " ").replace("\u3000", " ")


def _explain(error: ErrorDetails) -> str:
    name = ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        return f"{name}: {cause_of(error)}"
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
