"""What each work order was taken for: `rcm orders`."""

import json

import pandas as pd

from rcm.errors import RcmError
from rcm.history.orders import UNMAPPED, Orders
from rcm.history.proposals import Proposal, propose_mappings
from rcm.jobs.history import load_history, only_modes
from rcm.jobs.plant import Plant
from rcm.text import counted, printable

_COLUMNS = [
    *("key", "asset", "time", "taken_as", "mode", "position", "basis", "same_job_as"),
    *("type", "status", "text", "cost"),
]
_PROPOSED_TERMS = 12


def orders(plant: Plant, unmapped: bool = False, mode: str | None = None) -> pd.DataFrame:
    """The work orders in time order; or only those that no mapping covers, or those of a mode."""
    history = load_history(plant)
    rows = history.orders
    if unmapped:
        rows = rows[rows["basis"].isin(UNMAPPED)]
    if mode is not None:
        rows = rows[rows["mode"].isin(list(only_modes(history, [mode]).modes))]
    return rows.sort_values("time", kind="stable", ignore_index=True)[_COLUMNS]


def proposals(plant: Plant) -> pd.DataFrame:
    """Mappings for the commonest terms in the unmapped orders; `toml` is each as a table."""
    history = load_history(plant)
    if history.orders.empty:
        raise RcmError("No work orders are stored. Add them with `rcm ingest work-orders FILE`.")
    unmapped = history.orders["basis"].isin(UNMAPPED).to_numpy()
    found = propose_mappings(Orders(history.orders, plant.settings), unmapped, _PROPOSED_TERMS)
    return pd.DataFrame(
        [
            (p.mapping.mode, p.mapping.taken_as, p.orders, p.cost, list(p.examples), _as_toml(p))
            for p in found
        ],
        columns=["mode", "taken_as", "orders", "cost", "examples", "toml"],
    )


def _as_toml(proposal: Proposal) -> str:
    keys = proposal.mapping.model_dump(exclude_defaults=True)
    examples = "; ".join(printable(" ".join(text.split())) for text in proposal.examples)
    lines = [f"# {counted(proposal.orders, 'order')}, such as: {examples}", "[[orders.map]]"]
    lines += [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items()]
    return "\n".join(lines)
