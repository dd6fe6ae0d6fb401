from weblode.settings_group import SettingsGroup


class ShapeSettings(SettingsGroup):
    pass
