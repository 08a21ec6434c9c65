"""`rcm compare`: would another learner do better, on a workspace's backtest or on a table?

The report reads the last comparison from here, so the learners are imported only to run one.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from pydantic import TypeAdapter

from rcm.challengers.results import DAMAGES, Comparison, Contest
from rcm.challengers.tuning import Tuning
from rcm.errors import RcmError
from rcm.jobs.plant import Plant
from rcm.jobs.saving import save
from rcm.progress import progress
from rcm.report.comparison import comparison_page

if TYPE_CHECKING:
    from rcm.challengers.contest import Terms
    from rcm.jobs.tables import TableOptions

_NOTE = "comparison"
_FIGURES = ["caught", "missed", "false_alerts", "rules", "conditions"]


def compare(
    plant: Plant,
    modes: Sequence[str] | None = None,
    learners: Sequence[str] | None = None,
    robustness: bool = False,
    tuning: Tuning | None = None,
    output: Path | str | None = None,
) -> Comparison:
    """Run the learners on each mode's backtest, and keep the result for the report."""
    from rcm.jobs.arguments import chosen_modes
    from rcm.jobs.compare_modes import mode_contest
    from rcm.jobs.history import load_history
    from rcm.jobs.mine import Inputs
    from rcm.jobs.models import findings_in_force
    from rcm.jobs.workers import workers

    terms, history = _terms(learners, robustness, tuning), load_history(plant)
    if not history.modes or history.end is None:
        raise RcmError(
            "There are no failures to compare learners on. Add them with `rcm ingest failures "
            "FILE`, or name a labelled table: rcm compare FILE --target COLUMN"
        )
    timing = {mode: (f.horizon, f.step) for mode, f in findings_in_force(plant).items()}
    names = chosen_modes(modes, history.modes)
    inputs = Inputs(plant.settings, history, plant.store.readings())
    with workers(plant.settings.mining.scheduler) as pool:

        def contest(name: str) -> Contest:
            horizon, step = timing.get(name, (None, None))
            study, _ = inputs.study(history.modes[name], horizon, step)
            return mode_contest(study, history, terms, pool.map)

        comparison = Comparison(_held(names, contest), terms.damages, history.end)
    with plant.lock():
        plant.store.notes.put(_NOTE, TypeAdapter(Comparison).dump_json(comparison).decode())
    if output:
        site = plant.settings.site
        save(
            Path(output), comparison_page(comparison, site.name or plant.folder.name, site.timezone)
        )
    return comparison


def compare_table(
    path: Path | str,
    target: str,
    positive: str | None = None,
    ignore: Sequence[str] = (),
    options: "TableOptions | None" = None,
    learners: Sequence[str] | None = None,
    robustness: bool = False,
    tuning: Tuning | None = None,
    output: Path | str | None = None,
) -> Comparison:
    """Run the learners on the columns and folds that `rcm analyze` would use."""
    from rcm.jobs.compare_classes import class_contest, fit_folds
    from rcm.jobs.tables import load_table

    terms = _terms(learners, robustness, tuning)
    if output and Path(output).exists() and Path(output).samefile(path):
        raise RcmError(f"The page would overwrite {path} itself. Give --output another name.")
    table = load_table(Path(path), target, positive, ignore, options)
    with progress("Learning SPARCCC's rules"):
        ours = fit_folds(table)
    contests = _held(table.failures, lambda failure: class_contest(table, ours, failure, terms))
    comparison = Comparison(contests, terms.damages, excluded=dict(table.excluded))
    if output:
        save(Path(output), comparison_page(comparison, Path(path).name))
    return comparison


def _terms(learners: Sequence[str] | None, robustness: bool, tuning: Tuning | None) -> "Terms":
    from rcm.challengers.contest import Terms, chosen_challengers

    return Terms(chosen_challengers(learners), tuning or Tuning(), DAMAGES if robustness else ())


def _held(names: Sequence[str], contest: Callable[[str], Contest]) -> tuple[Contest, ...]:
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

    contests = []
    # On samples of this size scikit-learn's threads mostly wait, and waiting would be timed.
    with threadpool_limits(1), progress("Comparing") as say:
        for number, name in enumerate(names, 1):
            say(f"Comparing learners on {name} ({number} of {len(names)})")
            contests.append(contest(name))
    return tuple(contests)


def stored_comparison(plant: Plant) -> Comparison | None:
    """The workspace's last comparison."""
    text = plant.store.notes.get(_NOTE)
    return None if text is None else TypeAdapter(Comparison).validate_json(text)


def standings_of(comparison: Comparison) -> pd.DataFrame:
    """A row for each learner on each mode, or on each class of a table."""
    damages = [f"f1_{d.label.replace(' ', '_').removesuffix('%')}" for d in comparison.damages]
    rows = [
        [
            *(contest.name, each.learner, each.f1, *each.f1_bounds),
            *(getattr(each, figure) for figure in _FIGURES),
            *(each.fit_seconds + each.predict_seconds, each.fit_seconds, each.predict_seconds),
            *(*each.damaged_f1, each.beats_chance, each.note, contest.verdict),
        ]
        for contest in comparison.contests
        for each in contest.standings
    ]
    columns = [
        *("mode", "learner", "f1", "f1_low", "f1_high", *_FIGURES),
        *("seconds", "fit_seconds", "predict_seconds", *damages, "beats_chance", "note", "verdict"),
    ]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(_FIGURES, "Int64"))
