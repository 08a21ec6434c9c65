"""The life analysis of one mode."""

import numpy as np
import pandas as pd

from rcm.durations import DAY, HOUR
from rcm.history.results import History, Mode
from rcm.records import TICK, Trace, to_ticks
from rcm.reliability.ages import Ages, measure_ages
from rcm.reliability.assets import measure_trends, rank_actors
from rcm.reliability.rates import measure_rates
from rcm.reliability.results import (
    CONFIDENCE,
    ENOUGH_FAILURES,
    FEWEST_FAILURES,
    Life,
    Pattern,
    Succession,
    Weibull,
)
from rcm.reliability.survival import kaplan_meier
from rcm.reliability.weibull import compare_lives, fit_weibull
from rcm.settings.modes import UNSPECIFIED
from rcm.text import counted

_DAY = DAY // TICK
# Tests at fixed intervals hide the earliest failures, which looks a little like wear-out. So a
# hidden mode needs stronger evidence of it.
_HIDDEN_WEAR_P = 0.002
_NO_FIT = None, None


def analyse_life(mode: Mode, history: History, meter: Trace | None = None) -> Life:
    assets = pd.Index(mode.observed["asset"])
    start, end = to_ticks(mode.observed["start"]), to_ticks(mode.observed["end"])
    failures = mode.failures[~mode.failures["excluded"]]
    row = assets.get_indexer(pd.Index(failures["asset"]))
    days, at = (end - start) / _DAY, (to_ticks(failures["time"]) - start[row]) / _DAY
    downtime = failures["downtime"].to_numpy()
    down = np.minimum(np.nan_to_num(downtime) * (HOUR / DAY), days[row] - at).sum()

    ages = measure_ages(mode, history.in_service, meter)
    fitted, stretches = int(ages.failed.sum()), (ages.entry, ages.exit, ages.failed)
    weibull, succession = _fit(ages) if fitted >= FEWEST_FAILURES and not mode.guessed else _NO_FIT
    pattern, reason = _pattern(mode, weibull, fitted) if weibull else _no_fit(mode, ages)
    mixed = mode.name.rpartition("/")[2] == UNSPECIFIED
    return Life(
        mode=mode.name,
        pattern=pattern,
        reason=reason,
        notes=_notes(mode, ages, mixed, succession),
        guessed=mode.guessed,
        mixed=mixed,
        failures=len(failures),
        excluded=len(mode.failures) - len(failures),
        fitted_failures=fitted,
        suspensions=len(ages.failed) - fitted,
        assets=int((mode.observed["end"] == history.end).sum()),
        parts_per_asset=ages.parts_per_asset,
        unit=ages.unit,
        units_per_day=ages.units_per_day,
        weibull=weibull,
        kaplan_meier=kaplan_meier(*stretches).iloc[: 0 if mode.guessed else None],
        succession=succession,
        # A failure that is an asset's first record has no observed time before it to count against.
        rates=measure_rates(
            int((at > 0).sum()), max(float(days.sum() - down), 0), downtime[downtime >= 0]
        ),
        trends=measure_trends(assets, days, row, at),
        actors=rank_actors(assets, days, row, failures),
    )


def _fit(ages: Ages) -> tuple[Weibull | None, Succession | None]:
    """Ages that defeat the arithmetic give no fit, and leave the other modes to be analysed."""
    stretches = ages.entry, ages.exit, ages.failed
    try:
        with np.errstate(all="raise", under="ignore"):
            weibull = fit_weibull(*stretches)
            return weibull, compare_lives(*stretches, ages.number, weibull) if weibull else None
    except (ArithmeticError, ValueError):
        return _NO_FIT


def _pattern(mode: Mode, weibull: Weibull, failures: int) -> tuple[Pattern, str]:
    beta = weibull.beta
    evidence = (
        f"beta is {beta.value:.2f} ({CONFIDENCE:.0%} bounds {beta.low:.2f} to {beta.high:.2f}) "
        f"from {counted(failures, 'failure')}"
        f"{', so few that this is only indicative' if failures < ENOUGH_FAILURES else ''}."
    )
    if beta.high < 1:
        return "early-life", f"Failure is likeliest when the part is new: {evidence}"
    if beta.low <= 1:
        return "no-age-effect", f"No effect of age is shown: {evidence}"
    if mode.settings.hidden and weibull.p_no_age_effect > _HIDDEN_WEAR_P:
        return "no-age-effect", f"Late discovery may explain the slight effect of age: {evidence}"
    return "wear-out", f"Failure grows likelier with age: {evidence}"


def _no_fit(mode: Mode, ages: Ages) -> tuple[Pattern, str]:
    fitted = int(ages.failed.sum())
    if mode.guessed:
        reason = (
            "The mode is guessed from work orders, so no ages are fitted. "
            "Map its orders in rcm.toml first; `rcm orders --propose` suggests the commonest."
        )
    elif mode.observed.empty and mode.settings.applies_to:
        reason = "No observed asset matches the mode's applies_to. Check it against the register."
    elif mode.failures.empty:
        reason = "No failure has been logged."
    elif fitted < FEWEST_FAILURES:
        reason = f"Only {counted(fitted, 'failure')} at a known age; a fit needs {FEWEST_FAILURES}."
    else:
        reason = (
            f"The ages of the {fitted} failures are tied or too extreme to fix a curve. "
            "Check that they are not planned renewals."
        )
    return "too-few-failures", reason


def _notes(mode: Mode, ages: Ages, mixed: bool, lives: Succession | None) -> tuple[str, ...]:
    if mode.guessed or mode.failures.empty:
        return ()
    notes = list(ages.notes)
    if excluded := int(mode.failures["excluded"].sum()):
        notes.append(f"Excluded in rcm.toml, and counted as no failure: {excluded:,}.")
    if unfitted := len(mode.failures) - excluded - int(ages.failed.sum()):
        lost = counted(unfitted, "failure")
        notes.append(f"Not fitted: {lost} with no known age, position or observed time before it.")
    if lives and lives.differ:
        notes.append(f"Successive lives differ: the second is {lives.ratio:.0%} of the first.")
    if mixed:
        notes.append("The log names no mode for these failures, so the fit may mix several.")
    return tuple(notes)
