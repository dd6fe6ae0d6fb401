"""The `[recommend]` table of weblode.toml."""

from weblode.settings_group import SettingsGroup


class RecommendSettings(SettingsGroup):
    """Where a repository's items and events come from, and how lists are made of them."""
