"""Where the money and the downtime go."""

import pandas as pd

from rcm.history.results import History, Mode


def cost_pareto(history: History) -> pd.DataFrame:
    """The modes, worst first: mode, guessed, failures, downtime_hours, cost, cost_origin, and
    `share` and `cumulative` of `ranked_by`, which is the first of cost, downtime_hours and
    failures that is known for every mode that failed.

    A failure costs the mode's cost_failure ("supplied"), or else what its work orders cost
    ("measured"), which leaves out lost output.
    """
    columns = ["mode", "guessed", "failures", "downtime_hours", "cost", "cost_origin"]
    rows = [_totals(mode) for mode in history.modes.values() if len(mode.failures)]
    table = pd.DataFrame(rows, columns=columns)
    measure = next(n for n in ("cost", "downtime_hours", "failures") if table[n].notna().all())
    table = table.sort_values(measure, ascending=False, kind="stable", ignore_index=True)
    share = table[measure] / (table[measure].sum() or 1)
    return table.assign(ranked_by=measure, share=share, cumulative=share.cumsum())


def _totals(mode: Mode) -> tuple:
    failures, each = mode.failures, mode.settings.cost_failure
    cost = failures["cost"].sum(min_count=1) if each is None else each * len(failures)
    origin = "supplied" if each is not None else "missing" if pd.isna(cost) else "measured"
    downtime = failures["downtime"].sum(min_count=1)
    return mode.name, mode.guessed, len(failures), downtime, cost, origin
