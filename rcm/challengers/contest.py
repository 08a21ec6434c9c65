"""Fitting and timing the learners on each fold, and drawing up their standings."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_low

import numpy as np
from numpy.typing import NDArray

from rcm.challengers.black_boxes import BlackBox
from rcm.challengers.results import NAMES, SPARCCC, Contest, Damage, Standing
from rcm.challengers.roster import Groups, challenge, shortcuts
from rcm.challengers.ruleset import RuleSet
from rcm.challengers.tuning import Tuning
from rcm.challengers.verdict import LEVEL, Units, verdict
from rcm.errors import RcmError
from rcm.mining.rules import Rule, Values
from rcm.mining.sample import Sample

Wording = Callable[[Rule], str]


@dataclass(frozen=True)
class Terms:
    """Who takes part, and how."""

    learners: tuple[str, ...]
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

    model: RuleSet | BlackBox | tuple[Rule, ...]  # the last is SPARCCC's: any may hold
    fit_seconds: float
    note: str = ""
    predict_seconds: float = 0.0

    @property
    def rules(self) -> Sequence[Rule] | None:
        if isinstance(self.model, RuleSet):
            return [entry.rule for entry in self.model.entries]
        return self.model if isinstance(self.model, tuple) else None

    def alerts(self, columns: Mapping[str, Values], count: int, timed: bool) -> NDArray[np.bool_]:
        began, held = time.process_time(), np.zeros(count, bool)
        for each in self.model if isinstance(self.model, tuple) else [self.model]:
            if each.columns:
                held |= each.holds(columns)
        self.predict_seconds += timed * (time.process_time() - began)
        return held

    def texts(self, say: Wording) -> list[str]:
        model = self.model
        if not isinstance(model, RuleSet):
            return [f"{say(rule)}: alert" for rule in self.rules or ()]
        if model.by_vote:
            votes = [f"{say(e.rule)}: {e.risk:.0%} vote for an alert" for e in model.entries]
        else:
            votes = [f"{say(e.rule)}: {_outcome(e.risk > model.cut)}" for e in model.entries]
        return [*votes, f"otherwise: {_outcome(model.default > model.cut)}"] if votes else []


def _outcome(alert: bool) -> str:
    return "alert" if alert else "no alert"


def chosen_learners(asked: Sequence[str] | None) -> tuple[str, ...]:
    """SPARCCC and those asked for; all of them if no other was."""
    names = {name.strip().lower() for name in ([asked] if isinstance(asked, str) else asked or ())}
    if unknown := sorted(names - set(NAMES)):
        raise RcmError(f"There is no learner {unknown[0]!r}. Choose among: {', '.join(NAMES)}.")
    return tuple(name for name in NAMES if name in {SPARCCC, *names} or names <= {SPARCCC})


def enter(
    terms: Terms, sample: Sample, groups: Groups, ours: Callable[[], Sequence[Rule]]
) -> dict[str, Entrant]:
    """Every learner on one fold, one at a time so that each has the clock to itself."""
    entrants = {}
    for name in terms.learners:
        began = time.process_time()
        model = tuple(ours()) if name == SPARCCC else challenge(name, sample, groups, terms.tuning)
        seconds = time.process_time() - began
        entrants[name] = Entrant(model, seconds, "" if name == SPARCCC else shortcuts(name, sample))
    return entrants


def decide(
    name: str,
    method: str,
    folds: Sequence[Mapping[str, Entrant]],
    records: Mapping[str, Record],
    say: Wording,
) -> Contest:
    """`say` words the last fold's rules."""
    standings = [
        _standing(learner, [fold[learner] for fold in folds], record, len(records) - 1, say)
        for learner, record in records.items()
    ]
    standings.sort(key=lambda each: -each.f1)
    units = {learner: record.units for learner, record in records.items()}
    return Contest(name, verdict(standings, units), method, tuple(standings))


def _standing(
    learner: str, entrants: Sequence[Entrant], record: Record, others: int, say: Wording
) -> Standing:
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
        beats_chance=record.chance_p < LEVEL / (others + 1),
        rules=count,
        conditions=conditions,
        fit_seconds=median_low(entrant.fit_seconds for entrant in entrants),
        predict_seconds=median_low(entrant.predict_seconds for entrant in entrants),
        damaged_f1=record.damaged_f1,
        note=entrants[-1].note,
        texts=tuple(entrants[-1].texts(say)),
    )
