from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rcm.errors import RcmError
from rcm.jobs.tables import TableOptions, load_table
from rcm.prediction.tables.target import label_rows
from tests.tables.made import pumps

TABLE, CAUSES = pumps(600)
FAILED = CAUSES.any(axis=1).to_numpy()
LUCK = np.random.default_rng(1).random(600)
DAYS = pd.Series(pd.date_range("2023-01-01", periods=600)).sample(frac=1, random_state=0).to_numpy()
ASSETS = np.array([f"P-{n % 20}" for n in range(600)])


@pytest.fixture
def load(tmp_path):
    def load(columns, **options):
        TABLE.assign(failed=FAILED, **columns).to_csv(tmp_path / "t.csv", index=False)
        return load_table(Path(tmp_path / "t.csv"), "Failed", options=TableOptions(**options))

    return load


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", np.arange(600) + 7, "identifier"),
        ("Order no", np.argsort(LUCK) * 3, "identifier"),
        ("part", [f"X{n}" for n in np.argsort(LUCK)], "identifier"),
        ("lot", [f"{n:05}" for n in range(600)], "identifier"),
        ("site", "north", "one value"),
        ("copy", np.where(FAILED, "down", "up"), "gives the target away"),
        ("hours", np.where(FAILED, LUCK * 9, 0), "gives the target away"),
        ("remark", np.where(FAILED & (LUCK < 0.5), "seized", None), "gives the target away"),
        ("state", np.where(FAILED, "X", np.where(LUCK < 0.5, "A", "B")), "gives the target away"),
        ("output", np.where(FAILED, np.nan, LUCK), "gives the target away"),
        ("RUL", np.where(FAILED, LUCK * 30, 30 + LUCK * 200), "gives the target away"),
        ("closed", np.where(FAILED, "2024-03-15", None), "dates"),
    ],
)
def test_what_is_set_aside(load, name, values, reason):
    table = load({name: values})
    assert list(table.excluded) == [name] and reason in table.excluded[name]
    assert list(table.frame) == list(TABLE)


@pytest.mark.parametrize(
    "columns",
    [
        {"vibration": np.where(FAILED, 8, 2) + LUCK},
        {"alarm": ((FAILED & (LUCK < 0.8)) | (LUCK < 0.03)).astype(int)},
        {"previous failures": np.where(FAILED, 3 + LUCK // 0.3, LUCK // 0.4)},
        {"odometer": np.cumsum((LUCK * 50).astype(int) + 1)},
        {"Pump": (LUCK < 0.5).astype(int)},
        {"Time [s]": (LUCK * 40).round(1)},
    ],
)
def test_what_is_not(load, columns):
    assert not load(columns).excluded


def test_keep_overrules(load):
    assert "copy" in load({"copy": FAILED}, keep=["COPY"]).frame


def test_flags_of_modes_are_found_with_one_too_rare_to_count(load):
    flags = {f"mode_{name}": CAUSES[name].astype(int) for name in CAUSES}
    table = load({"wet": (LUCK < 0.02) * 1, **flags, "mode_other": (LUCK > 0.995) * 1})
    assert list(table.modes) == list(table.excluded) == [*flags, "mode_other"]
    assert (table.modes["mode_hot"] == CAUSES["hot"]).all()


def test_plain_folds_are_stratified_and_test_each_row_once(load):
    tests = [test for _, test in load({}).folds.splits]
    assert sorted(np.concatenate(tests)) == list(range(600))
    assert np.ptp([FAILED[test].sum() for test in tests]) <= 1


def test_copies_of_a_row_stay_on_one_side(tmp_path):
    pd.concat([TABLE.assign(failed=FAILED)] * 2).to_csv(tmp_path / "t.csv", index=False)
    for train, test in load_table(tmp_path / "t.csv", "failed").folds.splits:
        assert not set(train % 600) & set(test % 600)


@pytest.mark.parametrize("name", ["asset", "MachineID", "Pump", "unit_nr"])
def test_no_asset_is_on_both_sides(load, name):
    table = load({name: ASSETS})
    assert name in table.excluded and len(table.folds.splits) == 5
    assert not any(set(ASSETS[train]) & set(ASSETS[test]) for train, test in table.folds.splits)


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y %H:%M", "%m/%d/%y", "%Y%m%d"])
def test_only_earlier_rows_are_learnt_from(load, spelling):
    splits = load({"Date": pd.Series(DAYS).dt.strftime(spelling)}).folds.splits
    assert len(splits) == 5
    assert all(DAYS[train].max() < DAYS[test].min() for train, test in splits)


def test_asset_and_time_are_respected_together_or_turned_off(load):
    columns = {"tag": ASSETS, "when": DAYS}
    splits = load(columns, asset="tag").folds.splits
    assert len(splits) == 5
    for train, test in splits:
        assert DAYS[train].max() < DAYS[test].min() and not set(ASSETS[train]) & set(ASSETS[test])
    assert load(columns, time="").folds.method == "5 stratified random folds"


@pytest.mark.parametrize(
    ("name", "counts", "positive", "failures"),
    [
        ("y", {0: 9, 1: 2}, None, ("1",)),
        ("passed", {0: 2, 1: 9}, None, ("0",)),
        ("failure", {0: 2, 1: 9}, None, ("1",)),
        ("y", {"OK": 2, "Failed": 9}, None, ("Failed",)),
        ("y", {"x": 2, None: 9}, None, ("x",)),
        ("y", {"seal": 3, "shaft": 2, None: 9}, None, ("seal", "shaft")),
        ("y", {"No Failure": 4, "seal": 3, "shaft": 2}, None, ("seal", "shaft")),
        ("y", {"a": 4, "b": 3, "c": 2}, None, ("a", "b", "c")),
        ("y", {"a": 4, "b": 3, "c": 2}, "B", ("b",)),
        ("y", {0: 2, 1: 9}, "1.0", ("1",)),
    ],
)
def test_which_values_are_failures(name, counts, positive, failures):
    column = pd.Series([value for value, n in counts.items() for _ in range(n)], name=name)
    assert label_rows(column, positive)[1] == failures


@pytest.mark.parametrize(
    ("values", "positive", "message"),
    [
        ([0, 0], None, "holds only '0'"),
        ([0, 0, 1], None, "Only one row"),
        ([0, 1, 1], "2", "one of its values: 1, 0"),
        (range(99), None, "99 different values"),
    ],
)
def test_a_target_that_cannot_be_learnt_is_refused(values, positive, message):
    with pytest.raises(RcmError, match=message):
        label_rows(pd.Series(values, name="y"), positive)
