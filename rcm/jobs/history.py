"""What happened to each asset, from the stored logs and the settings in force."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from rcm.errors import RcmError
from rcm.history.build import build_history
from rcm.history.results import History
from rcm.jobs.arguments import chosen_modes
from rcm.jobs.plant import Plant
from rcm.progress import progress


def load_history(plant: Plant, until: datetime | None = None) -> History:
    with progress("Reading the records"):
        history = build_history(plant.store.logs(until), plant.settings, until)
    if history.unmatched and until is not None:
        load_history(plant)  # What they name may only be later.
    elif history.unmatched and history.end is not None:
        found = " ".join(history.unmatched[:5])
        raise RcmError(f"rcm.toml: {found} Correct or remove the entry, or ingest what it names.")
    return history


def only_modes(history: History, wanted: Sequence[str]) -> History:
    """The history with the modes named, or with all."""
    chosen = chosen_modes(wanted, history.modes)
    return replace(history, modes={name: history.modes[name] for name in chosen})
