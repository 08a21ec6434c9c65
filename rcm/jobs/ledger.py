"""Looking back over ingests, and undoing one."""

import pandas as pd

from rcm.errors import RcmError
from rcm.jobs.plant import Plant
from rcm.progress import progress
from rcm.store import undo as undoing


def ledger(plant: Plant) -> pd.DataFrame:
    return plant.store.ledger()


def rejected(plant: Plant, number: int | None = None) -> pd.DataFrame:
    """The rows that ingest `number`, or any ingest, could not take."""
    if number is not None and number not in set(plant.store.ledger()["number"]):
        raise RcmError(f"There is no ingest {number}. See `rcm ledger`.")
    return plant.store.rejected(number)


def undo(plant: Plant, number: int) -> pd.DataFrame:
    """Take an ingest out again, and give its row of the ledger."""
    with plant.lock(), progress(f"Undoing ingest {number}"):
        undoing.undo(plant.store, number)
    rows = plant.store.ledger()
    return rows[rows["number"] == number].reset_index(drop=True)
