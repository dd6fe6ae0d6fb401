"""The `[alerts]` and `[retention]` tables of weblode.toml."""

from pydantic import Field, PositiveInt

from weblode.settings_group import SettingsGroup


class AlertSettings(SettingsGroup):
    """Who hears of a task that failed for good, or of a late day. Each alert is also a line of `alerts.log`."""

    deadline_hours: float = Field(7, ge=0, le=24)
    """A daily pipeline is late if it has not finished this many hours after the day's end. 0 turns that off."""
    notifier: str = Field("", pattern=r"^(\w+(\.\w+)+)?$")
    """One of Airflow's notifiers, such as `airflow.providers.smtp.notifications.smtp.SmtpNotifier`."""
    notifier_arguments: dict[str, str | int | float | bool | list[str]] = Field(default={})
    """The notifier's arguments. In them, `{{ message }}` stands for the alert's text and `{{ day }}` for its day."""


class RetentionSettings(SettingsGroup):
    """What the `maintenance` DAG deletes."""

    unpublished_days: PositiveInt = 3
    """A run that failed or was abandoned is deleted this many days after it started."""
    replaced_days: PositiveInt = 14
    """A run is deleted this many days after another replaced it. Until then, `weblode rollback` can restore it."""
    lake_days: dict[str, PositiveInt] = Field(default={})
    """For each pipeline named, the published days to keep, such as `{ interests = 400 }`. By default, all."""
    archive_days: PositiveInt | None = None
    """A WARC file is deleted once all its captures are older, and no published table names it. By default, never."""
    task_log_days: PositiveInt = 90
    """How long the home keeps Airflow's logs."""
