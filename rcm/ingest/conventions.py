"""What only the whole file can settle: the order of day and month, and the decimal mark."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rcm.errors import RcmError
from rcm.ingest.cells import Sheet, flags, is_text
from rcm.ingest.numbers import mark_evidence, to_numbers
from rcm.ingest.options import ReadOptions
from rcm.ingest.stamps import Stamps, day_and_month, to_stamps

_ORDERS = {"dmy": "day first", "mdy": "month first"}
_MARKS = {".": ".", ",": ",", "point": ".", "comma": ","}


class Conventions:
    """Each is settled when first needed: by the user, the file, or the feed's earlier files."""

    def __init__(
        self,
        sheet: Sheet,
        date_columns: Sequence[int],
        number_columns: Sequence[int],
        given: ReadOptions,
        remembered: ReadOptions | None = None,
    ) -> None:
        if given.date_order not in (None, *_ORDERS, "ymd"):
            raise RcmError(f"--date-order is dmy, mdy or ymd, not {given.date_order!r}.")
        if given.decimal not in (None, *_MARKS):
            raise RcmError(f"--decimal is point or comma, not {given.decimal!r}.")
        self._sheet, self._dates, self._numbers = sheet, date_columns, number_columns
        self._remembered = remembered or ReadOptions()
        self._order_is_given = given.date_order is not None
        self._needs_no_order = self._needs_no_mark = False
        self._witnesses: dict[str, tuple[int, str]] = {}  # for each order, a cell that proves it
        self.date_order, self.decimal = given.date_order, _MARKS.get(given.decimal or "")

    def stamps(self, column: pa.Array) -> Stamps:
        return to_stamps(column, self._order_for)

    def numbers(self, column: pa.Array) -> NDArray[np.float64]:
        return to_numbers(column, self._mark)

    def _order_for(self, texts: pa.Array) -> str:
        if self.date_order is None and not self._needs_no_order:
            self._settle_order()
        if (
            not self._order_is_given
            and self._witnesses.keys() != _proofs(texts).keys() | self._witnesses.keys()
        ):
            self._scan_dates(whole=True)
        return self.date_order or "dmy"

    def _settle_order(self) -> None:
        doubtful = self._scan_dates(whole=False)
        self.date_order = next(iter(self._witnesses), self._remembered.date_order)
        if self._remembered.date_order == "ymd":
            self.date_order, self._order_is_given = "ymd", True
        self._needs_no_order = doubtful is None
        if self.date_order is None and doubtful:
            raise RcmError(
                f"{self._sheet.path}, line {doubtful[0]}: {doubtful[1]!r} could be day first or "
                "month first, and no date in the file settles it. "
                "Add --date-order dmy or --date-order mdy."
            )

    def _scan_dates(self, whole: bool) -> tuple[int, str] | None:
        """Look for proofs of an order, and give a cell for which the order matters."""
        doubtful = None
        for chunk in self._sheet.chunks():
            for column in filter(is_text, (chunk.columns[place] for place in self._dates)):
                texts = pc.unique(column)
                for order, text in _proofs(texts).items():
                    self._witnesses.setdefault(order, _first(chunk.lines, column, text))
                first, second = day_and_month(texts)
                unsure = (first != second) & (np.maximum(first, second) <= 12)
                if doubtful is None and unsure.any():
                    doubtful = _first(chunk.lines, column, texts[int(unsure.argmax())].as_py())
            if len(self._witnesses) > 1:
                cases = (
                    f"line {n} has {t!r}, {_ORDERS[o]}" for o, (n, t) in self._witnesses.items()
                )
                raise RcmError(
                    f"{self._sheet.path} mixes two date orders: {'; '.join(cases)}. Export it "
                    "again, or add --date-order dmy or mdy to reject the dates that do not fit."
                )
            if self._witnesses and not whole:
                break
        return doubtful

    def _mark(self) -> str:
        if self.decimal is None and not self._needs_no_mark:
            self.decimal = self._settle_mark()
            self._needs_no_mark = self.decimal is None
        return self.decimal or "."

    def _settle_mark(self) -> str | None:
        sheet, doubtful = self._sheet, None
        if sheet.form in ("JSON Lines", "Parquet"):
            return "."
        for chunk in chain([sheet.sample], sheet.chunks()):
            points, commas, either = mark_evidence(chunk.columns[n] for n in self._numbers)
            if points != commas:
                return "." if points > commas else ","
            doubtful = doubtful or either
        if doubtful is None or self._remembered.decimal:
            return self._remembered.decimal
        # Where the separator is the one that goes with this decimal mark, the two agree.
        mark = "," if "," in doubtful else "."
        if (mark == ",") == (sheet.separator == ";"):
            return mark
        raise RcmError(
            f"{sheet.path}: {doubtful!r} could have a decimal point or a decimal comma, and no "
            "number in the file settles it. Add --decimal point or --decimal comma."
        )


def _proofs(texts: pa.Array) -> dict[str, str]:
    """For each order of day and month, a text that fits it alone."""
    first, second = day_and_month(texts)
    fits = {
        order: (day > 12) & (day <= 31) & (month >= 1) & (month <= 12)
        for order, day, month in (("dmy", first, second), ("mdy", second, first))
    }
    return {order: texts[int(fit.argmax())].as_py() for order, fit in fits.items() if fit.any()}


def _first(lines: NDArray[np.int64], column: pa.Array, text: str) -> tuple[int, str]:
    return int(lines[flags(pc.equal(column, text)).argmax()]), text
