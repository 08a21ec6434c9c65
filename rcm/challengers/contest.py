"""Fitting and timing the learners on each fold, and drawing up their standings."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rcm.challengers.results import NAMES, SPARCCC, Contest, Damage, Standing
from rcm.challengers.roster import CHALLENGERS, Groups, challenge, shortcuts
from rcm.challengers.ruleset import RuleSet, Wording
from rcm.challengers.tuning import Tuning
from rcm.challengers.verdict import LEVEL, Units, verdict
from rcm.errors import RcmError
from rcm.mining.rules import Rule
from rcm.mining.sample import Sample

Result = TypeVar("Result")


@dataclass(frozen=True)
class Terms:
    """Who takes part, and how."""

    challengers: tuple[str, ...]
    tuning: Tuning
    damages: tuple[Damage, ...]


@dataclass(frozen=True)
class Record:
    """How a learner did on the unseen folds together."""

    units: Units
    caught: int
    missed: int
    false_alerts: int
    chance_p: float
    damaged_f1: tuple[float, ...]


@dataclass
class Entrant:
    """What one learner learnt on one fold. It adds up the time that it spends predicting."""

    predict: Callable[[Any], NDArray[np.bool_] | bool]
    fit_seconds: float
    rules: Sequence[Rule] | None = None  # None for a black box
    texts: Sequence[str] = ()
    note: str = ""
    predict_seconds: float = 0.0

    def alerts(self, unseen: Any, clean: bool) -> NDArray[np.bool_] | bool:
        """Only predictions from `clean` readings are timed."""
        alerts, seconds = timed(self.predict, unseen)
        self.predict_seconds += seconds * clean
        return alerts


def timed(work: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    """With the processor time, which other programs disturb less than they do the clock."""
    began = time.process_time()
    return work(*arguments), time.process_time() - began


def chosen_challengers(asked: Sequence[str] | None) -> tuple[str, ...]:
    """Those asked for; all of them if none was. SPARCCC always takes part."""
    names = {name.strip().lower() for name in ([asked] if isinstance(asked, str) else asked or ())}
    if unknown := sorted(names - set(NAMES)):
        raise RcmError(f"There is no learner {unknown[0]!r}. Choose among: {', '.join(NAMES)}.")
    return tuple(name for name in CHALLENGERS if name in names or names <= {SPARCCC})


def enter(terms: Terms, sample: Sample, groups: Groups, say: Wording) -> dict[str, Entrant]:
    """The challengers on one fold, one at a time so that each is timed alone."""
    entrants = {}
    for name in terms.challengers:
        model, seconds = timed(challenge, name, sample, groups, terms.tuning)
        predict = model.holds if model.columns else lambda _: False
        entrant = entrants[name] = Entrant(predict, seconds, note=shortcuts(name, sample))
        if isinstance(model, RuleSet):
            entrant.rules, entrant.texts = [e.rule for e in model.entries], model.texts(say)
    return entrants


def decide(
    name: str, method: str, folds: Sequence[Mapping[str, Entrant]], records: Mapping[str, Record]
) -> Contest:
    standings = [
        _standing(learner, [fold[learner] for fold in folds], record, len(records))
        for learner, record in records.items()
    ]
    standings.sort(key=lambda each: -each.f1)
    units = {learner: record.units for learner, record in records.items()}
    return Contest(name, verdict(standings, units), method, tuple(standings))


def _standing(learner: str, entrants: Sequence[Entrant], record: Record, learners: int) -> Standing:
    rules = [own for entrant in entrants if (own := entrant.rules) is not None]
    readable = len(rules) == len(entrants)
    sizes = [(len(own), sum(len(rule.conditions) for rule in own)) for own in rules]
    count, conditions = median_low(sizes) if readable else (None, None)
    return Standing(
        learner,
        record.caught,
        record.missed,
        record.false_alerts,
        # Among many learners one will be lucky, so they share the level.
        beats_chance=record.chance_p < LEVEL / learners,
        rules=count,
        conditions=conditions,
        fit_seconds=median_low(entrant.fit_seconds for entrant in entrants),
        predict_seconds=median_low(entrant.predict_seconds for entrant in entrants),
        damaged_f1=record.damaged_f1,
        note=entrants[-1].note,
        texts=tuple(entrants[-1].texts),
    )
