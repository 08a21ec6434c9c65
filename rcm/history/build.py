"""Logs and settings to the history that every analysis starts from."""

from datetime import datetime

import numpy as np
import pandas as pd

from rcm.durations import DAY
from rcm.history.breakdowns import settle
from rcm.history.clock import as_known, in_utc, known_at
from rcm.history.entries import gather_entries, other_work, sorted_orders
from rcm.history.events import join_events
from rcm.history.names import spelled, unify
from rcm.history.observed import latest_time, logging_began, observed_time
from rcm.history.results import History, Mode
from rcm.history.scopes import Scope, scope_modes
from rcm.history.singled_out import exclusions, unmatched_overrides
from rcm.records import EPOCH, Logs
from rcm.settings import Settings

_FAILURE = ["asset", "time", "date_only", "position", "renews", "downtime", "cost", "excluded"]
_RENEWAL = ["asset", "time", "position", "planned"]


def build_history(logs: Logs, settings: Settings, until: datetime | None = None) -> History:
    """What happened to each asset. With `until`, nothing later has any part in it."""
    if until is not None:
        logs = as_known(logs, until)
    register = _register(logs)
    orders = sorted_orders(logs, register, settings)
    entries = gather_entries(logs, orders, register.index)
    scopes = scope_modes(entries, register, settings.modes)
    scope = np.zeros(len(entries), np.intp)
    for number, each in enumerate(scopes):
        scope[each.entries] = number
    entries["scope"] = scope
    jobs, entries["job"] = settle(entries, settings.history)

    end, given = latest_time(logs), settings.site.observed_from
    began = in_utc(given, settings.site.timezone) if given else logging_began(logs) or end or EPOCH
    jobs["excluded"], unmatched = exclusions(jobs, scopes, settings)
    jobs["failed"] &= jobs["time"] >= began  # an earlier failure still dates its new part
    observed = observed_time(logs, register, jobs[jobs["failed"]], began, end or EPOCH)
    if end is None:
        observed["end"] = observed["start"] - DAY
    return History(
        end=end,
        assets=register.drop(columns=["in_service", "out_of_service"]),
        modes=_modes(scopes, jobs, observed),
        events=join_events(_dated_events(logs, jobs, until), register.index, until),
        work=other_work(orders),
        coverage=logs.coverage,
        in_service=register["in_service"].dropna(),
        out_of_service=register["out_of_service"].dropna(),
        orders=_with_jobs(orders, entries, jobs, scopes),
        unmatched=(*unmatched, *unmatched_overrides(orders, settings)),
    )


def _register(logs: Logs) -> pd.DataFrame:
    """The register, with a row for every asset in any log."""
    logged = (logs.coverage, logs.events, logs.failures, logs.maintenance, logs.work_orders)
    names = set().union(*(log["asset"].unique().tolist() for log in (logs.assets, *logged)))
    index = pd.Index(sorted(names), dtype="str", name="asset")
    register = logs.assets.set_index("asset").reindex(index)
    kind, kinds = unify(register["type"].fillna(""))
    return register.assign(type=spelled(kinds, kind).array)


def _with_jobs(
    orders: pd.DataFrame, entries: pd.DataFrame, jobs: pd.DataFrame, scopes: list[Scope]
) -> pd.DataFrame:
    """The orders with their modes' full names, and the job that each repeats, if any."""
    entries = entries[entries["order"] >= 0]
    order, head = entries["order"].to_numpy(), jobs["order"].to_numpy()[entries["job"]]
    mode, same_job = orders["mode"].to_numpy(object, copy=True), np.full(len(orders), "", object)
    mode[order] = np.array([scope.name for scope in scopes], object)[entries["scope"]]
    key = np.where(head < 0, "logged entry", orders["key"].to_numpy(object)[head])
    same_job[order] = np.where(head == order, "", key)
    return orders.assign(mode=pd.array(mode, "str"), same_job_as=pd.array(same_job, "str"))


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
