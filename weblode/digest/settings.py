from weblode.settings_group import SettingsGroup


class DigestSettings(SettingsGroup):
    pass
