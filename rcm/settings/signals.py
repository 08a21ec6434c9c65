"""The [signals.*] and [mining] tables."""

from typing import Literal

from pydantic import Field

from rcm.settings.section import Duration, Section


class SignalSettings(Section):
    """What the engineer knows of a sensor, an event code or an asset attribute."""

    role: Literal["symptom", "stressor", "age", "context", "ignore"] | None = None
    unit: str | None = None
    limits: tuple[float, ...] = ()  # alarm levels, preferred as thresholds where they fit


class MiningSettings(Section):
    running: str | None = None  # a condition such as "speed >= 100" or "state is running"
    start_up: Duration | None = None
    max_rules: int = Field(default=3, ge=1, le=20)
    scheduler: str | None = None  # the address of a Dask scheduler
