import numpy as np
import pytest
from pytest import approx

from rcm.records import Trace
from rcm.reliability.life import analyse_life
from rcm.reliability.pareto import cost_pareto
from rcm.reliability.usage import usage_at
from tests.history.logs import entry, history_of, read
from tests.reliability.fleets import fleet_history, life_of


@pytest.mark.parametrize(
    ("beta", "pattern"), [(3, "wear-out"), (1, "no-age-effect"), (0.6, "early-life")]
)
def test_patterns(beta, pattern):
    life = life_of(beta)
    assert life.pattern == pattern
    assert life.weibull.beta.low < beta < life.weibull.beta.high
    assert life.suspensions == life.assets == 20


@pytest.mark.parametrize(
    ("times", "reason"),
    [((), "No failure"), ((10, 30, 70), "Only 3"), (range(10, 100, 10), "tied")],
)
def test_thin_or_tied_logs_give_a_plain_result(times, reason):
    history = history_of(
        "[modes.bearing]", failures=[entry("A", t) for t in times], coverage=[read("A", 0, 95)]
    )
    life = analyse_life(history.modes["bearing"], history)
    assert (life.pattern, life.weibull, life.failures) == ("too-few-failures", None, len(times))
    assert reason in life.reason


def test_a_mode_that_matches_no_asset_says_so():
    history = history_of('[modes.x]\napplies_to = { typo = "a" }', coverage=[read("A", 0, 9)])
    assert "applies_to" in analyse_life(history.modes["x"], history).reason


def test_parts_of_unknown_age_are_left_out_when_the_rest_bear_a_fit():
    history = fleet_history(3, registered=False)
    life = analyse_life(history.modes["bearing"], history)
    assert life.fitted_failures == life.failures - 20
    assert "20 parts of unknown age" in life.notes[0]


def test_they_are_taken_as_new_when_there_are_no_others():
    ages = dict(zip("ABCDEF", (80, 90, 100, 105, 110, 130), strict=True))
    history = history_of(
        failures=[entry(*each) for each in ages.items()],
        coverage=[read(asset, 0, age) for asset, age in ages.items()],
    )
    life = analyse_life(history.modes["bearing"], history)
    assert (life.fitted_failures, life.suspensions, life.indicative) == (6, 0, True)
    assert "Taken as new" in life.notes[0]


def test_a_bad_actor_is_one_that_chance_does_not_explain():
    failures = [entry("A", t, downtime=2) for t in range(5, 100, 7)]
    failures += [entry(name, 50) for name in "BBCD"]
    history = history_of(failures=failures, coverage=[read(name, 0, 100) for name in "ABCDEFGH"])
    actors = analyse_life(history.modes["bearing"], history).actors
    assert actors["asset"][actors["bad_actor"]].tolist() == ["A"]
    assert actors["downtime_hours"].tolist() == approx([28, np.nan, np.nan, np.nan], nan_ok=True)
    assert not life_of(1).actors["bad_actor"].any()


def test_the_pareto_ranks_by_cost_only_where_every_mode_has_one():
    failures = [entry("A", 1), entry("A", 9), entry("A", 5, "seal")]
    one = "[modes.seal]\ncost_failure = 80\n"
    partly = cost_pareto(history_of(one, failures=failures))
    assert partly[["mode", "ranked_by"]].iloc[0].tolist() == ["bearing", "failures"]
    wholly = cost_pareto(history_of(f"{one}[modes.bearing]\ncost_failure = 10", failures=failures))
    assert (wholly["mode"][0], wholly["cumulative"].tolist()) == ("seal", [0.8, 1])


@pytest.mark.parametrize(
    "values",
    [
        [100, 110, 120, 130, 140, 150],
        [100, 110, 120, 10, 20, 30],  # reset
        [100, 110, 0, 0, 140, 150],  # dropout
        [100, 110, 9999, 130, np.nan, 150],  # wrong entry, and a gap
    ],
)
def test_a_meter_s_use_survives_its_faults_and_is_extended_at_its_pace(values):
    trace = Trace(np.array([0, 6, 6]), np.arange(6), np.array(values, float))
    usage = usage_at(trace, np.array([0, 0, 0, 1]), np.array([-2, 3, 7, 3]))
    assert usage == approx([-20, 30, 70, np.nan], nan_ok=True)


@pytest.mark.slow
def test_renewals_from_before_the_failure_log_add_no_exposure(rcm, tmp_path, public_data):
    folder = public_data / "exports" / "azure_hourly"
    rcm("init", tmp_path)
    for kind, name in (("failures", "failures"), ("maintenance", "maint")):
        rcm("-C", tmp_path, "ingest", kind, folder / f"PdM_{name}.csv")
    rows = rcm("-C", tmp_path, "life", "--format", "json").json()
    assert [row["asset_years"] for row in rows] == approx([20 * 90 / 365] * 4, 0.05)
