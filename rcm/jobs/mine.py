"""`rcm mine`: learn, backtest and store a model for each mode."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import timedelta
from difflib import get_close_matches
from functools import partial

import pandas as pd

from rcm import __version__
from rcm.errors import RcmError
from rcm.history.results import History, Mode
from rcm.jobs.arguments import Span, Time, as_span, as_time, chosen_modes
from rcm.jobs.history import load_history
from rcm.jobs.models import summary_of, write_model
from rcm.jobs.plant import Plant
from rcm.jobs.workers import workers
from rcm.prediction.modelling import investigate
from rcm.prediction.results import Finding, Model, Provenance
from rcm.prediction.study import Mapper, Study, study_of
from rcm.prediction.timing import choose_timing, longer_horizon
from rcm.progress import progress
from rcm.records import ReadingSource
from rcm.settings import Settings
from rcm.settings.section import fold
from rcm.signals.profile import Profile


@dataclass(frozen=True)
class Inputs:
    """All that a mode is learnt from. Unlike a workspace, it can be sent to a worker."""

    settings: Settings
    history: History
    source: ReadingSource

    def study(
        self, mode: Mode, horizon: timedelta | None, step: timedelta | None
    ) -> tuple[Study, str]:
        """The study of a mode, and a sentence on any timing that had to be chosen for it."""
        history, given = self.history, mode.settings
        horizon, step, said = choose_timing(
            history, mode, horizon or given.horizon, step or given.step
        )
        return study_of(history, mode, self.settings, self.source, horizon, step), said


def mine(
    plant: Plant,
    modes: Sequence[str] | None = None,
    horizon: Span | None = None,
    step: Span | None = None,
    until: Time | None = None,
) -> pd.DataFrame:
    """Put a new model in force for each mode. Earlier models are kept."""
    models = learn_models(plant, modes, horizon, step, until)
    with plant.lock():
        plant.store.models.add_all({mode: write_model(model) for mode, model in models.items()})
    return pd.DataFrame(
        summary_of(finding)
        | {"reason": finding.reason, "timing": finding.timing, "set_aside": finding.set_aside}
        | {"left_out": list(finding.left_out), "texts": [rule.text for rule in finding.rules]}
        for finding in (model.finding for model in models.values())
    )


def learn_models(
    plant: Plant,
    modes: Sequence[str] | None = None,
    horizon: Span | None = None,
    step: Span | None = None,
    until: Time | None = None,
) -> dict[str, Model]:
    """A model for each mode, from nothing later than `until`. Stores nothing."""
    history = load_history(plant, as_time(plant, until))
    if not history.modes or history.end is None:
        raise RcmError(
            f"There are no failures{f' up to {until}' if until else ''} to learn from. Add them "
            "with `rcm ingest failures FILE`, or map work orders to modes: see `rcm orders`."
        )
    # The name may only come after `until`, so it is looked for in all the logs before refusing.
    if _misspelt_signal(plant, history) and (typo := _misspelt_signal(plant, load_history(plant))):
        raise RcmError(typo)
    names, models = chosen_modes(modes, history.modes), {}
    inputs = Inputs(plant.settings, history, plant.store.readings())
    learn, provenance = partial(_learn, inputs, as_span(horizon), as_span(step)), _provenance(plant)
    with (
        workers(plant.settings.mining.scheduler) as pool,
        progress("Mining") as say,
        closing(pool.share(learn, names)) as learnt,
    ):
        for number, name in enumerate(names, 1):
            say(f"Mining {name} ({number} of {len(names)})")
            finding, profile = next(learnt)
            models[name] = Model(
                finding, profile, provenance(assets=len(history.modes[name].observed))
            )
    return models


def _misspelt_signal(plant: Plant, history: History) -> str:
    """A name that is nearly, but not, in the logs would leave its role quietly unapplied."""
    logs = (history.coverage["sensor"], history.events["code"], history.work["kind"])
    names = [*history.assets.columns, *(name for log in logs for name in log.unique().tolist())]
    known = {fold(name): name for name in names}
    named = {fold(name) for name in plant.settings.signals}
    for name in plant.settings.signals:
        if fold(name) not in known and (
            close := get_close_matches(fold(name), known.keys() - named, 1, 0.85)
        ):
            return (
                f"rcm.toml: [signals.{name}] names nothing in the logs. Did you mean "
                f"{known[close[0]]!r}? Correct or remove the table, or ingest what it names."
            )
    return ""


def _learn(
    inputs: Inputs,
    horizon: timedelta | None,
    step: timedelta | None,
    mapper: Mapper,
    name: str,
) -> tuple[Finding, Profile]:
    history, mode = inputs.history, inputs.history.modes[name]
    study, said = inputs.study(mode, horizon, step)
    finding, profile = investigate(study, history, mapper)
    if not (horizon or mode.settings.horizon) and (longer := longer_horizon(finding)):
        study, of_step = inputs.study(mode, longer[0], step)
        second = investigate(study, history, mapper)
        if second[0].rules:
            (finding, profile), said = second, f"{longer[1]} {of_step}".strip()
    if mode.guessed:
        guessed = "Its failures are guessed from the text of work orders: see `rcm orders`."
        finding = replace(finding, reason=f"{finding.reason} {guessed}")
    return replace(finding, timing=said), profile


def _provenance(plant: Plant) -> partial[Provenance]:
    """All of it but the number of assets, which differs by mode."""
    ledger = plant.store.ledger()
    settings = plant.settings.model_dump(mode="json", exclude_defaults=True, exclude={"run"})
    # An address may hold a password, and has no bearing on the result.
    settings.get("site", {}).pop("database", None)
    settings.get("mining", {}).pop("scheduler", None)
    return partial(
        Provenance,
        version=__version__,
        ingests=tuple(ledger.loc[~ledger["undone"].astype(bool), "number"].tolist()),
        settings=json.dumps(settings, sort_keys=True),
    )
