"""Reading rcm.toml."""

import tomllib
from pathlib import Path

from rcm.settings.automation import RunSettings
from rcm.settings.history import HistorySettings
from rcm.settings.modes import ModeSettings
from rcm.settings.section import Section
from rcm.settings.signals import MiningSettings, SignalSettings
from rcm.settings.site import SiteSettings


class Settings(Section):
    site: SiteSettings = SiteSettings()
    modes: dict[str, ModeSettings] = {}
    signals: dict[str, SignalSettings] = {}
    history: HistorySettings = HistorySettings()
    mining: MiningSettings = MiningSettings()
    run: RunSettings = RunSettings()


def load_settings(path: Path) -> Settings:
    return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
