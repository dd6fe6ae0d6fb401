from weblode.settings_group import SettingsGroup


class WatchSettings(SettingsGroup):
    pass
