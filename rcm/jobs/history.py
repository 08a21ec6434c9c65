"""What happened to each asset, from the stored logs and the settings in force."""

from datetime import datetime

from rcm.history.build import build_history
from rcm.history.results import History
from rcm.jobs.plant import Plant


def load_history(plant: Plant, until: datetime | None = None) -> History:
    return build_history(plant.store.logs(until), plant.settings, until)
