"""Keeping a vote's search bounded: which rows and which terms it looks at."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from rcm.mining.points import Flags, Floats, Patterns, Rows
from rcm.mining.rules import Term, Values
from rcm.mining.sample import Column, Sample
from rcm.mining.terms import TermList, Vocabulary
from rcm.mining.uncovered import Effort, Uncovered
from rcm.threads import map_threads

_DRAWN_FAILING, _DRAWN_HEALTHY = 3_000, 9_000
_GLANCE = Effort(failing_windows=500, healthy_windows=1_000, healthy_cells=1_000, cuts=16)
_COLUMNS = 200
_PARENTS = 50
_PAIRS = 60
_TERMS_A_TASK = 256


class Pool:
    """All the rows and terms that a vote may use. Draws favour the rows that it gets wrong."""

    def __init__(
        self, columns: Sequence[Column], matrix: Values, failing: Flags, pairs: bool
    ) -> None:
        self.columns, self.matrix = tuple(columns), matrix
        self.rows = self._rows(matrix, failing, np.ones(len(failing)))
        self.is_large = len(failing) > _DRAWN_FAILING + _DRAWN_HEALTHY
        self.left_out: dict[str, None] = {}
        self._sides = (np.flatnonzero(failing), np.flatnonzero(~failing))
        self._random = np.random.default_rng(0)
        sample = self._glance(self.rows.weights)
        weighted = replace(sample.failing, weight=failing.sum() / len(sample.failing))
        self.vocabulary = Vocabulary(replace(sample, failing=weighted), pairs)

    def misses(self, fitted: Patterns) -> Floats:
        """How far each row's probability is from what happened."""
        return abs(self.rows.failing - expit(fitted.scores.clip(-30, 30))[fitted.places])

    def drawn(self, misses: Floats) -> Rows:
        """Half by how wrong the vote is about them and half evenly, weighted to stand for all."""
        if not self.is_large:
            return self.rows
        chosen, weights = [], []
        for side, size in zip(self._sides, (_DRAWN_FAILING, _DRAWN_HEALTHY), strict=True):
            own = misses[side]
            least = 1 if len(side) <= size else size / 2 / len(side)
            chances = np.minimum(own * (size / 2 / own.sum()) + least, 1)
            taken = self._random.random(len(side)) < chances
            chosen.append(side[taken])
            weights.append(1 / chances[taken])
        rows = np.concatenate(chosen)
        values = self.matrix.take(rows, axis=1)
        return self._rows(values, self.rows.failing[rows], np.concatenate(weights))

    def terms(self, misses: Floats) -> list[Term]:
        """The most telling columns, and the pairs that tell most beyond their own columns."""
        uncovered, plain = Uncovered(self._glance(misses), []), self.vocabulary.plain
        alone = _merits(uncovered, plain)
        merit = dict(zip(self.rows.columns, alone.tolist(), strict=True))
        pairs, omitted = self.vocabulary.pairs(merit, _PARENTS)
        if len(alone) > _COLUMNS:
            self.left_out[
                f"all but the {_COLUMNS} most telling of {len(alone):,} columns and flags"
            ] = None
        if omitted:
            self.left_out[f"pairs that use the {omitted:,} least telling columns"] = None
        beyond = _merits(uncovered, pairs) - alone[pairs.codes[:, [0, 2]]].max(axis=1)
        return [*_best(plain, alone, _COLUMNS), *_best(pairs, beyond, _PAIRS)]

    def _rows(self, matrix: Values, failing: Flags, weights: Floats) -> Rows:
        names = (column.name for column in self.columns)
        return Rows(dict(zip(names, matrix, strict=True)), failing, weights)

    def _glance(self, misses: Floats) -> Sample:
        sides, sizes = [], (_GLANCE.failing_windows, _GLANCE.healthy_windows)
        for side, most in zip(self._sides, sizes, strict=True):
            size, total = min(most, len(side)), np.cumsum(misses[side])
            chosen = side[np.searchsorted(total, (np.arange(size) + 0.5) / size * total[-1])]
            sides.append(self.matrix.take(chosen, axis=1)[:, :, None])
        return Sample.of(self.columns, sides[0], sides[1])


def _merits(uncovered: Uncovered, terms: TermList) -> Floats:
    def task(first: int) -> Floats:
        part = terms.only(np.arange(first, min(first + _TERMS_A_TASK, len(terms.terms))))
        return uncovered.scan((), part, _GLANCE)[0].max(axis=1)

    return np.concatenate([[], *map_threads(task, range(0, len(terms.terms), _TERMS_A_TASK))])


def _best(terms: TermList, merits: Floats, most: int) -> tuple[Term, ...]:
    return terms.only(np.sort(np.argsort(-merits, kind="stable")[:most])).terms
