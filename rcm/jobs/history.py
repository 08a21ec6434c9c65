"""What happened to each asset, from the stored logs and the settings in force."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from rcm.errors import RcmError
from rcm.history.build import build_history
from rcm.history.results import History
from rcm.jobs.plant import Plant
from rcm.settings.section import fold


def load_history(plant: Plant, until: datetime | None = None) -> History:
    return build_history(plant.store.logs(until), plant.settings, until)


def only_modes(history: History, wanted: Sequence[str]) -> History:
    """The history with the modes named, or with all. `bearing` names `pump/bearing` too."""
    if not history.modes:
        raise RcmError(
            "There are no failure modes yet. Add failures with `rcm ingest failures FILE` or "
            "`rcm ingest work-orders FILE`, or describe one under [modes.NAME] in rcm.toml."
        )
    kept: set[str] = set()
    for name in wanted:
        exact = [mode for mode in history.modes if fold(mode) == fold(name)]
        found = exact or [mode for mode in history.modes if fold(mode).endswith(f"/{fold(name)}")]
        if not found:
            raise RcmError(f"There is no mode {name!r}. The modes are {', '.join(history.modes)}.")
        kept.update(found)
    modes = {name: mode for name, mode in history.modes.items() if name in kept or not wanted}
    return replace(history, modes=modes)
