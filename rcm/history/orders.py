"""What each work order is taken for."""

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.history.names import FALSE, TRUE, for_each, is_one_of
from rcm.history.wording import Texts
from rcm.settings import Settings
from rcm.settings.orders import OrderMapping, Sorting
from rcm.settings.section import fold
from rcm.settings.vocabulary import with_built_in

FAILURES = ("failure-renewal", "failure-repair")
RENEWALS = ("failure-renewal", "planned-renewal")
UNMAPPED = ("guess", "none")  # of the bases on which an order is sorted

_OWN_REQUEST = r"(?i)RCM-[0-9A-F]{10}"

Mask = NDArray[np.bool_]


class Orders:
    """Work orders, with what their type, status and text say."""

    def __init__(self, rows: pd.DataFrame, settings: Settings) -> None:
        self.rows = rows
        self.vocabulary = with_built_in(settings.vocabulary)
        self.text, self.status = Texts(rows["text"]), Texts(rows["status"])
        own = {
            title: (title.rpartition("/")[2], *table.logged_as)
            for title, table in settings.modes.items()
        }
        own = {names[0]: names for names in own.values()}
        # The names that a mode may be guessed by, the more telling first.
        self.names = (own, self.vocabulary.parts, self.vocabulary.machines)

        kind, words = Texts(rows["type"]), self.vocabulary.orders
        flagged = self._flag("breakdown", TRUE) | self._flag("preventive", FALSE)
        self.corrective = flagged | kind.mention(words.corrective)
        planned = self._flag("preventive", TRUE) | kind.mention(words.preventive)
        self.preventive = planned & ~self.corrective
        # Maximo lists each step of an order as a row of its own.
        self.tasks = self._flag("istask", TRUE) | self._flag("is task", TRUE)

    @cached_property
    def part(self) -> NDArray:
        """The part that each order's text names, or ""."""
        return self.part_in(self.text)

    def part_in(self, texts: Texts) -> NDArray:
        part, *others = (texts.first_named(names) for names in self.names)
        for other in others:
            part = np.where(part == "", other, part)
        return part

    def phrases(self, part: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(word for names in self.names for word in names.get(part, ())))

    def says(self, phrases: tuple[str, ...]) -> Mask:
        return self.text.mention(phrases)

    def matching(self, mapping: OrderMapping) -> Mask:
        rows, tests = self.rows, [np.ones(len(self.rows), bool)]
        if mapping.type:
            classes = {"corrective": self.corrective, "preventive": self.preventive}
            named = [classes[name] for name in map(fold, mapping.type) if name in classes]
            tests.append(np.any([is_one_of(rows["type"], mapping.type), *named], axis=0))
        if mapping.status:
            tests.append(self.status.mention(mapping.status))
        if mapping.code:
            tests.append(is_one_of(rows["mode"], mapping.code))
        if mapping.text:
            tests.append(self.says(mapping.text))
        if mapping.replaces:
            tests.append(self.text.say_replaced(mapping.replaces, self.vocabulary))
        if mapping.unless:
            tests.append(~self.says(mapping.unless))
        if mapping.min_cost is not None:
            tests.append((rows["cost"] >= mapping.min_cost).to_numpy())
        tests += [is_one_of(self._column(name), values) for name, values in mapping.columns.items()]
        return np.all(tests, axis=0)

    def own_requests(self) -> Mask:
        """Orders made from the work requests that we exported, which carry our key somewhere."""
        rows = self.rows
        cells = pd.Series([" ".join(map(str, row.values())) for row in rows["columns"].tolist()])
        found = (column.str.contains(_OWN_REQUEST) for column in (rows["id"], rows["text"], cells))
        return np.any(list(found), axis=0)

    @cached_property
    def _headers(self) -> set[str]:
        return set().union(*self.rows["columns"].tolist())

    def _column(self, name: str) -> pd.Series:
        """A column of the export, by its own header."""
        values = [""] * len(self.rows)
        for header in sorted(header for header in self._headers if fold(header) == fold(name)):
            pairs = zip(self.rows["columns"].tolist(), values, strict=True)
            values = [row.get(header, value) for row, value in pairs]
        return pd.Series(values, dtype=object)

    def _flag(self, name: str, values: tuple[str, ...]) -> Mask:
        if name not in map(fold, self._headers):
            return np.zeros(len(self.rows), bool)
        return is_one_of(self._column(name), values)


def sort_orders(orders: Orders, settings: Settings, may_guess: Mask) -> pd.DataFrame:
    """taken_as, mode, position, kind and basis for each order. The first basis that fits wins."""
    rows = orders.rows
    sorted_as = {name: np.full(len(rows), "", object) for name in ("taken_as", "kind", "basis")}
    sorted_as["mode"] = for_each(rows["mode"], str.strip)
    side = orders.text.first_named(orders.vocabulary.positions)
    sorted_as["position"] = np.where(rows["position"] == "", side, rows["position"])
    left = np.ones(len(rows), bool)

    def take(which: Mask | NDArray[np.intp], sorting: Sorting, basis: str) -> None:
        chosen = np.flatnonzero(which) if which.dtype == bool else which
        chosen = chosen[left[chosen]]
        left[chosen] = False
        for name, value in (*sorting, ("basis", basis)):
            if value and name in sorted_as:
                sorted_as[name][chosen] = value

    if overrides := settings.orders.override:
        wanted = {fold(key): number for number, key in enumerate(overrides)}
        for column in ("key", "id"):
            found = for_each(rows[column], lambda key: wanted.get(fold(key), -1), int)
            sortings = list(overrides.values())
            for at in np.flatnonzero(found >= 0):
                take(np.array([at]), sortings[found[at]], "override")
    cancelled = orders.status.mention(orders.vocabulary.orders.cancelled)
    take(cancelled, Sorting(taken_as="ignored"), "cancelled")
    take(orders.tasks, Sorting(taken_as="ignored"), "step of another order")
    for number, mapping in enumerate(settings.orders.map, 1):
        take(orders.matching(mapping), mapping, f"mapping {number}")
    _sort_unmapped(orders, sorted_as, left, may_guess)
    _disown_requests(orders.own_requests(), sorted_as, left)
    undone = orders.status.mention(orders.vocabulary.orders.waiting)
    undone &= (sorted_as["taken_as"] == "planned-renewal") & (sorted_as["basis"] != "override")
    sorted_as["taken_as"][undone], sorted_as["basis"][undone] = "ignored", "not done yet"
    sorted_as["kind"] = np.where(sorted_as["kind"] == "", _kinds(orders), sorted_as["kind"])
    return pd.DataFrame(sorted_as, index=rows.index, dtype="str")


def _sort_unmapped(orders: Orders, sorted_as: dict, left: Mask, may_guess: Mask) -> None:
    """Go by the order's own mode column where it has one, and otherwise guess from its text."""
    words, part, mode = orders.vocabulary.orders, orders.part, sorted_as["mode"]
    fault, replace, mend, routine = map(
        orders.says, (words.fault, words.replace, words.mend, words.routine)
    )
    upkeep = routine & ~(fault | replace | mend)
    coded = mode != ""
    failed = ~orders.preventive & ~upkeep & (orders.corrective | fault | mend | coded)

    itself = np.zeros(len(part), bool)  # the text says that the part it names was replaced
    for name in set(part[left & replace]) - {""}:
        which = left & replace & (part == name)
        texts = Texts(orders.rows["text"][which])
        itself[which] = texts.say_replaced(orders.phrases(name), orders.vocabulary)
    coded_part = orders.part_in(Texts(pd.Series(mode, dtype="str")))
    same_part = (part == "") | (part == coded_part)
    # As in the failure log, a coded failure renews its part unless the text says otherwise.
    coded_renewal = np.where(
        failed,
        np.where(replace, same_part | (coded_part == ""), ~mend & ~routine),
        replace & np.where(part == "", orders.rows["text"].str.count(" ") < 2, itself & same_part),
    )
    renews = np.where(coded, coded_renewal, itself)

    counts = (failed | renews) & (coded | (may_guess & (part != "")))
    stated = coded & (orders.corrective | orders.preventive)
    taken_as = np.select(
        [~counts, failed & renews, failed],
        ["other-work", "failure-renewal", "failure-repair"],
        "planned-renewal",
    )
    sorted_as["taken_as"][left] = taken_as[left]
    sorted_as["basis"][left] = np.select([~counts, stated], ["none", "coded"], "guess")[left]
    mode[left & counts & ~coded] = part[left & counts & ~coded]


def _disown_requests(own: Mask, sorted_as: dict, unmapped: Mask) -> None:
    """Work that an alert of ours asked for is no failure, and no signal either.

    A part that it replaced is a planned renewal.
    """
    renews = np.isin(sorted_as["taken_as"], RENEWALS) & ~unmapped
    sorted_as["taken_as"][own] = np.where(renews, "planned-renewal", "ignored")[own]
    sorted_as["basis"][own] = "own request"


def _kinds(orders: Orders) -> NDArray:
    """What other work is counted as: "corrective pump", "preventive", or the order's type."""
    logged = for_each(orders.rows["type"], lambda name: " ".join(name.upper().split()) or "other")
    kind = np.select([orders.corrective, orders.preventive], ["corrective", "preventive"], logged)
    return np.where(orders.part == "", kind, kind + " " + orders.part)
