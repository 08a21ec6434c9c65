"""SPARCCC's published classifier: rank by strength, cover the rows, let the strongest vote."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from rcm.mining.binning import entropy_cuts, quantile_cuts
from rcm.mining.bitsets import ItemBits
from rcm.mining.encoding import Encoder
from rcm.mining.fisher import Table
from rcm.mining.model import ClassRule, Decisions
from rcm.mining.points import Flags, count, group_rows
from rcm.mining.rules import Condition, Rule, Term, Values
from rcm.mining.search import Found, Search, find_rules

_MOST_ITEMS = 300
_MOST_ITEM_CELLS = 500_000_000
_MOST_RANKED = 50_000  # rules of one class


@dataclass(frozen=True)
class Published:
    rules: tuple[ClassRule, ...]  # strongest first
    default: int
    # For each rule and then for no rule: each class's share of the training rows that it decided.
    shares: Sequence[Sequence[float]]

    def decide(self, held: Flags) -> Decisions:
        reasons = _winners(self.rules, held)
        labels = np.array([*(rule.label for rule in self.rules), self.default])[reasons]
        return Decisions(np.array(self.shares)[reasons], labels, reasons)


def learn_published(
    encoder: Encoder,
    matrix: Values,
    labels: NDArray[np.intp],
    alpha: float,
    max_length: int,
    search: Search,
) -> tuple[Published, list[str]]:
    """Also what the search left out. `alpha` is used as given, with no correction."""
    columns, sizes = dict(zip(encoder.feature, matrix, strict=True)), np.bincount(labels)
    items, rules, left_out = list(_items(encoder, columns, labels)), list[ClassRule](), list[str]()
    for label in range(len(sizes)) if items and len(sizes) > 1 else ():
        rules += _covering(
            label, items, columns, labels == label, alpha, max_length, search, left_out
        )
    rules.sort(key=lambda rule: -rule.points)
    held, places = group_rows([rule.rule.holds(columns) for rule in rules], len(labels))
    decided = np.zeros((len(rules) + 1, len(sizes)))
    np.add.at(decided, (_winners(rules, held)[places], labels), 1)
    default = int((decided[-1] if decided[-1].any() else sizes).argmax())
    # One further row, shared out as the classes are, keeps a small pure rule from certainty.
    shares = (decided + sizes / sizes.sum()) / (decided.sum(axis=1, keepdims=True) + 1)
    return Published(tuple(rules), default, shares.tolist()), left_out


def _items(
    encoder: Encoder, columns: Mapping[str, Values], labels: NDArray[np.intp]
) -> Iterator[Condition]:
    for feature in encoder.features:
        term, values = Term(feature.name), columns[feature.name]
        if feature.kind == "number":
            for cut in sorted(
                {*entropy_cuts(values, labels), *quantile_cuts(values), *feature.limits}
            ):
                yield from (Condition(term, ">=", cut), Condition(term, "<=", cut))
            continue
        yield Condition(term, ">=", 1.0)
        if feature.is_either_or:
            yield Condition(term, "<=", 0.0)


def _covering(
    label: int,
    items: Sequence[Condition],
    columns: Mapping[str, Values],
    target: Flags,
    alpha: float,
    max_length: int,
    search: Search,
    left_out: list[str],
) -> Iterator[ClassRule]:
    """By falling strength, each rule that covers a row of the class that no stronger one does."""
    most = min(_MOST_ITEMS, _MOST_ITEM_CELLS // len(target))
    if len(items) > most:
        left_out.append(f"all but the {most:,} most significant of {len(items):,} items")
        items = sorted(items, key=lambda item: count(item.holds(columns), target).log_p)[:most]
    bits = ItemBits.of_table(np.stack([item.holds(columns) for item in items]), target)
    found = find_rules(bits, alpha, max_length, search)
    ranked = _ranked(found, bits)
    left_out += found.left_out
    uncovered = np.bitwise_or.reduce(bits.failing)
    for chosen, table in ranked[:_MOST_RANKED]:
        covered = np.bitwise_and.reduce(bits.failing[chosen]) & uncovered
        if covered.any():
            uncovered ^= covered
            yield ClassRule(
                Rule(tuple(items[n] for n in chosen)), label, table.strength, table, 0.0
            )
            if not uncovered.any():
                return
    if len(ranked) > _MOST_RANKED:
        left_out.append(f"all but the {_MOST_RANKED:,} strongest rules of a class")


def _ranked(found: Found, bits: ItemBits) -> list[tuple[NDArray[np.int32], Table]]:
    """Strongest first, and of equals the shortest; one more than are used, if there are as many."""

    def table(a: int, b: int) -> Table:
        return Table(a, b, bits.failing_count - a, bits.healthy_count - b)

    weakness = cache(lambda a, b: -table(a, b).strength)
    rules = []
    for level in found.levels:
        counts = level.counts.tolist()
        order = np.argsort([weakness(*each) for each in counts], kind="stable")
        rules += [(level.items[row], table(*counts[row])) for row in order[: _MOST_RANKED + 1]]
    return sorted(rules, key=lambda rule: weakness(rule[1].a, rule[1].b))


def _winners(rules: Sequence[ClassRule], held: Flags) -> NDArray[np.intp]:
    return np.array([_winner(rules, np.flatnonzero(row).tolist()) for row in held], np.intp)


def _winner(rules: Sequence[ClassRule], matching: Sequence[int]) -> int:
    """The strongest matching rules vote; a tie goes to the next strongest. -1 if none matches."""
    votes: dict[int, list[int]] = {}
    for place, following in zip(matching, [*matching[1:], None], strict=False):
        votes.setdefault(rules[place].label, []).append(place)
        if following is None or rules[following].points < rules[place].points:
            first, *others = sorted(votes.values(), key=len, reverse=True)
            if following is None or not others or len(first) > len(others[0]):
                return first[0]
    return -1
