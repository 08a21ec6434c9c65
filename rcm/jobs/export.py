"""`rcm export`: the worksheet, draft work requests and alarm definitions."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from rcm.errors import RcmError
from rcm.history.results import History
from rcm.jobs.cases import track_cases
from rcm.jobs.history import load_history
from rcm.jobs.models import findings_in_force, mined_models
from rcm.jobs.plant import Plant
from rcm.jobs.saving import save
from rcm.jobs.strategy import decide_modes
from rcm.prediction.results import Case
from rcm.report.definitions import alarm_definitions
from rcm.report.requests import as_csv, work_requests
from rcm.report.worksheet import worksheet_book
from rcm.strategy.results import Decision

_SUFFIXES = {"worksheet": ".xlsx", "requests": ".csv", "alarms": ".csv"}


@dataclass(frozen=True)
class Exported:
    path: Path
    rows: int


def export(plant: Plant, what: str, output: Path | str | None = None) -> Exported:
    """Write the `worksheet`, the `requests` or the `alarms`, by default under reports/."""
    if what not in _SUFFIXES:
        raise RcmError(f"There is no export {what!r}. Choose from {', '.join(_SUFFIXES)}.")
    path = Path(output) if output else _usual_path(plant, what)
    if path.suffix.lower() != _SUFFIXES[what]:
        raise RcmError(f"{path}: give the {what} a file name that ends in {_SUFFIXES[what]}.")
    if what == "worksheet":
        history = load_history(plant)
        book = worksheet_book(history.modes, decide_modes(plant, history))
        return Exported(save(path, book), len(history.modes))
    rows = requests(plant) if what == "requests" else alarms(plant)
    return Exported(save(path, as_csv(rows)), len(rows))


def requests(plant: Plant) -> pd.DataFrame:
    """A draft work request for each open case."""
    mined_models(plant)
    history = load_history(plant)
    return requests_for(plant, history, track_cases(plant, history).cases)


def requests_for(plant: Plant, history: History, cases: Sequence[Case]) -> pd.DataFrame:
    decisions = _decisions(plant, history, {case.mode for case in cases})
    return work_requests(cases, findings_in_force(plant), decisions, plant.settings.site)


def alarms(plant: Plant) -> pd.DataFrame:
    """A definition for each rule in force."""
    models, history = mined_models(plant), load_history(plant)
    watched = [name for name, model in models.items() if model.finding.rules]
    return alarm_definitions(models, history.modes, _decisions(plant, history, watched))


def _decisions(plant: Plant, history: History, wanted: Collection[str]) -> dict[str, Decision]:
    modes = {name: mode for name, mode in history.modes.items() if name in wanted}
    return decide_modes(plant, replace(history, modes=modes))


def _usual_path(plant: Plant, what: str) -> Path:
    path = plant.folder / "reports" / f"{what}{_SUFFIXES[what]}"
    if what != "worksheet":
        return path
    # An earlier worksheet may hold a day's editing.
    numbered = (path.with_stem(f"{what}-{number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if not each.exists())
