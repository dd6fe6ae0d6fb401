"""The `[live]` table of weblode.toml."""

from weblode.settings_group import SettingsGroup


class LiveSettings(SettingsGroup):
    """The stream, the live lists and the service."""
