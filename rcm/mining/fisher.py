"""The statistics of a rule X -> y, from its 2x2 table.

a = X and y, b = X and not y, c = y without X, d = neither.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

# A p that equals alpha, as 1/20 does 0.05, is not below it, whichever way it was rounded.
_TIE = 1e-12


@dataclass(frozen=True)
class Table:
    a: int
    b: int
    c: int
    d: int

    @property
    def log_p(self) -> float:
        """The natural log of the one-sided Fisher exact p."""
        size = self.a + self.b + self.c + self.d
        return float(log_p(self.a, self.b, self.c, self.d, log_factorial_remainders(size)))

    @property
    def confidence(self) -> float:
        return self.a / (self.a + self.b) if self.a else 0.0

    @property
    def interest(self) -> float:
        size = self.a + self.b + self.c + self.d
        return self.confidence * size / (self.a + self.c) if self.a else 0.0

    @property
    def ccr(self) -> float:
        """The class correlation ratio, a (b + d) / (b (a + c)); infinite when b = 0."""
        if not self.a:
            return 0.0
        return self.a * (self.b + self.d) / (self.b * (self.a + self.c)) if self.b else math.inf

    @property
    def strength(self) -> float:
        """(1 - p) x confidence x CCR, with b = 0 taken as a half so that pure rules can rank."""
        if not self.a:
            return 0.0
        ccr = self.a * (self.b + self.d) / (max(self.b, 0.5) * (self.a + self.c))
        return -math.expm1(self.log_p) * self.confidence * ccr


def log_factorial_remainders(size: int) -> NDArray[np.float64]:
    """log k! - k log k + k, for k up to at least `size`.

    Tabulating only this small remainder, and not log k! itself, avoids subtracting huge numbers,
    so log p keeps its precision on millions of rows.
    """
    return _remainders(1 << max(int(size), 64).bit_length())


@lru_cache(maxsize=4)
def _remainders(length: int) -> NDArray[np.float64]:
    k = np.arange(length, dtype=np.float64).clip(1)
    table = 0.5 * np.log(2 * np.pi * k) + (1 / 12 - (1 / 360 - 1 / (1260 * k * k)) / (k * k)) / k
    table[:64] = [math.lgamma(n + 1) - n * math.log(n or 1) + n for n in range(64)]
    return table


@njit(cache=True, nogil=True)
def _log_mass(a: int, b: int, c: int, d: int, remainders: NDArray[np.float64]) -> float:
    """The log probability of exactly this table, given its margins, none of which is zero."""
    size = a + b + c + d
    excess = float(a * d - b * c)
    total = remainders[a + b] + remainders[c + d] + remainders[a + c] + remainders[b + d]
    total -= remainders[size] + remainders[a] + remainders[b] + remainders[c] + remainders[d]
    if a:
        total -= a * math.log1p(excess / ((a + b) * (a + c)))
    if b:
        total -= b * math.log1p(-excess / ((a + b) * (b + d)))
    if c:
        total -= c * math.log1p(-excess / ((c + d) * (a + c)))
    if d:
        total -= d * math.log1p(excess / ((c + d) * (b + d)))
    return total


@njit(cache=True, nogil=True)
def _log_tail(a: int, b: int, c: int, d: int, remainders: NDArray[np.float64]) -> float:
    term = total = 1.0
    for more in range(min(b, c)):
        term *= (b - more) * (c - more) / ((a + more + 1) * (d + more + 1))
        total += term
        if term < total * 1e-17:
            break
    return _log_mass(a, b, c, d, remainders) + math.log(total)


@njit(cache=True, nogil=True)
def log_p(a: int, b: int, c: int, d: int, remainders: NDArray[np.float64]) -> float:
    if a == 0 or d == 0:
        return 0.0
    if a * d > b * c:
        return _log_tail(a, b, c, d, remainders)
    # Below the mean it is the other tail whose terms fall.
    return math.log1p(-math.exp(_log_tail(b + 1, a - 1, d - 1, c + 1, remainders)))


@njit(cache=True, nogil=True)
def significant(
    a: int, b: int, c: int, d: int, log_alpha: float, remainders: NDArray[np.float64]
) -> bool:
    """Whether p < alpha, without summing the tail where its first term settles it."""
    if a == 0 or d == 0:
        return False
    if a * d > b * c:
        first = _log_mass(a, b, c, d, remainders)
        if first >= log_alpha:
            return False
        if first + math.log(min(b, c) + 1) < log_alpha - _TIE:
            return True
    return log_p(a, b, c, d, remainders) < log_alpha - _TIE
