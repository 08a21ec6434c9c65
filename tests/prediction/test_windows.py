import numpy as np
import pandas as pd

from rcm.prediction.windows import cut_windows
from rcm.records import tick_of
from tests.memory import MemoryPlant

START = pd.Timestamp("2024-01-01")


def windows_in_days(gap=False, **settings):
    days = pd.date_range(START, periods=51)
    plant = MemoryPlant(
        readings=pd.DataFrame({"asset": "P", "time": days, "x": 1.0}),
        failures=pd.DataFrame({"asset": "P", "time": days[[25, 45]], "mode": "m"}),
        **settings,
    )
    study, _ = plant.study(None, "10d", "1d")
    windows, grid = cut_windows(study, study.end, gap), study.grid(np.arange(1))
    rows = windows.rows(grid, np.arange(10))
    assert grid.time[0] == tick_of(START)
    return [(r[r >= 0].min(), r.max(), f) for r, f in zip(rows, windows.failing, strict=True)]


def test_windows_are_cut_back_from_each_failure_and_stop_where_the_outcome_is_unknown():
    assert windows_in_days() == [
        (0, 4, False), (5, 14, False), (15, 24, True), (26, 34, False), (35, 44, True)
    ]  # fmt: skip


def test_a_fold_keeps_a_gap_of_one_horizon():
    assert windows_in_days(gap=True)[-1] == (26, 34, False)


def test_an_excluded_failure_gives_no_window_of_either_kind():
    excluded = {"exclude": [{"asset": "P", "time": START + pd.Timedelta(days=25)}]}
    assert [first for first, _, _ in windows_in_days(history=excluded)] == [0, 5, 26, 35]
