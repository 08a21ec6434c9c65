from datetime import UTC, datetime, timedelta

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rcm import RcmError
from rcm.ingest.numbers import to_numbers
from rcm.ingest.stamps import NO_TIME, to_stamps
from rcm.records import time_of
from tests.store.plants import new_plant, put, rows, values


def read(text, order="dmy"):
    stamps = to_stamps(pa.array([text]), lambda _: order)
    return None if stamps.ticks[0] == NO_TIME else time_of(stamps.ticks[0])


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-05T14:07:00Z",
        "2024-03-05 16:07:00+02:00",
        "2024-03-05 08:37 -0530",
        "2024-03-05 14:07:00.000000000 UTC",
        "2024/3/5 14:07",
        "05.03.2024 14:07:00",
        "5/3/24 2:07 PM",
        "5/3/2024, 2:07:00\u202fp.m.",
        "05-Mar-24 14:07:00",
        "5. März 2024 14.07",
        "Tuesday, March 5th, 2024 at 2:07 pm",
        "20240305140700",
        "20240305T1407",
        "45356.588194444",
        "45356,588194444",
        "1709647620",
        "1709647620000",
        "1709647620000000000",
    ],
)
def test_spellings_of_one_moment(text):
    assert read(text) == datetime(2024, 3, 5, 14, 7)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "12",
        "2023-02-29",
        "31/04/2024",
        "00.00.0000",
        "2024-03-05 25:00",
        "14:07",
        "2024-03-05 14:07 EST",
    ],
)
def test_what_is_no_moment(text):
    assert read(text) is None


@given(
    st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(
        [
            ("%d.%m.%Y %H:%M:%S,%f", "dmy"),
            ("%m/%d/%y %I:%M:%S.%f %p", "mdy"),
            ("%y-%m-%d %H:%M:%S.%f", "ymd"),
        ]
    ),
)
def test_what_strftime_writes_is_read_back(time, form):
    assert read(time.strftime(form[0]), form[1]) == time


@pytest.mark.parametrize(
    ("text", "mark", "number"),
    [
        ("1.234", ".", 1.234),
        ("1.234", ",", 1234),
        ("1,234", ".", 1234),
        ("1,234", ",", 1.234),
        ("1.5", ",", 1.5),
        ("0,125", ".", 0.125),
        ("1\u00a0234,5 €", ",", 1234.5),
        ("$1,234,567.80", ".", 1234567.8),
        ("12,50-", ",", -12.5),
        ("(12.50)", ".", -12.5),
        ("1,5E-3", ",", 0.0015),
        ("1.2.3", ".", None),
        ("1,2,3", ".", None),
        ("inf", ".", None),
        ("0x10", ".", None),
    ],
)
def test_spellings_of_numbers(text, mark, number):
    (found,) = to_numbers(pa.array([text]), lambda: mark)
    assert (None if found != found else found) == number


def failures(*stamps):
    return "asset,time,mode\n" + "".join(f"P{n},{stamp},seal\n" for n, stamp in enumerate(stamps))


def times(plant):
    return [time for (time,) in rows(plant.store.logs().failures, "time")]


def test_day_and_month_are_settled_by_the_last_row(plant, small_blocks):
    put(plant, "failures", failures(*["01/02/2024"] * 8, "01/13/2024"))
    assert times(plant) == ["2024-01-02T00:00:00"] * 8 + ["2024-01-13T00:00:00"]


def test_when_both_orders_fit_it_stops_and_the_answer_is_remembered(plant):
    with pytest.raises(RcmError, match=r"line 3: '01/02/2024'.*--date-order dmy"):
        put(plant, "failures", failures("01/01/2024", "01/02/2024"))
    put(plant, "failures", failures("01/02/2024"), date_order="dmy")
    put(plant, "failures", failures("01/03/2024"))
    put(plant, "failures", failures("04/13/2024"))  # A file's own evidence outranks memory.
    assert [time[:10] for time in times(plant)] == ["2024-02-01", "2024-03-01", "2024-04-13"]


def test_mixed_orders_are_refused(plant, small_blocks):
    text = failures(*["13/01/2024"] * 8, "01/13/2024")
    with pytest.raises(RcmError, match=r"mixes two date orders: line 2 .* line 10 "):
        put(plant, "failures", text)
    assert put(plant, "failures", text, date_order="dmy") == (9, 8, 0, 1)


def test_local_times_dates_and_offsets(tmp_path):
    plant = new_plant(tmp_path, timezone="Europe/Madrid")
    stamps = "2024-07-01 12:00", "2024-07-01", "2024-07-01 12:00Z", "13.04.2024 24:00:00"
    assert put(plant, "failures", failures(*stamps, "2024-03-31 02:30")) == (5, 4, 0, 1)
    assert rows(plant.store.logs().failures, "time", "date_only") == [
        ("2024-07-01T10:00:00", False),
        ("2024-06-30T22:00:00", True),
        ("2024-07-01T12:00:00", False),
        ("2024-04-13T22:00:00", False),
    ]
    assert "clocks in Europe/Madrid skipped" in plant.store.rejected()["reason"][0]


@pytest.mark.parametrize("order", ["by asset", "by time", "by local time", "newest first"])
def test_the_repeated_hour_keeps_both_its_passes(plant, small_blocks, order):
    utc = pd.date_range("2024-10-26 23:00", periods=10, freq="20min", tz="UTC")
    local = utc.tz_convert("Europe/Madrid").tz_localize(None)
    frame = pd.concat(pd.DataFrame({"asset": a, "time": local, "n": range(10)}) for a in "AB")
    frame = {
        "by asset": frame,
        "by time": frame.sort_values("n", kind="stable"),
        "by local time": frame.sort_values("time", kind="stable"),
        "newest first": frame[::-1],
    }[order]
    assert put(plant, "readings", frame.to_csv(index=False), timezone="Europe/Madrid")[1] == 20
    assert values(plant) == {
        (a, "n", t.isoformat()[:19]): n for a in "AB" for n, t in enumerate(utc)
    }


def test_a_stamp_in_the_future_is_rejected_until_its_time_comes(plant, monkeypatch):
    soon = datetime.now(UTC) + timedelta(hours=3)
    text = failures("2024-01-01", soon.isoformat())
    assert put(plant, "failures", text) == (2, 1, 0, 1)
    assert "in the future" in plant.store.rejected()["reason"][0]
    monkeypatch.setattr("time.time_ns", lambda: int(soon.timestamp() * 1e9))
    assert put(plant, "failures", text) == (2, 1, 1, 0)


def test_a_file_is_not_stored_twice_under_two_time_zones(plant):
    put(plant, "failures", failures("2024-01-01 06:00"))
    with pytest.raises(RcmError, match="rcm undo 1"):
        put(plant, "failures", failures("2024-01-01 06:00"), timezone="Asia/Tokyo")
