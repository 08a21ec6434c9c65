"""Ingesting what is new in the inbox, one file at a time, so that a bad one stops no other."""

import json
from dataclasses import dataclass
from typing import Literal

from rcm.automation.inbox import Arrival, list_inbox, set_aside, sort_arrivals, valid_text
from rcm.errors import RcmError
from rcm.ingest.options import KINDS
from rcm.jobs.ingest import ingest
from rcm.jobs.plant import Plant
from rcm.store.database import StoreError

_TAKEN = "inbox"  # the note that holds the stamp of each file already taken
_COPYING = "It seems to be still being copied, so it is left for a later run."


@dataclass(frozen=True)
class InboxFile:
    file: str  # within the inbox
    outcome: Literal["ingested", "waiting", "set-aside", "failed"]
    reason: str = ""
    rows: int = 0
    accepted: int = 0
    duplicates: int = 0
    rejected: int = 0


def take_inbox(plant: Plant) -> list[InboxFile]:
    """Hold the lock. A file that grew is read again, and only its new rows are stored."""
    arrivals = list_inbox(plant.folder / "inbox")
    noted = json.loads(plant.store.notes.get(_TAKEN) or "{}")
    taken = {a.name: noted[a.name] for a in arrivals if a.name in noted}
    ready, copying = sort_arrivals(arrivals, taken)
    results = [InboxFile(arrival.name, "waiting", _COPYING) for arrival in copying]
    # The register goes first, so that assets are spelt as it spells them.
    for arrival in sorted(ready, key=lambda arrival: arrival.kind != "assets"):
        results.append(_take(plant, arrival))
        if results[-1].outcome == "ingested":
            taken[arrival.name] = arrival.stamp
    # If this is never reached, the next run offers the files again and the ledger knows them.
    if taken != noted:
        plant.store.notes.put(_TAKEN, json.dumps(taken))
    return results


def explained(error: Exception) -> str:
    """An error as a sentence for the log of a run that carries on."""
    if isinstance(error, OSError):
        return f"{error}. Check the path, its rights and free space."
    return valid_text(str(error)) if isinstance(error, RcmError) else repr(error)


def _take(plant: Plant, arrival: Arrival) -> InboxFile:
    try:
        if arrival.kind not in KINDS:
            raise RcmError(
                f"Its folder names no kind of log. Put it in one of: {', '.join(KINDS)}."
            )
        if arrival.has_changed():
            return InboxFile(arrival.name, "waiting", _COPYING)
        (row,) = ingest(plant, arrival.kind, arrival.path).to_dict("records")
    except Exception as error:
        if arrival.has_changed():
            return InboxFile(arrival.name, "waiting", _COPYING)
        if not isinstance(error, RcmError) or _came_from_the_system(error):
            return InboxFile(arrival.name, "failed", explained(error))
        return _set_aside(plant, arrival, str(error))
    counts = {name: int(row[name]) for name in ("rows", "accepted", "duplicates", "rejected")}
    reason = f"See why rows were rejected: rcm rejected {row['number']}" * bool(row["rejected"])
    return InboxFile(arrival.name, "ingested", reason, **counts)


def _came_from_the_system(error: BaseException) -> bool:
    """A full disk, or a database or share that is down, is no fault of the file's."""
    if isinstance(error, StoreError) or (isinstance(error, OSError) and error.errno):
        return True
    return error.__context__ is not None and _came_from_the_system(error.__context__)


def _set_aside(plant: Plant, arrival: Arrival, reason: str) -> InboxFile:
    reason = valid_text(reason.replace(str(arrival.path), arrival.path.name))
    try:
        place = set_aside(plant.folder / "inbox", arrival, reason)
    except OSError as error:
        return InboxFile(arrival.name, "failed", f"{reason} It cannot be moved: {error.strerror}.")
    where = valid_text(place.parent.relative_to(plant.folder).as_posix())
    return InboxFile(arrival.name, "set-aside", f"{reason} It is now in {where}.")
