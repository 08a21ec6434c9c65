"""Items as bits, and the kernel that counts them.

An item has one bitset for each position in a window. A rule hits a window if all its items hold
at any one position: AND within a position, OR across positions. A plain table has one position.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numba.extending import intrinsic
from numpy.typing import NDArray

Bits = NDArray[np.uint64]


@dataclass(frozen=True)
class ItemBits:
    """Failures are rare, so their few words are kept apart and counted first."""

    failing: Bits  # item, position, word
    healthy: Bits
    failing_count: int
    healthy_count: int

    @classmethod
    def of_table(cls, items: NDArray[np.bool_], target: NDArray[np.bool_]) -> "ItemBits":
        """From a matrix with a row for each item and a column for each row of the table."""
        failing = np.flatnonzero(target)
        # Masking the failures out of the healthy words is far quicker than moving rows.
        healthy = pack(items) & pack(~target)
        return cls(
            pack(items.take(failing, axis=1))[:, None],
            healthy[:, None],
            len(failing),
            len(target) - len(failing),
        )


def pack(flags: NDArray[np.bool_]) -> Bits:
    """Pack the last axis into 64-bit words."""
    packed = np.packbits(flags, axis=-1, bitorder="little")
    words = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // 64)), np.uint64)
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def count_each(bits: Bits) -> NDArray[np.int64]:
    """The windows that each item hits."""
    return np.bitwise_count(np.bitwise_or.reduce(bits, axis=1)).sum(axis=1, dtype=np.int64)


@intrinsic
def _popcount(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@njit(cache=True, nogil=True)
def intersect(bits: Bits, items: NDArray[np.int32], out: Bits) -> None:
    """Set `out` to where all of `items` hold."""
    for position in range(out.shape[0]):
        row = out[position]
        row[:] = ~np.uint64(0)
        for item in items:
            other = bits[item, position]
            for word in range(len(row)):
                row[word] &= other[word]


@njit(cache=True, nogil=True)
def count_hits(rule: Bits, item: Bits, scratch: Bits) -> int:
    """The windows hit by `rule` with `item` added. `scratch` is as long as one position."""
    positions, words = rule.shape
    total = np.uint64(0)
    if positions == 1:
        for word in range(words):
            total += _popcount(rule[0, word] & item[0, word])
        return np.int64(total)  # type: ignore[return-value]
    scratch[:words] = 0
    for position in range(positions):
        left, right = rule[position], item[position]
        for word in range(words):
            scratch[word] |= left[word] & right[word]
    for word in range(words):
        total += _popcount(scratch[word])
    return np.int64(total)  # type: ignore[return-value]
