"""The [run] table."""

from rcm.settings.section import PositiveDuration, Section


class RunSettings(Section):
    retrain_every: PositiveDuration | None = None
