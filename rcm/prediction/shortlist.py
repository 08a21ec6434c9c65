"""Narrowing a wide plant's sensors and codes to those worth a full search."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rcm.mining.proposal import merit_alone
from rcm.prediction.folds import Fold
from rcm.prediction.samples import Budget, gather
from rcm.prediction.study import Mapper, Study

MOST_SIGNALS = 700
_SOURCES_A_PASS = 50
_GLANCE = Budget(values=0, failing=300, least_healthy=1_000)


def shortlisted(study: Study, folds: Sequence[Fold], mapper: Mapper) -> list[Fold]:
    """Each fold with only the sources that say most on its own windows, if it has too many."""
    if all(len(fold.signals) <= MOST_SIGNALS for fold in folds):
        return list(folds)
    sources = sorted({signal.source for fold in folds for signal in fold.signals})
    merits: list[dict[str, float]] = [{} for _ in folds]
    for first in range(0, len(sources), _SOURCES_A_PASS):
        some = set(sources[first : first + _SOURCES_A_PASS])
        parts = [replace(f, signals=tuple(s for s in f.signals if s.source in some)) for f in folds]
        for merit, training in zip(merits, gather(study, parts, _GLANCE, mapper), strict=True):
            sample = training.sample
            for column, score in zip(sample.columns, merit_alone(sample), strict=True):
                merit[column.source] = max(merit.get(column.source, 0), score)
    return [_best_of(fold, merit) for fold, merit in zip(folds, merits, strict=True)]


def _best_of(fold: Fold, merit: dict[str, float]) -> Fold:
    sizes, kept, room = Counter(signal.source for signal in fold.signals), set(), MOST_SIGNALS
    for source in sorted(sizes, key=lambda source: -merit[source]):
        if (room := room - sizes[source]) >= 0:
            kept.add(source)
    signals = tuple(signal for signal in fold.signals if signal.source in kept)
    return replace(fold, signals=signals, screened_share=len(signals) / len(fold.signals))
