"""Checking that a significant rule is not an accident of which assets, ages or times were compared.

Windows of one asset are alike, so a sensor that merely sits high on the assets that happen to fail
often looks significant when all windows are pooled, and stays so on later time.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from rcm.mining.fisher import Table
from rcm.mining.judge import Judged
from rcm.prediction.samples import Training
from rcm.signals.records import Indices

Flags = NDArray[np.bool_]

_ONE_LIFE = 1.02  # failures for each asset that failed
_WINDOWS_A_SEASON = 20  # the least that are compared as being from one time


def doubt_about(judged: Judged, training: Training, alpha: float, settled_by: int) -> str:
    """Why the rule should raise no cases; empty if it stands up.

    After the tick `settled_by` only failing windows are known, so none of those is compared.
    """
    sample, windows = training.sample, training.windows
    hit = np.append(sample.failing.hit(judged.rule), sample.healthy.hit(judged.rule))
    alike = windows.end <= settled_by + 1
    hit, failing, asset = hit[alike], windows.failing[alike], windows.asset[alike]
    # The pooled test has paid for the search. These each rule out one other explanation, on much
    # the same windows, and pay half of that price again.
    level = math.log(alpha) - judged.log_tried / 2
    if not (hit & failing).any():
        return "it rests on the most recent failures alone"
    by_asset = stratified_log_p(hit, failing, asset)
    if (failures := np.bincount(asset[failing])).sum() <= _ONE_LIFE * (failures > 0).sum():
        # Units that fail once and are gone have little healthy time of their own to compare with.
        by_asset = min(by_asset, _between_assets(hit, failing, asset))
    if by_asset > level:
        return "it may only mark the assets that fail more often"
    period = (windows.end[alike] - windows.end.min()) // (windows.end - windows.start).max()
    for group, name in ((asset, "one asset"), (period, "one spell of failures")):
        others = group != np.bincount(group[hit & failing]).argmax()
        if len(np.unique(group)) > 2 and _table(hit[others], failing[others]).log_p > level:
            return f"it rests on {name}"
    periods = -(-_WINDOWS_A_SEASON * (period.max() + 1) // len(period))
    if stratified_log_p(hit, failing, period // periods) > level:
        return "it may only mark the times when failures are more common"
    age, fill = training.age[alike], training.fill[alike]
    ages = np.digitize(age, np.quantile(age[failing], (0, 0.2, 0.4, 0.6, 0.8)))
    if stratified_log_p(hit, failing, 3 * ages + 2 * fill // fill.max()) > level:
        return "it says no more than the part's age and running time do"
    return ""


def _table(hit: Flags, failing: Flags) -> Table:
    d, c, b, a = np.bincount(2 * hit + failing, minlength=4).tolist()
    return Table(a, b, c, d)


def _between_assets(hit: Flags, failing: Flags, asset: Indices) -> float:
    """Each asset counts once: by its first failure, or by a random window if it never failed."""
    order = np.where(
        failing, np.arange(len(hit)) - len(hit), np.random.default_rng(0).random(len(hit))
    )
    order = np.lexsort((order, asset))
    chosen = order[np.unique(asset[order], return_index=True)[1]]
    return _table(hit[chosen], failing[chosen]).log_p + math.log(2)


def stratified_log_p(hit: Flags, failing: Flags, stratum: Indices) -> float:
    """The exact chance of catching as many if failures fell at random within each stratum."""
    size, hits, failures = (np.bincount(stratum, weights) for weights in (None, hit, failing))
    telling = (failures > 0) & (failures < size) & (hits > 0) & (hits < size)
    chances = np.ones(1)
    for n, h, f in zip(size[telling], hits[telling], failures[telling], strict=True):
        a = np.arange(min(h, f) + 1)
        logs = -(
            gammaln(a + 1) + gammaln(h - a + 1) + gammaln(f - a + 1) + gammaln(n - h - f + a + 1)
        )
        mass = np.exp(logs - logs.max())
        chances = np.convolve(chances, mass / mass.sum())
    caught = int((hit & failing & telling[stratum]).sum())
    return math.log(max(chances[caught:].sum(), 1e-300))
