from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.history.logs import day, days, entry, history_of, order, read

PLANT = [{"asset": name, "type": kind} for name, kind in (("P1", "pump"), ("P2", "Pump "))]
PLANT += [{"asset": "F1", "type": "fan"}]


def covered(mode):
    return mode.observed["asset"].tolist()


def test_no_data_gives_no_end_and_still_the_modes_of_the_settings():
    history = history_of("[modes.valve]", assets=PLANT)
    assert history.end is None
    assert covered(history.modes["valve"]) == []


def test_a_mode_covers_the_type_on_which_it_was_logged():
    history = history_of(assets=PLANT, failures=[entry("P1", 5)])
    assert covered(history.modes["bearing"]) == ["P1", "P2"]


def test_a_name_logged_on_several_types_is_a_mode_for_each_and_shares_its_table():
    history = history_of(
        "[modes.bearing]\ncost_failure = 9\ncost_planned = 1\n"
        '[modes."fan/bearing"]\ncost_planned = 2',
        assets=PLANT,
        failures=[entry("P1", 5), entry("F1", 6, " BEARING")],
    )
    costs = {
        n: (m.settings.cost_failure, m.settings.cost_planned) for n, m in history.modes.items()
    }
    assert costs == {"fan/bearing": (9, 2), "pump/bearing": (9, 1)}
    assert covered(history.modes["fan/bearing"]) == ["F1"]


def test_applies_to_takes_its_assets_and_leaves_the_others_a_mode_of_their_own():
    assets = [{"asset": f"P{n}", "type": "pump", "Duty": duty} for n, duty in enumerate((1, 2, 2))]
    rows = {"assets": assets, "failures": [entry("P0", 5, "brg"), entry("P1", 6)]}
    scoped = '[modes.bearing]\napplies_to = { duty = 1 }\nlogged_as = "BRG"\n'
    # Giving the leftover mode a table, even an earlier one, does not move any failure.
    for toml in (scoped, f'[modes."pump/bearing"]\n{scoped}'):
        modes = history_of(toml, **rows).modes
        assert {name: covered(mode) for name, mode in modes.items()} == {
            "bearing": ["P0"],
            "pump/bearing": ["P1", "P2"],
        }
        assert modes["bearing"].failures["asset"].tolist() == ["P0"]


def test_a_leftover_mode_of_untyped_assets_keeps_its_name_when_given_a_table():
    scoped = '[modes.bearing]\napplies_to = { asset = ["A"] }\n'
    for toml in (scoped, f'{scoped}[modes."other/bearing"]'):
        modes = history_of(toml, failures=[entry("A", 5), entry("B", 6)]).modes
        assert {n: covered(m) for n, m in modes.items()} == {
            "bearing": ["A"],
            "other/bearing": ["B"],
        }


def test_a_mode_only_in_the_settings_covers_every_asset():
    history = history_of("[modes.fire]", assets=PLANT, failures=[entry("P1", 5)])
    assert covered(history.modes["fire"]) == ["F1", "P1", "P2"]
    assert history.modes["fire"].failures.empty


def test_an_excluded_failure_is_marked_by_its_local_day_and_still_renews():
    history = history_of(
        '[site]\ntimezone = "Asia/Tokyo"\n[[history.exclude]]\nasset = 7\ntime = 2020-01-12',
        failures=[entry("7", 10.5), entry("7", 10.9), entry("8", 10.9)],
    )
    assert history.modes["bearing"].failures["excluded"].tolist() == [False, True, False]
    assert len(history.modes["bearing"].renewals) == 3


def test_an_exclusion_that_fits_no_failure_names_the_nearest():
    wish = '[[history.exclude]]\nasset = "{}"\ntime = 2020-01-{}\n'
    toml = wish.format("a", 11) + wish.format("A", 12) + wish.format("B", 11)
    logs = {"failures": [entry("A", 10.5), entry("A", 40)], "maintenance": [entry("B", 10.5)]}
    day_out, renewal = history_of(toml, **logs).unmatched
    assert day_out.endswith("the nearest is bearing at 2020-01-11T12:00:00+00:00.")
    assert renewal.endswith("that asset has none.")


def test_back_to_back_alarms_are_one_event():
    minute = 1 / 1440
    spans = [("HOT", 0.5, 1 - minute), ("hot ", 1, 3), ("HOT", 1.5, 1.6), ("HOT", 2.5, 3.5)]
    spans += [("HOT", 4, None), ("HOT", 4, None), ("HOT", 4 + minute, None), ("LOW", 1, 2)]
    events = [{"asset": "A", "code": c, "time": t, "end": e} for c, t, e in spans]
    joined = history_of(events=[*events, {**events[1], "asset": "B"}]).events
    assert joined["code"].tolist() == ["HOT", "LOW", "HOT", "HOT", "HOT"]
    assert joined["end"][0] == day(3.5)
    assert joined["asset"].tolist() == list("AAAAB")


def test_an_event_with_only_a_date_cannot_precede_a_failure_on_that_date():
    events = [{"asset": "A", "time": 5, "code": "X", "date_only": True}]
    assert days(history_of(events=events, failures=[entry("A", 5.5)]).events["time"]) == [6]
    dated = [entry("A", 6, date_only=True)]
    assert days(history_of(events=events, failures=dated).events["time"]) == [5]


def test_a_work_order_with_only_a_date_is_known_at_the_end_of_its_day():
    orders = [order("A", 5, "grease", "PM", date_only=True), order("A", 1, "grease", "PM")]
    assert days(history_of(work_orders=orders).work["time"]) == [1, 6]
    assert days(history_of(work_orders=orders, until=5.9).work["time"]) == [1]


def test_failures_before_logging_began_only_date_their_parts():
    mode = history_of(
        "[site]\nobserved_from = 2020-01-11", failures=[entry("A", 5), entry("A", 20)]
    ).modes["bearing"]
    assert (days(mode.failures["time"]), days(mode.renewals["time"])) == ([20], [5, 20])
    assert mode.observed["start"].tolist() == [datetime(2020, 1, 11)]


_ROW = st.tuples(
    st.sampled_from(["failures", "maintenance", "work_orders", "events"]),
    st.sampled_from(["P1", "P2", "F1", "X"]),
    st.integers(1, 60).map(lambda quarter: quarter / 4),
    st.sampled_from(["bearing", "Bearing", "seal"]),
    st.sampled_from(["", "left"]),
)


def logs_from(rows):
    logs = {"assets": PLANT, "failures": [], "maintenance": [], "work_orders": [], "events": []}
    for kind, asset, time, name, position in rows:
        logs[kind].append(
            {
                "work_orders": order(asset, time, f"{position} {name} failed", key=f"{time}{name}")
            }.get(kind, entry(asset, time, name, position=position, code=name))
        )
    return logs


@pytest.mark.slow
@given(st.lists(_ROW, max_size=20))
def test_nothing_later_than_until_has_any_part_and_failures_are_always_observed(rows):
    early = [row for row in rows if row[2] <= 8]
    cut = history_of(until=8, coverage=[read("P1", 0, 30), read("Y", 9, 30)], **logs_from(rows))
    then = history_of(coverage=[read("P1", 0, 8)], **logs_from(early))
    assert (cut.end, list(cut.modes)) == (then.end, list(then.modes))
    pairs = [(cut.events, then.events), (cut.work, then.work), (cut.assets, then.assets)]
    for name, mode in cut.modes.items():
        other = then.modes[name]
        pairs += [
            (getattr(mode, f), getattr(other, f)) for f in ("observed", "failures", "renewals")
        ]
        spans = mode.failures.merge(mode.observed, on="asset", how="left")
        assert spans["time"].between(spans["start"], spans["end"]).all()
    for one, other in pairs:
        pd.testing.assert_frame_equal(one, other)
