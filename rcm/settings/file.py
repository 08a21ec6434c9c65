"""Reading rcm.toml."""

import tomllib
from pathlib import Path

from pydantic import Field, ValidationError, field_validator

from rcm.errors import RcmError
from rcm.settings.automation import RunSettings
from rcm.settings.history import HistorySettings
from rcm.settings.modes import ModeSettings
from rcm.settings.orders import OrderSettings
from rcm.settings.problems import describe
from rcm.settings.section import Section, fold
from rcm.settings.signals import MiningSettings, SignalSettings
from rcm.settings.site import SiteSettings
from rcm.settings.vocabulary import Vocabulary


class Settings(Section):
    site: SiteSettings = SiteSettings()
    modes: dict[str, ModeSettings] = Field(default_factory=dict)
    signals: dict[str, SignalSettings] = Field(default_factory=dict)
    history: HistorySettings = HistorySettings()
    orders: OrderSettings = OrderSettings()
    vocabulary: Vocabulary = Vocabulary()
    mining: MiningSettings = MiningSettings()
    run: RunSettings = RunSettings()

    @field_validator("modes")
    @classmethod
    def _one_table_each(cls, modes: dict[str, ModeSettings]) -> dict[str, ModeSettings]:
        """Otherwise one of two tables would be passed over without a word."""
        titles: dict[str, str] = {}
        claims: dict[tuple[str, str], str] = {}
        for title, table in modes.items():
            if (other := titles.setdefault(fold(title), title)) != title:
                raise ValueError(f"{other!r} and {title!r} are one name. Merge their tables.")
            scope = repr(sorted((table.applies_to or {}).items())) + title.rpartition("/")[0]
            for name in table.logged_as:
                if (other := claims.setdefault((fold(name), scope), title)) != title:
                    raise ValueError(
                        f"{other!r} and {title!r} are both logged as {name!r} on the same assets. "
                        "Give each its own logged_as or applies_to."
                    )
        return modes


def load_settings(path: Path) -> Settings:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise RcmError(f"{path}, line {line}: This is not UTF-8. Save it as UTF-8.") from None
    return parse_settings(text, str(path))


def parse_settings(text: str, name: str = "rcm.toml") -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise RcmError(
            f'{name}: {error}. Text and durations go in quotes ("7d"), numbers have no separators, '
            'a name with a space or a slash is quoted ([modes."pump/bearing"]), and each table '
            "and key appears once."
        ) from None
    except ValidationError as error:
        problems = describe(error, Settings, text)
        raise RcmError("\n".join(f"{name}, {problem}" for problem in problems)) from None
