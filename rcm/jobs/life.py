"""Life analysis: `rcm life`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from rcm.history.results import History, Mode
from rcm.jobs.history import load_history, only_modes
from rcm.jobs.plant import Plant
from rcm.records import Trace
from rcm.reliability.life import analyse_life
from rcm.reliability.pareto import cost_pareto
from rcm.reliability.results import Estimate, Life
from rcm.settings.section import fold

_LEAST_COLUMNS = [
    *("mode", "failures", "suspensions", "beta", "beta_low", "beta_high"),
    *("eta_days", "b10_days", "pattern"),
]


def analyse_lives(plant: Plant, history: History) -> dict[str, Life]:
    return {
        name: analyse_life(mode, history, _meter(plant, history, mode))
        for name, mode in history.modes.items()
    }


def _meter(plant: Plant, history: History, mode: Mode) -> Trace | None:
    if (wanted := mode.settings.age_meter) is None:
        return None
    sensors = history.coverage.loc[~history.coverage["is_state"], "sensor"].unique().tolist()
    sensor = next((name for name in sensors if fold(name) == fold(wanted)), None)
    if sensor is None:
        return None
    assets = mode.observed["asset"].tolist()
    return plant.store.readings().read(assets, [sensor], until=history.end)[sensor]


def _lives(plant: Plant, modes: Sequence[str]) -> list[Life]:
    return list(analyse_lives(plant, only_modes(load_history(plant), modes)).values())


def life(plant: Plant, modes: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each mode. Ages are in days, at the fleet's mean use where a meter counts them."""
    rows = [_row(each) for each in _lives(plant, modes)]
    return pd.DataFrame(rows, columns=None if rows else _LEAST_COLUMNS)


def life_by_asset(plant: Plant, modes: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each mode and each asset that has had it: bad actors first, with any trend."""
    frames = [
        each.actors.merge(each.trends.drop(columns="failures"), how="left").assign(mode=each.mode)
        for each in _lives(plant, modes)
    ]
    if not frames:
        return pd.DataFrame(columns=["mode", "asset", "failures"])
    rows = pd.concat(frames).sort_values("p", kind="stable", ignore_index=True)
    return rows[["mode", *rows.columns.drop("mode")]]


def pareto(plant: Plant, modes: Sequence[str] = ()) -> pd.DataFrame:
    return cost_pareto(only_modes(load_history(plant), modes))


def _row(life: Life) -> dict[str, Any]:
    fit, rates, lives = life.weibull, life.rates, life.succession
    trends = life.trends.groupby("trend")["asset"].agg(list)
    return {
        "mode": life.mode,
        "failures": life.failures,
        "suspensions": life.suspensions,
        **_bounded("beta", "", fit.beta if fit else None),
        **_bounded("eta", "_days", fit.eta if fit else None, life.units_per_day),
        **_bounded("b10", "_days", fit.b10 if fit else None, life.units_per_day),
        "pattern": life.pattern,
        "indicative": life.indicative,
        "guessed": life.guessed,
        "fitted_failures": life.fitted_failures,
        "excluded": life.excluded,
        "age_unit": life.unit,
        "eta": fit.eta.value if fit else None,
        "b10": fit.b10.value if fit else None,
        "lives_differ": lives.differ if lives else None,
        "asset_years": rates.asset_years,
        **_bounded("mtbf", "_days", rates.mtbf_days),
        "mtbf_at_least_days": rates.mtbf_at_least_days,
        **_bounded("repair", "_hours", rates.repair_hours),
        "repair_median_hours": rates.median_repair_hours,
        **_bounded("availability", "", rates.availability),
        "bad_actors": life.actors["asset"][life.actors["bad_actor"]].tolist(),
        "worsening": trends.get("worsening", []),
        "improving": trends.get("improving", []),
        "reason": life.reason,
        "notes": list(life.notes),
    }


def _bounded(name: str, unit: str, estimate: Estimate | None, per: float = 1) -> dict[str, float]:
    values = asdict(estimate).values() if estimate else [float("nan")] * 3
    keys = (f"{name}{end}{unit}" for end in ("", "_low", "_high"))
    return {key: value / per for key, value in zip(keys, values, strict=True)}
