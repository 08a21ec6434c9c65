import pickle
import tempfile
from datetime import datetime, timedelta
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rcm import RcmError
from rcm.jobs.ledger import undo
from rcm.jobs.status import status
from rcm.records import time_of
from tests.store.plants import everything, new_plant, put, rows, values

START = datetime(2024, 1, 1)


def hourly(hours, assets=("P1", "P2")):
    lines = [f"{a},{START + timedelta(hours=h)},{h},{-h}\n" for a in assets for h in hours]
    return "asset,time,up,down\n" + "".join(lines)


def parquet_files(plant):
    return list(plant.store.folder.glob("*.parquet"))


def values_on_disk(plant):
    tables = map(pq.read_table, parquet_files(plant))
    return sum(t.num_rows * (1 if "value" in t.column_names else t.num_columns - 4) for t in tables)


def test_a_batch_comes_in_the_order_asked_for_with_shared_times(plant):
    put(plant, "readings", hourly(range(3)))
    put(plant, "readings", hourly(range(3, 5), ["P2"]))
    source = pickle.loads(pickle.dumps(plant.store.readings()))
    put(plant, "readings", hourly([5]))
    hour = timedelta(hours=1)
    traces = source.read(
        ["P2", "none", "P1"], ["down", "up", "other"], START + hour, START + 5 * hour
    )
    assert traces["up"].starts.tolist() == [0, 4, 4, 6]
    assert traces["up"].values.tolist() == [1, 2, 3, 4, 1, 2]
    assert time_of(traces["up"].times[0]) == START + hour
    assert traces["down"].times is traces["up"].times
    assert (traces["other"].starts.tolist(), len(traces["other"].values)) == ([0, 0, 0, 0], 0)
    assert source.read([], ["up"])["up"].starts.tolist() == [0]


def test_overlapping_exports_in_any_order_store_each_value_once(tmp_path, monkeypatch):
    monkeypatch.setattr("rcm.store.source._BATCH_VALUES", 100)
    exports = [hourly(range(0, 20)), hourly(range(10, 30)), hourly(range(15, 40))]
    whole = new_plant(tmp_path / "whole")
    put(whole, "readings", hourly(range(40)))
    for number, order in enumerate(permutations(exports)):
        plant = new_plant(tmp_path / str(number))
        assert sum(put(plant, "readings", text)[1] for text in order) == 80
        assert everything(plant) == everything(whole)
        assert status(plant).readings == values_on_disk(plant) == 160


def test_a_correction_wins_until_it_is_undone(plant):
    put(plant, "readings", hourly(range(3)))
    before = everything(plant)
    assert put(plant, "readings", f"asset,time,up\nP1,{START},99\nP2,{START},0\n") == (2, 1, 1, 0)
    assert values(plant) == before["readings"] | {("P1", "up", START.isoformat()): 99}
    assert status(plant).readings == 12
    undo(plant, 2)
    assert everything(plant) == before
    with pytest.raises(RcmError, match="undone already"):
        undo(plant, 2)


def test_undo_keeps_what_a_later_file_also_held(plant, tmp_path):
    put(plant, "readings", hourly(range(10)) + f"P1,{START - timedelta(1)},Bad Input,1\n")
    later = hourly([2, 3, 7, 8, 9, 10]) + f"P1,{START - timedelta(1)},Bad Input,1\n"
    put(plant, "readings", later)
    undo(plant, 1)
    alone = new_plant(tmp_path / "alone")
    put(alone, "readings", later)
    assert everything(plant) == everything(alone)


EXPORTS = st.dictionaries(
    st.tuples(st.sampled_from("AB"), st.sampled_from("xy"), st.integers(0, 3)),
    st.sampled_from([1.0, 1.0, 2.0, None]),
    min_size=1,
)


@pytest.mark.slow
@settings(max_examples=25)
@given(st.lists(st.one_of(EXPORTS, EXPORTS, st.integers(0, 5)), min_size=4, max_size=8))
def test_any_ingests_and_undos_agree_with_replaying_those_that_stand(steps):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr("rcm.store.compaction._FAN", 2)
        plant, standing = new_plant(Path(folder)), {}
        for place, step in enumerate(steps):
            if isinstance(step, dict):
                export = {
                    (a, s, (START + timedelta(d)).isoformat()): v for (a, s, d), v in step.items()
                }
                lines = [f"{a},{s},{t},{v or 'Bad Input'}\n" for (a, s, t), v in export.items()]
                put(plant, "readings", "asset,sensor,time,value\n" + "".join(lines) + "\n" * place)
                standing[len(plant.store.ledger())] = export
            elif standing:
                number = list(standing)[step % len(standing)]
                undo(plant, number)
                del standing[number]
        expected = {k: v for export in standing.values() for k, v in export.items() if v}
        assert {key: value for key, value in values(plant).items() if value} == expected
        assert status(plant).readings == len(expected)


def test_a_gap_never_hides_a_value(tmp_path):
    texts = [f"asset,time,flow\nP1,2024-01-01,{cell}\n" for cell in ("5", "Bad Input")]
    for number, order in enumerate(permutations(texts)):
        plant = new_plant(tmp_path / str(number))
        for text in order:
            put(plant, "readings", text)
        assert (list(values(plant).values()), status(plant).readings) == ([5], 1)


def test_the_rhythm_is_the_usual_interval_even_from_one_reading_a_file(plant):
    for day in (0, 3, 4, 5, 6, 9, 10):
        put(plant, "readings", hourly([24 * day], ["P1"]))
    put(plant, "readings", hourly([0], ["P2"]))
    coverage = plant.store.logs().coverage.query("sensor == 'up'")
    assert rows(coverage, "count", "rhythm") == [(7, timedelta(days=1)), (1, None)]


def test_small_files_are_merged_and_can_still_be_undone(plant):
    for day in range(17):
        put(plant, "readings", hourly(range(24 * day, 24 * day + 24)))
    assert len(parquet_files(plant)) == 3
    undo(plant, 2)
    hours = [h for h in range(17 * 24) if h // 24 != 1]
    assert plant.store.readings().read(["P2"], ["up"])["up"].values.tolist() == hours


def test_a_reader_keeps_its_files_through_a_merge_but_not_for_ever(plant, monkeypatch):
    put(plant, "readings", hourly([0]))
    source = plant.store.readings()
    for hour in range(1, 8):
        put(plant, "readings", hourly([hour]))
    assert source.read(["P1"], ["up"])["up"].values.tolist() == [0]
    assert len(parquet_files(plant)) == 9
    monkeypatch.setattr("rcm.store.files._LONGEST_READ", 0)
    put(plant, "readings", hourly([8]))
    assert len(parquet_files(plant)) == 2


@pytest.mark.parametrize("long", [False, True])
def test_a_read_skips_the_row_groups_it_does_not_need(plant, monkeypatch, long):
    monkeypatch.setattr("rcm.store.parquet._GROUP_ROWS", 200)
    times = pd.date_range(START, periods=400, freq="D")
    assets = [f"P{n}" for n in range(20)]
    frame = pd.DataFrame(
        {"asset": np.repeat(assets, 400), "time": np.tile(times, 20), "a": 1, "b": 2}
    )
    if long:
        frame = frame.melt(["asset", "time"], var_name="sensor").iloc[1:]
    put(plant, "readings", frame.to_csv(index=False))
    read, groups = pq.ParquetFile.read_row_group, []
    monkeypatch.setattr(
        pq.ParquetFile, "read_row_group", lambda *a, **k: groups.append(1) or read(*a, **k)
    )
    for chosen, since, count in ((assets[3:4], None, 400), (assets, times[-10], 200)):
        groups.clear()
        assert len(plant.store.readings().read(chosen, ["b"], since)["b"].values) == count
        assert 0 < len(groups) <= 7  # of 40 or more


def test_a_damaged_file_is_reported_and_not_misread(plant):
    put(plant, "readings", hourly(range(500)))
    (path,) = parquet_files(plant)
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    with pytest.raises(RcmError, match=path.name):
        values(plant)
