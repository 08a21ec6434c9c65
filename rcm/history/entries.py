"""Every line that tells of a failure or a renewal, from the logs and the work orders."""

import numpy as np
import pandas as pd

from rcm.history.clock import known_at
from rcm.history.names import for_each
from rcm.history.orders import FAILURES, RENEWALS, Orders, sort_orders
from rcm.records import Logs
from rcm.settings import Settings
from rcm.settings.modes import UNSPECIFIED
from rcm.settings.section import fold

_ENTRY = [
    *("asset", "time", "date_only", "mode", "position", "failed", "renews", "downtime", "cost"),
    *("order", "guessed"),  # `order` is the row of its work order, or -1
]
_SORTING = ["taken_as", "mode", "position", "kind", "basis"]


def sorted_orders(logs: Logs, register: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """The work orders by asset and time, each with what it is taken for and on what basis."""
    rows = logs.work_orders.sort_values(["asset", "time", "key"], ignore_index=True)
    if rows.empty:
        return rows.assign(**dict.fromkeys(_SORTING, rows["text"]))
    # Where a type of asset has a failure log, that log says what failed.
    logged_types = register["type"][logs.failures["asset"].unique()]
    may_guess = ~register["type"][rows["asset"]].isin(logged_types).to_numpy()
    orders = rows.assign(**sort_orders(Orders(rows, settings), settings, may_guess))

    counted = orders["taken_as"].isin([*FAILURES, *RENEWALS]).to_numpy()
    failed = orders["taken_as"].isin(FAILURES).to_numpy()
    guess = (orders["basis"] == "guess").to_numpy()
    mode = _modes(orders["mode"], settings)
    # A guess never dilutes a mode that is known for certain, nor makes one of renewals alone.
    certain = {*mode[counted & ~guess], *_modes(logs.failures["mode"], settings)}
    guessable = set(mode[guess & failed]) - certain
    withdrawn = guess & ~pd.Series(mode).isin(guessable).to_numpy()
    orders.loc[withdrawn, ["taken_as", "basis"]] = ["other-work", "none"]
    orders.loc[withdrawn | ~counted, "mode"] = ""
    return orders


def _modes(names: pd.Series, settings: Settings) -> np.ndarray:
    """Each name in one form for all the ways in which its mode is logged."""
    known_as = {
        fold(name): fold(title).rpartition("/")[2]
        for title, table in settings.modes.items()
        for name in (title, *table.logged_as)
    }
    return for_each(names, lambda name: known_as.get(fold(name), fold(name)))


def gather_entries(logs: Logs, orders: pd.DataFrame, assets: pd.Index) -> pd.DataFrame:
    """The entries in time order, with `row` the asset's place in the register."""
    logged = {"cost": np.nan, "order": -1, "guessed": False}
    sources = [logs.failures.assign(failed=True, **logged)]
    if len(logs.maintenance):
        sources.append(
            logs.maintenance.assign(failed=False, renews=True, downtime=np.nan, **logged)
        )
    if len(orders):
        failed, renews = orders["taken_as"].isin(FAILURES), orders["taken_as"].isin(RENEWALS)
        guessed = orders["basis"] == "guess"
        marked = orders.assign(failed=failed, renews=renews, order=orders.index, guessed=guessed)
        # With no number to tell them apart, rows that are the same throughout are paid for once.
        repeated = orders.duplicated(["asset", "time", "id", "type", "text", "cost"])
        marked["cost"] = marked["cost"].mask(repeated)
        sources.append(marked[failed | renews])
    entries = pd.concat([source[_ENTRY] for source in sources])
    entries = entries.sort_values("time", kind="stable", ignore_index=True)
    entries["mode"] = entries["mode"].mask(entries["mode"].str.strip() == "", UNSPECIFIED)
    return entries.assign(row=assets.get_indexer(pd.Index(entries["asset"])))


def other_work(orders: pd.DataFrame) -> pd.DataFrame:
    """asset, time, kind for the work that was neither a failure nor a renewal."""
    if orders.empty:
        return orders[["asset", "time", "kind"]]
    work = orders[orders["taken_as"] == "other-work"]
    work = work[["asset", "time", "kind"]].assign(time=known_at(work))
    return work.sort_values(["asset", "time"], kind="stable", ignore_index=True)
