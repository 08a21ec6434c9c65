"""Cross-validation folds that keep what belongs together on one side."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.prediction.tables.labelled import Folds, Rows

FOLDS = 5
_PERIODS = 30  # stretches of time that are taken as independent when judging against chance


def make_folds(
    labels: NDArray[np.str_],
    failed: NDArray[np.bool_],
    assets: Rows | None,
    times: NDArray[np.float64] | None,
    frame: pd.DataFrame,
) -> Folds:
    """`assets` numbers the rows of one asset alike.

    An asset or time column is passed over only if all the failures share one of its values.
    """
    if assets is not None and len(np.unique(assets[failed])) < 2:
        assets = None
    if times is not None and len(np.unique(times[failed & ~np.isnan(times)])) < 2:
        times = None
    if assets is not None and times is not None:
        both = _by_asset_and_time(labels, failed, assets, times)
        if both.splits:
            return both
    if times is not None:
        return _by_time(failed, times)
    if assets is not None:
        splits = _each_against_rest(_dealt(labels, assets))
        return Folds(splits, f"{len(splits)} folds, each tested on assets it had not seen", assets)
    copies = _copies(frame)
    splits = _each_against_rest(_dealt(labels, copies))
    repeats = int(copies.max()) + 1 < len(copies)
    method = f"{len(splits)} stratified random folds" + ", identical rows kept together" * repeats
    return Folds(splits, method, copies if repeats else None)


def _copies(frame: pd.DataFrame) -> Rows:
    """Numbers identical rows alike, where there are too many kinds of row for that to be chance."""
    rows = pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0]
    kinds = np.log(frame.nunique(dropna=False).to_numpy()).sum()
    return (
        rows if kinds > 2 * np.log(len(rows)) and rows.max() >= _PERIODS else np.arange(len(rows))
    )


def _dealt(labels: NDArray[np.str_], groups: Rows) -> Rows:
    """Each row's fold. Groups are dealt round in turn, those with the rarest class first."""
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    rarity = np.argsort(np.argsort(sizes, kind="stable"))[classes]
    rarest = np.full(groups.max() + 1, len(sizes))
    np.minimum.at(rarest, groups, rarity)
    held = np.bincount(groups, rarity == rarest[groups])
    chance = np.random.default_rng(0).permutation(len(rarest))
    return np.argsort(np.lexsort((chance, -held, rarest)))[groups] % FOLDS


def _each_against_rest(folds: Rows) -> tuple[tuple[Rows, Rows], ...]:
    return tuple((np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in np.unique(folds))


def _cuts(failed: NDArray[np.bool_], times: NDArray[np.float64], parts: int) -> NDArray[np.float64]:
    """The ends of all but the last of so many periods, which hold about as many failures each."""
    moments = np.sort(times[failed & ~np.isnan(times)])
    ends = moments[(np.arange(1, parts) * len(moments) - 1) // parts]
    return np.unique(np.minimum(ends, moments[moments < moments[-1]][-1]))


def _by_time(failed: NDArray[np.bool_], times: NDArray[np.float64]) -> Folds:
    cuts = _cuts(failed, times, FOLDS + 1)
    splits = tuple(
        (np.flatnonzero(times <= cut), np.flatnonzero((times > cut) & (times <= end)))
        for cut, end in zip(cuts, [*cuts[1:], np.inf], strict=True)
    )
    edges = np.nanquantile(times, np.arange(1, _PERIODS) / _PERIODS)
    method = f"{len(splits)} periods, each predicted from earlier rows only"
    return Folds(splits, method, np.searchsorted(edges, times))


def _by_asset_and_time(
    labels: NDArray[np.str_], failed: NDArray[np.bool_], assets: Rows, times: NDArray[np.float64]
) -> Folds:
    (cut,) = _cuts(failed, times, 2)
    splits = [
        (train[times[train] <= cut], test[times[test] > cut])
        for train, test in _each_against_rest(_dealt(labels, assets))
    ]
    splits = [(train, test) for train, test in splits if len(train) and len(test)]
    method = f"{len(splits)} folds, each tested on other assets and later rows than it learnt from"
    return Folds(tuple(splits), method, assets)
