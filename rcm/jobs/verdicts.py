"""`rcm cases` and `rcm verdict`: the cases raised so far, and what the engineer found."""

from difflib import get_close_matches

import pandas as pd

from rcm.errors import RcmError
from rcm.jobs.cases import Row, stored_cases, track_cases
from rcm.jobs.history import load_history
from rcm.jobs.plant import Plant
from rcm.settings.section import fold, keyword

VERDICTS = ("confirmed", "nothing-found", "deferred")
_CASE = ["key", "asset", "mode", "rule", "opened", "closed"]


def cases(plant: Plant, closed: bool = False) -> pd.DataFrame:
    """The open cases, and the closed ones if asked, each with its latest verdict."""
    track_cases(plant, load_history(plant))
    rows = case_log(plant).drop(columns="keys")
    return rows if closed else rows[rows["closed"].isna()].reset_index(drop=True)


def case_log(plant: Plant) -> pd.DataFrame:
    """Every recorded case, oldest first, with its latest verdict, note and that verdict's time.

    `keys` lists every key that the case has had under one model or another.
    """
    times = dict.fromkeys(["opened", "closed"], "datetime64[us]")
    rows = pd.DataFrame(stored_cases(plant), columns=[*_CASE, "keys"]).astype(times)
    latest = plant.store.verdicts.all().drop_duplicates("case_key", keep="last")
    given = latest.set_index("case_key").reindex(rows["key"]).reset_index(drop=True)
    return rows.assign(
        verdict=given["verdict"].fillna(""), note=given["note"].fillna(""), judged=given["time"]
    )


def record_verdict(plant: Plant, case: str, verdict: str, note: str = "") -> pd.DataFrame:
    """`case` is a key, or an asset with one open case. Earlier verdicts are kept beneath it."""
    if (chosen := keyword(verdict)) not in VERDICTS:
        raise RcmError(f"{verdict!r} is not a verdict. Choose from {', '.join(VERDICTS)}.")
    with plant.lock():
        track_cases(plant, load_history(plant))
        key = _key_of(case, stored_cases(plant))
        plant.store.verdicts.add(key, str(chosen), note)
    rows = case_log(plant).drop(columns="keys")
    return rows[rows["key"] == key].reset_index(drop=True)


def _key_of(name: str, stored: list[Row]) -> str:
    by_key = {fold(key): row["key"] for row in stored for key in row["keys"]}
    if fold(name) in by_key:
        return by_key[fold(name)]
    of_asset = [row for row in stored if fold(row["asset"]) == fold(name)]
    if len(still_open := [row for row in of_asset if not row["closed"]]) == 1:
        return still_open[0]["key"]
    if of_asset:
        listed = ", ".join(f"{row['key']} ({row['mode']})" for row in (still_open or of_asset)[-5:])
        problem = "several open cases" if still_open else "no open case"
        raise RcmError(f"{name} has {problem}. Name one by its key: {listed}.")
    near = get_close_matches(fold(name), by_key, 1, cutoff=0.85)
    hint = f"Did you mean {by_key[near[0]]}?" if near else "`rcm cases --closed` lists them all."
    raise RcmError(f"No case has the key or asset {name!r}. {hint}")
