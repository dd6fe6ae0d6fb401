from weblode.settings_group import SettingsGroup


class ReportSettings(SettingsGroup):
    pass
