"""Whether a signal, and so a rule, shows a symptom, a stressor, age or context."""

from collections.abc import Iterable, Mapping
from typing import get_args

from rcm.prediction.results import Role
from rcm.settings.section import fold
from rcm.settings.signals import SignalSettings
from rcm.signals.profile import Profile
from rcm.signals.signal import Signal
from rcm.text import words_of

RAISES_CASES: tuple[Role, ...] = ("symptom", "stressor")

_NOT_GIVEN = SignalSettings()
_STRESSOR_WORDS = frozenset(
    {
        *("load", "overload", "demand", "duty", "throughput", "feed", "setpoint", "setting"),
        *("ambient", "outdoor", "outside", "weather", "wind", "humidity", "air"),
        *("grade", "product", "recipe", "regime"),
    }
)


def named_as_stressor(name: str) -> bool:
    return bool(words_of(name) & _STRESSOR_WORDS)


def strongest(roles: Iterable[Role]) -> Role:
    """A rule is what its most telling condition is."""
    return min(roles, key=get_args(Role).index)


class Roles:
    """The engineer's word where there is one; otherwise the signal's kind and name decide."""

    def __init__(self, settings: Mapping[str, SignalSettings]) -> None:
        self._settings = {fold(name): each for name, each in settings.items()}

    def settings(self, source: str) -> SignalSettings:
        return self._settings.get(fold(source)) or _NOT_GIVEN

    def ignored(self, source: str) -> bool:
        return self.settings(source).role == "ignore"

    def of_sensor(self, sensor: str) -> Role:
        role = self.settings(sensor).role
        if role and role != "ignore":
            return role
        return "stressor" if named_as_stressor(sensor) else "symptom"

    def of(self, signal: Signal, profile: Profile) -> Role:
        if signal.kind == "age":
            return "age"
        if self.settings(signal.source).role is None:
            if signal.kind in ("attribute", "category"):
                return "context"
            if signal.from_sensor and profile.habits[signal.source].kind == "meter":
                return "age"
            if not signal.from_sensor:
                return "symptom"
        return self.of_sensor(signal.source)
