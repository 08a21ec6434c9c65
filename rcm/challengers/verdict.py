"""Who won: SPARCCC, the best of the others, or nobody by more than noise."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from rcm.challengers.results import NAMES, SPARCCC, Standing

# For each unit that is independent of the others, a row: failures caught, false alerts.
Units = NDArray[np.int64]

LEVEL = 0.05
_DRAWS = 4_000


def verdict(standings: Sequence[Standing], units: Mapping[str, Units]) -> str:
    """A learner that does no better than chance cannot win, whatever its F1."""
    ours = next(each for each in standings if each.learner == SPARCCC)
    if not any(each.beats_chance for each in standings):
        return "Nobody won: no learner did better than alerting at random."
    others = [each for each in standings if each is not ours]
    if not (rivals := [each for each in others if each.beats_chance]):
        return f"SPARCCC won with F1 {ours.f1:.2f}: no other learner did better than chance."
    best = max(rivals, key=lambda each: each.f1)
    rival = NAMES[best.learner] + ", the best of the others" * (len(others) > 1)
    p = difference_p(units[SPARCCC], units[best.learner], ours.caught + ours.missed)
    if p >= LEVEL or (ours.f1 > best.f1 and not ours.beats_chance):
        return (
            f"The difference is within noise: F1 is {ours.f1:.2f} for SPARCCC and "
            f"{best.f1:.2f} for {rival}."
        )
    if ours.f1 > best.f1:
        return f"SPARCCC won: its F1 is {ours.f1:.2f}, against {best.f1:.2f} for {rival}."
    return f"{best.name} won: its F1 is {best.f1:.2f}, against {ours.f1:.2f} for SPARCCC."


def difference_p(one: Units, other: Units, failures: int) -> float:
    """How often swapping the two learners' results unit by unit leaves as wide a gap in F1."""

    def f1(totals: NDArray[np.int64]) -> NDArray[np.float64]:
        return 2 * totals[..., 0] / (failures + totals.sum(axis=-1))

    differences, counts = np.unique(other - one, axis=0, return_counts=True)
    moved = np.random.default_rng(0).binomial(counts, 0.5, (_DRAWS, len(counts))) @ differences
    first, second = one.sum(axis=0), other.sum(axis=0)
    gaps = np.abs(f1(first + moved) - f1(second - moved))
    return (int((gaps >= abs(f1(first) - f1(second)) - 1e-12).sum()) + 1) / (_DRAWS + 1)
