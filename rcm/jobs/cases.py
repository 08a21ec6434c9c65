"""The record of the cases that have been raised, which outlives the models that raised them."""

import json
from dataclasses import replace
from datetime import datetime
from typing import Any

import pandas as pd

from rcm.history.results import History
from rcm.jobs.models import models_in_force
from rcm.jobs.plant import Plant
from rcm.jobs.predict import assess, replay_cases
from rcm.prediction.results import Assessment, Case
from rcm.records import EPOCH

Row = dict[Any, Any]


def stored_cases(plant: Plant) -> list[Row]:
    """key, asset, mode, rule, model, opened, closed (None while open), and `keys` and `since`.

    A new model, or a late export, may date an open case differently, which gives it another key.
    It keeps its first; `keys` are all that it has had, and `since` is its opening as last dated.
    """
    rows = plant.store.cases.all().to_dict("records")
    for row in rows:
        body = json.loads(row.pop("body"))
        row.update(keys=body["keys"], since=datetime.fromisoformat(body["since"]))
        row["closed"] = None if pd.isna(row["closed"]) else row["closed"]
    return rows


def track_cases(plant: Plant, history: History) -> Assessment:
    """Assess the assets and record which cases are open. Each comes back under its first key."""
    with plant.lock():
        assessment, stored = assess(plant, history), stored_cases(plant)
        by_key = {key: row for row in stored for key in row["keys"]}
        still_open = {by_key[case.key]["key"] for case in assessment.cases if case.key in by_key}
        gone = [row for row in stored if not row["closed"] and row["key"] not in still_open]
        for row, closed in zip(gone, _closings(plant, history, gone), strict=True):
            row["closed"] = closed
        redated = {(row["asset"], row["mode"]): row for row in gone if not row["closed"]}

        models = plant.store.models.in_force()
        rows: list[Row] = []
        for case in assessment.cases:
            known = by_key.get(case.key) or redated.pop((case.asset, case.mode), None)
            row = known or _first_row(case, models[case.mode].number)
            keys = list(dict.fromkeys([*row["keys"], case.key]))
            rows.append(row | {"keys": keys, "since": case.opened, "closed": None})
        # What is left cleared because its rule is no longer in force.
        ended = [row for row in gone if row["closed"]]
        ended += [row | {"closed": max(assessment.at, row["opened"])} for row in redated.values()]
        plant.store.cases.put(map(_for_the_store, [*ended, *rows]))
    lasting = (replace(case, key=r["key"]) for case, r in zip(assessment.cases, rows, strict=True))
    return replace(assessment, cases=tuple(lasting))


def _first_row(case: Case, model: int) -> Row:
    fields = ("key", "asset", "mode", "rule", "opened")
    return {name: getattr(case, name) for name in fields} | {"model": model, "keys": []}


def _for_the_store(row: Row) -> Row:
    return row | {"body": json.dumps({"keys": row["keys"], "since": row["since"].isoformat()})}


def _closings(plant: Plant, history: History, rows: list[Row]) -> list[datetime | None]:
    """When each of these cases ended; None for one that no failure, renewal or clearing ended."""
    if not rows:
        return []
    wanted = pd.DataFrame(rows).groupby("mode")["asset"].agg(list).to_dict()
    modes = {
        name: replace(mode, observed=mode.observed[mode.observed["asset"].isin(wanted[name])])
        for name, mode in history.modes.items()
        if name in wanted
    }
    cleared = replay_cases(plant, replace(history, modes=modes), EPOCH, models_in_force(plant))
    logs = [cleared.rename(columns={"closed": "time"})]
    for name, mode in modes.items():
        logs += [mode.failures.assign(mode=name), mode.renewals.assign(mode=name)]
    ends = pd.concat([log[["asset", "mode", "time"]] for log in logs if len(log)] or [logs[0]])
    cases = pd.DataFrame(rows)[["asset", "mode", "since"]].reset_index(names="place")
    later = cases.merge(ends, on=["asset", "mode"]).query("time > since")
    first = later.groupby("place")["time"].min()
    return [first.get(place) for place in range(len(rows))]
