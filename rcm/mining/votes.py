"""The default model: for each class, a plain list of rules, or a vote where that clearly pays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from rcm.mining.calibration import calibrate
from rcm.mining.drawing import Pool
from rcm.mining.encoding import sample_of
from rcm.mining.learner import Plan, learn
from rcm.mining.model import ClassRule, Decisions
from rcm.mining.points import Flags, Floats, Patterns
from rcm.mining.rules import Rule, Values
from rcm.mining.sample import Column
from rcm.mining.voting import choose_voters

_LISTED_RULES = 8
# Training flatters a vote more than a list, so it must mend this share of the list's errors.
_MENDED_SHARE = 0.12
_MENDED_FAILURES = 2


@dataclass(frozen=True)
class Vote:
    """One class against the rest."""

    label: int
    base: float  # its score is this plus the points of its rules that hold
    cut: float  # without costs, the class is predicted above this score, if a rule for it holds
    scores: Sequence[float]
    log_odds: Sequence[float]  # at those scores; between them they are interpolated

    def chances(self, scores: Floats) -> Floats:
        return expit(np.interp(scores, self.scores, self.log_odds))


@dataclass(frozen=True)
class Votes:
    rules: tuple[ClassRule, ...]
    votes: tuple[Vote, ...]
    default: int | None  # the class that has no vote and takes what the others leave
    costs: Sequence[float] | None  # of getting a row of each class wrong

    def decide(self, held: Flags) -> Decisions:
        owners = np.array([rule.label for rule in self.rules], np.intp)
        points = held * np.array([rule.points for rule in self.rules])
        chances = np.zeros((len(held), len(self.votes) + (self.default is not None)))
        raised = np.zeros(chances.shape, bool)
        for vote in self.votes:
            own = owners == vote.label
            scores = vote.base + points[:, own].sum(axis=1)
            chances[:, vote.label] = vote.chances(scores)
            raised[:, vote.label] = (points[:, own] > 0).any(axis=1) & (scores > vote.cut)
        if self.default is not None:
            chances[:, self.default] = (1 - chances).prod(axis=1)
        chances /= chances.sum(axis=1, keepdims=True)
        labels = self._labels(chances, raised)
        # A rule against another class explains only a prediction of the default class.
        against = -points * (labels == self.default)[:, None]
        support = np.where(owners == labels[:, None], points, against)
        reasons = np.column_stack([np.zeros(len(held)), support]).argmax(axis=1) - 1
        return Decisions(chances, labels, reasons)

    def _labels(self, chances: Floats, raised: Flags) -> NDArray[np.intp]:
        if self.costs is not None:
            return (chances * self.costs).argmax(axis=1)
        if self.default is None:
            return chances.argmax(axis=1)
        return np.where(raised.any(axis=1), (chances * raised).argmax(axis=1), self.default)


def learn_votes(
    columns: Sequence[Column],
    matrix: Values,
    labels: NDArray[np.intp],
    default: int | None,
    costs: Sequence[float] | None,
    plan: Plan,
    try_list: bool,
) -> tuple[Votes, list[str]]:
    """Also what the search left out. The classes share `plan.alpha` between them."""
    sizes = np.bincount(labels)
    voted = [label for label in range(len(sizes)) if label != default]
    rules, votes, left_out = [], [], list[str]()
    for label in voted:
        own = replace(plan, alpha=plan.alpha / len(voted))
        if costs is not None:
            others = np.average(np.delete(costs, label), weights=np.delete(sizes, label))
            own = replace(own, false_alert_cost=float(others / costs[label]))
        pool = Pool(columns, matrix, labels == label, plan.pairs)
        chosen, is_list = _chosen(pool, own, try_list) if columns else ([], True)
        fitted = pool.rows.patterns(chosen)
        found = _class_rules(label, chosen, fitted, pool, len(voted))
        votes.append(_vote(label, fitted, found, is_list))
        rules += found
        left_out += pool.left_out
    return Votes(tuple(rules), tuple(votes), default, costs), left_out


def _chosen(pool: Pool, plan: Plan, try_list: bool) -> tuple[list[Rule], bool]:
    """The rules, and whether they are a plain list."""
    # With many rows a vote finds exact rules as surely as covering does, and far sooner.
    if pool.is_large or not try_list:
        return choose_voters(pool, plan, []), False
    sample = sample_of(pool.columns, pool.matrix, pool.rows.failing)
    learned = learn(sample, replace(plan, max_rules=min(plan.max_rules, _LISTED_RULES)))
    listed = [judged.rule for judged in learned.rules]
    voters = choose_voters(pool, plan, listed)
    plain, voting = (pool.rows.patterns(r).worth(plan.false_alert_cost) for r in (listed, voters))
    margin = max(_MENDED_SHARE * (1 - plain), _MENDED_FAILURES / len(sample.failing))
    if len(voters) > 1 and voting > plain + margin:
        return voters, False
    return listed, True


def _vote(label: int, fitted: Patterns, rules: Sequence[ClassRule], is_list: bool) -> Vote:
    base = float(fitted.points[0])
    if is_list:
        # A list's few rules were each chosen for their precision, and are flattered little.
        return Vote(label, base, base, *calibrate(fitted, 0.0))
    # At the best F1, an alert pays when its chance of being right exceeds F1 / 2.
    cut = float(logit(fitted.worth(None) / 2))
    return Vote(label, base, cut, *calibrate(fitted, sum(rule.log_tried for rule in rules)))


def _class_rules(
    label: int, rules: Sequence[Rule], fitted: Patterns, pool: Pool, classes: int
) -> list[ClassRule]:
    """Those for the class first, and on each side those that cover most."""
    found = []
    for rule, points in zip(rules, fitted.points[1:].tolist(), strict=True):
        log_tried = pool.vocabulary.log_tried(rule.conditions) + float(np.log(classes))
        found.append(ClassRule(rule, label, points, pool.rows.table(rule, points), log_tried))
    return sorted(found, key=lambda each: (each.points < 0, each.table.log_p))
