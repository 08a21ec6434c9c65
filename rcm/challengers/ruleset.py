"""Applying rules: as an ordered list or by vote, with a default for whatever none covers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from rcm.challengers.items import Items
from rcm.mining.rules import Rule, Values

Wording = Callable[[Rule], str]


@dataclass(frozen=True)
class Entry:
    """A rule, with the weight of each class that it covered in training."""

    rule: Rule
    failing: float
    healthy: float

    @property
    def risk(self) -> float:
        return self.failing / (self.failing + self.healthy)


@dataclass(frozen=True)
class RuleSet:
    """Foretells a failure where the risk is above `cut`.

    In a list the first rule that holds gives the risk. In a vote, all that hold pool their counts.
    """

    entries: tuple[Entry, ...]
    default: float  # the risk where no rule holds
    by_vote: bool = False
    cut: float = 0.5
    candidates: int = 0  # the rules examined, for a learner that lists them all

    @classmethod
    def of(
        cls, items: Items, rules: Sequence[Sequence[int]], by_vote: bool, in_turn: bool = False
    ) -> "RuleSet":
        """With `in_turn`, a rule in a list is credited only with what earlier ones left to it."""
        entries, left = [], items.everything
        for rule in rules:
            covered = items.where(rule, left if in_turn and not by_vote else items.everything)
            if (counts := items.count(covered)).any():
                entries.append(Entry(items.rule(rule), *counts.tolist()))
            left = left.less(covered)
        rest = items.count(left) if items.count(left).any() else items.count(items.everything)
        return cls(tuple(entries), float(rest[0] / rest.sum()), by_vote)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for entry in self.entries for name in entry.rule.columns))

    def risks(self, columns: Mapping[str, Values]) -> NDArray[np.float64]:
        risks = np.full(next(iter(columns.values())).shape, self.default)
        if not self.by_vote:
            for entry in reversed(self.entries):
                risks[entry.rule.holds(columns)] = entry.risk
            return risks
        failing, both = np.zeros_like(risks), np.zeros_like(risks)
        for entry in self.entries:
            held = entry.rule.holds(columns)
            failing += held * entry.failing
            both += held * (entry.failing + entry.healthy)
        return np.divide(failing, both, out=risks, where=both > 0)

    def holds(self, columns: Mapping[str, Values]) -> NDArray[np.bool_]:
        return self.risks(columns) > self.cut

    def cut_at(self, cut: float) -> "RuleSet":
        """Without the rules at the end of a list that then say what the default says."""
        entries = list(self.entries)
        while entries and not self.by_vote and (entries[-1].risk > cut) == (self.default > cut):
            entries.pop()
        return replace(self, entries=tuple(entries), cut=cut)

    def texts(self, say: Wording) -> list[str]:
        def outcome(risk: float) -> str:
            return "alert" if risk > self.cut else "no alert"

        def vote(risk: float) -> str:
            return f"votes {risk:.0%} for an alert"

        said = [
            f"{say(e.rule)}: {(vote if self.by_vote else outcome)(e.risk)}" for e in self.entries
        ]
        return [*said, f"otherwise: {outcome(self.default)}"] if said else []
