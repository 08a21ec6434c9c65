"""How a value is spread among healthy and among failing rows, with a rule's threshold."""

import numpy as np
from numpy.typing import ArrayLike

from rcm.report.chart import Chart, Floats, Scale, area, line
from rcm.report.words import percent

_BINS = 30


def spread_chart(
    subject: str,
    healthy: ArrayLike,
    failing: ArrayLike,
    thresholds: dict[str, float],
    names: tuple[str, str] = ("Healthy", "Failing"),
) -> Chart:
    """Two histograms, each as shares of its own rows. `thresholds` maps labels to values.

    The outermost half per cent of each side is counted in the end bins.
    """
    groups = [np.asarray(each, float)[np.isfinite(each)] for each in (healthy, failing)]
    ends = [end for each in groups if each.size for end in np.quantile(each, [0.005, 0.995])]
    x = Scale.around([*ends, *thresholds.values()])
    edges = np.linspace(x.start, x.end, _BINS + 1)
    shares = [np.repeat(_shares(each, edges), 2) for each in groups]
    y = Scale(1.15 * max(np.max(shares), 0.01), 0)
    steps, floor = x(np.repeat(edges, 2)[1:-1]), y(np.zeros(2 * _BINS))
    return Chart(
        label=f"{subject}: {names[1]} against {names[0]}",
        layers=(
            area(steps, floor, y(shares[0]), "healthy", names[0]),
            area(steps, floor, y(shares[1]), "failing"),
            line(steps, y(shares[1]), "failing", names[1]),
        ),
        x_ticks=x.ticks(),
        y_ticks=y.ticks(4, percent),
        x_title=subject,
        x_marks=tuple(x.tick(value, label) for label, value in thresholds.items()),
    )


def _shares(values: Floats, edges: Floats) -> Floats:
    return np.histogram(np.clip(values, edges[0], edges[-1]), edges)[0] / max(values.size, 1)
