"""The [run] table."""

from rcm.durations import DAY
from rcm.settings.section import PositiveDuration, Section

MISSED_READINGS = 3  # before a sensor is stale, however long `stale_after` has been over


class RunSettings(Section):
    retrain_every: PositiveDuration | None = None  # of new data; by default rules never change
    # Exports tend to come daily, however often the sensors are read. This allows for a late one.
    stale_after: PositiveDuration = 2 * DAY
