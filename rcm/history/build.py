"""Logs and settings to the history that every analysis starts from."""

from datetime import datetime

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.durations import DAY
from rcm.history.breakdowns import settle
from rcm.history.clock import as_known, in_utc, known_at
from rcm.history.events import join_events
from rcm.history.names import spelled, unify
from rcm.history.observed import latest_time, logging_began, observed_time
from rcm.history.results import History, Mode
from rcm.history.scopes import Scope, scope_modes
from rcm.records import EPOCH, Logs
from rcm.settings import Settings
from rcm.settings.section import fold

_ENTRY = {
    "asset": "str",
    "time": "datetime64[us]",
    "date_only": "bool",
    "mode": "str",
    "position": "str",
    "failed": "bool",
    "renews": "bool",
    "downtime": "float64",
    "cost": "float64",
    "from_order": "bool",
    "guessed": "bool",
}
_FAILURE = ["asset", "time", "date_only", "position", "renews", "downtime", "cost", "excluded"]
_RENEWAL = ["asset", "time", "position", "planned"]


def build_history(logs: Logs, settings: Settings, until: datetime | None = None) -> History:
    """What happened to each asset. With `until`, nothing later has any part in it."""
    if until is not None:
        logs = as_known(logs, until)
    register = _register(logs)
    entries = _entries(logs, register.index)
    scopes = scope_modes(entries, register, settings.modes)
    scope = np.zeros(len(entries), np.intp)
    for number, each in enumerate(scopes):
        scope[each.entries] = number
    jobs, _ = settle(entries.assign(scope=scope), settings.history)

    end, given = latest_time(logs), settings.site.observed_from
    began = in_utc(given, settings.site.timezone) if given else logging_began(logs) or end or EPOCH
    jobs["failed"] &= jobs["time"] >= began  # an earlier failure still dates its new part
    jobs["excluded"] = _excluded(jobs, scopes, settings)
    observed = observed_time(logs, register, jobs[jobs["failed"]], began, end or EPOCH)
    if end is None:
        observed["end"] = observed["start"] - DAY
    return History(
        end=end,
        assets=register.drop(columns=["in_service", "out_of_service"]),
        modes=_modes(scopes, jobs, observed),
        events=join_events(_dated_events(logs, jobs, until), register.index, until),
        work=logs.work_orders[["asset", "time"]].assign(kind=logs.work_orders["type"]).iloc[:0],
        coverage=logs.coverage,
        in_service=register["in_service"].dropna(),
    )


def _register(logs: Logs) -> pd.DataFrame:
    """The register, with a row for every asset in any log."""
    logged = (logs.coverage, logs.events, logs.failures, logs.maintenance, logs.work_orders)
    names = set().union(*(log["asset"].unique().tolist() for log in (logs.assets, *logged)))
    index = pd.Index(sorted(names), dtype="str", name="asset")
    register = logs.assets.set_index("asset").reindex(index)
    kind, kinds = unify(register["type"].fillna(""))
    return register.assign(type=spelled(kinds, kind).array)


def _entries(logs: Logs, assets: pd.Index) -> pd.DataFrame:
    """Every line that tells of a failure or a renewal, in time order."""
    plain = {"cost": np.nan, "from_order": False, "guessed": False}
    sources = [
        logs.failures.assign(failed=True, **plain),
        logs.maintenance.assign(failed=False, renews=True, downtime=np.nan, **plain),
    ]
    entries = pd.concat([source[list(_ENTRY)] for source in sources]).astype(_ENTRY)
    entries = entries.sort_values("time", kind="stable", ignore_index=True)
    entries["mode"] = entries["mode"].mask(entries["mode"].str.strip() == "", "unspecified")
    return entries.assign(row=assets.get_indexer(pd.Index(entries["asset"])))


def _excluded(jobs: pd.DataFrame, scopes: list[Scope], settings: Settings) -> NDArray[np.bool_]:
    excluded = np.zeros(len(jobs), bool)
    for wish in settings.history.exclude:
        since = in_utc(wish.time, settings.site.timezone)
        if isinstance(wish.time, datetime):
            match = jobs["time"] == since
        else:
            next_day = in_utc(wish.time + DAY, settings.site.timezone)
            match = jobs["time"].between(since, next_day, inclusive="left")
        for at in np.flatnonzero(match):
            job = jobs.iloc[at]
            names = (fold(scopes[job["scope"]].name), fold(job["mode"]))
            if fold(job["asset"]) == fold(wish.asset):
                excluded[at] |= wish.mode is None or fold(wish.mode) in names
    return excluded


def _modes(scopes: list[Scope], jobs: pd.DataFrame, observed: pd.DataFrame) -> dict[str, Mode]:
    scope, failed, renews = (jobs[name].to_numpy() for name in ("scope", "failed", "renews"))
    guessed = jobs["guessed"].to_numpy() & failed
    failures, renewals = jobs[_FAILURE], jobs[_RENEWAL]
    ever = (observed["start"] <= observed["end"]).to_numpy()
    return {
        each.name: Mode(
            name=each.name,
            settings=each.settings,
            observed=observed[each.covers & ever].reset_index(drop=True),
            failures=failures[(scope == number) & failed].reset_index(drop=True),
            renewals=renewals[(scope == number) & renews].reset_index(drop=True),
            guessed=bool(guessed[scope == number].any()),
        )
        for number, each in enumerate(scopes)
    }


def _dated_events(logs: Logs, jobs: pd.DataFrame, until: datetime | None) -> pd.DataFrame:
    """Events at the time when they became known.

    One that gives only a date must not seem to come before a failure on that date. Where failures
    give only dates too it cannot, and it keeps its stamp.
    """
    events = logs.events
    if not events["date_only"].any() or jobs.loc[jobs["failed"], "date_only"].all():
        return events
    events = events.assign(time=known_at(events))
    return events if until is None else events[events["time"] <= until]
