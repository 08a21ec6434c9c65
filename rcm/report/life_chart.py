"""The Weibull plot."""

import math

import numpy as np

from rcm.durations import DAY
from rcm.reliability.results import CONFIDENCE, Life, Weibull
from rcm.report.chart import Chart, Floats, Scale, Tick, area, axis_number, dots, line
from rcm.strategy.results import Decision

_SHARES = (0.001, 0.01, 0.1, 0.5, 0.95)
_PAPER = (0.0005, 0.999)  # the least and greatest shares that are drawn
_YOUNGEST = 1e-5  # as a share of the oldest age
_MOST_DOTS = 150


def weibull_chart(life: Life, fit: Weibull, decision: Decision | None) -> Chart:
    """On Weibull paper, where the fit is a straight line, and no further than the oldest part."""
    seen = life.kaplan_meier[life.kaplan_meier["failed"].between(*_PAPER)]
    seen = seen[seen["age"] > fit.oldest * _YOUNGEST]
    seen = seen.iloc[
        np.unique(np.linspace(0, len(seen) - 1, min(len(seen), _MOST_DOTS), dtype=int))
    ]
    youngest = np.min(seen["age"].to_numpy(), initial=fit.oldest / 4)
    x = Scale(youngest / 1.3, fit.oldest * 1.1, np.log)
    lowest = np.min(seen["failed"].to_numpy(), initial=0.02)
    y = Scale(_PAPER[1], max(lowest / 2.5, _PAPER[0]), _paper)
    curve = fit.curve(np.geomspace(x.start, fit.oldest, 60))
    on_paper = curve["failed"].between(y.end, y.start)
    along = x(curve["age"])
    return Chart(
        label=f"Weibull plot. {life.reason}",
        layers=(
            area(along, y(curve["low"]), y(curve["high"]), "plain", f"{CONFIDENCE:.0%} bounds"),
            dots(x(seen["age"]), y(seen["failed"]), "failing", "Failures"),
            line(along, y(curve["failed"].where(on_paper)), "plain", "Weibull fit"),
        ),
        x_ticks=_age_ticks(x),
        y_ticks=tuple(y.tick(share, f"{100 * share:g}%") for share in _SHARES if y.holds(share)),
        x_title=f"Age of the part, in {life.unit}",
        x_marks=_age_limit(life, decision, x),
        height=170,
    )


def _paper(share: Floats) -> Floats:
    return np.log(-np.log1p(-share))


def _age_ticks(x: Scale) -> tuple[Tick, ...]:
    decades = math.log10(x.end / x.start)
    firsts = (1, 2, 3, 5, 7) if decades < 1.1 else (1, 2, 5) if decades < 2.1 else (1,)
    powers = range(math.floor(math.log10(x.start)), math.ceil(math.log10(x.end)))
    ages = (first * 10.0**power for power in powers for first in firsts)
    return tuple(x.tick(age, axis_number(age)) for age in ages if x.holds(age))


def _age_limit(life: Life, decision: Decision | None, x: Scale) -> tuple[Tick, ...]:
    if not (decision and decision.interval and decision.strategy.startswith("scheduled")):
        return ()
    age = decision.interval / DAY * life.units_per_day
    return (x.tick(age, "Renew here"),) if x.holds(age) else ()
