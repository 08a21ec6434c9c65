"""The search written the slow, obvious way, to check the kernels against."""

from fractions import Fraction
from itertools import combinations
from math import comb


def exact_p(a, b, c, d):
    tail = sum(comb(a + c, k) * comb(b + d, a + b - k) for k in range(a, a + min(b, c) + 1))
    return Fraction(tail, comb(a + b + c + d, a + b))


def brute_force(items, target, alpha, max_length, search, min_support=1):
    """`items` is indexed by item, window and position. Gives {rule: (a, b)}."""
    alpha, failing, healthy = Fraction(str(alpha)), int(target.sum()), int((~target).sum())
    kept = {(): (failing, healthy)}
    for length in range(1, max_length + 1):
        for rule in combinations(range(len(items)), length):
            hit = items[list(rule)].all(axis=0).any(axis=1)
            a, b = int((hit & target).sum()), int((hit & ~target).sum())
            shorter = list(combinations(rule, length - 1))
            if a < min_support or a * healthy <= b * failing:
                continue
            if exact_p(a, b, failing - a, healthy - b) >= alpha:
                continue
            if search != "support" and not all(each in kept for each in shorter):
                continue
            if search == "aggressive" and any(
                exact_p(a, b, kept[each][0] - a, kept[each][1] - b) >= alpha for each in shorter
            ):
                continue
            kept[rule] = (a, b)
    del kept[()]
    return kept
