import re
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from rcm.reliability.rates import measure_rates
from rcm.settings.file import parse_settings
from rcm.strategy.roles import action_for
from tests.reliability.fleets import life_of
from tests.strategy.modes import COSTS, DAY, LIVES, decided, finding, option, rule

OPERATIONAL = {"consequence": "operational", "renewal": "discard", **COSTS}


def keys(decision):
    return {need.key for need in decision.needs}


def with_rates(failures, years):
    rates = measure_rates(failures, 365 * years, np.array([]))
    return replace(life_of(*LIVES["never"]), rates=rates)


def test_a_symptom_gives_a_provisional_task_before_anything_is_typed():
    decision = decided(found=finding())
    assert (decision.strategy, decision.interval) == ("on-condition", 5 * DAY)
    assert decision.provisional
    assert keys(decision) == {"consequence", "response_time", *COSTS}
    assert "vibration spectrum" in decision.task
    assert (decision.trade, decision.yearly_cost, decision.change) == ("mechanical", None, None)
    assert option(decision, "on-condition").break_even > 0


@pytest.mark.parametrize("name", ["bearing", 'pump/b "é"'])
def test_the_lines_to_paste_set_nothing_until_uncommented_and_then_settle_it(name):
    life = replace(life_of(*LIVES["random"]), mode=name)
    paste = decided(life, finding()).paste
    assert not parse_settings(paste).modes[name].model_fields_set
    filled = re.sub(r"(?m)^# ", "", paste).replace("cost_failure = 0", "cost_failure = 9")
    settings = parse_settings(filled).modes[name].model_dump(exclude_unset=True)
    settled = decided(life, finding(), **settings)
    assert (settled.provisional, settled.needs) == (False, ())


def test_checks_fit_in_the_warning_less_response_and_delay():
    decision = decided(found=finding(), response_time="3d", data_delay="1d", **OPERATIONAL)
    assert (decision.interval, decision.provisional) == (3 * DAY, False)


def test_the_yearly_value_of_a_rule():
    life = replace(with_rates(100, 50), assets=1)
    costs = {"cost_failure": 50000, "cost_planned": 8000, "cost_inspection": 500}
    found = finding(caught=30, false_alerts=50)
    decision = decided(life, found, cost_monitoring=2000, **costs)
    assert decision.run_to_failure_cost - decision.yearly_cost == approx(60500)


@pytest.mark.parametrize(
    ("given", "cure"),
    [
        ({"response_time": "12d"}, "a response within 10 days"),
        ({"rhythm": 14 * DAY}, "at least every 10 days"),
        ({"check_interval": "7d", "response_time": "4d"}, "every 6 days or a response within 3"),
    ],
)
def test_too_short_a_warning_says_what_would_make_it_enough(given, cure):
    decision = decided(found=finding(), **OPERATIONAL, **given)
    assert decision.strategy == "run-to-failure"
    assert cure in decision.reasons[0]


def test_false_alerts_can_cost_more_than_a_rule_saves():
    decision = decided(found=finding(false_alerts=20000), **OPERATIONAL)
    assert decision.strategy == "run-to-failure"
    assert option(decision, "on-condition").yearly_cost > decision.run_to_failure_cost


@pytest.mark.parametrize(
    ("found", "answer"),
    [
        (finding("no-dependable-rule"), "no"),
        (finding("too-few-failures"), "unknown"),
        (None, "unknown"),
    ],
)
def test_no_rule_is_no_only_once_the_logs_could_have_shown_one(found, answer):
    decision = decided(found=found, **OPERATIONAL)
    feasible = option(decision, "on-condition").feasible
    assert feasible.answer == answer
    assert "Another technique" in feasible.reason
    assert decision.strategy == ("run-to-failure" if answer == "no" else "needs-input")


@pytest.mark.parametrize(
    ("given", "days"),
    [
        ({}, 30),
        ({"response_time": "14d"}, 23),
        ({"response_time": "14d", "check_interval": "30d"}, 30),
        ({"response_time": "35d", "check_interval": "30d"}, None),
        ({"detection_probability": 0.9, "tolerable_probability": 1e-4}, 20),
        (
            {"detection_probability": 0.7, "tolerable_probability": 1e-4, "response_time": "14d"},
            46 / 6,
        ),
    ],
)
def test_the_engineer_s_p_f_interval_decides_where_logs_cannot(given, days):
    decision = decided("never", None, consequence="safety", pf_interval="60d", mtbf="10y", **given)
    condition = option(decision, "on-condition")
    assert condition.feasible.inputs[0].origin == "supplied"
    assert (condition.interval and condition.interval / DAY) == approx(days)
    assert condition.worth.answer == ("yes" if "tolerable_probability" in given else "unknown")


def test_wear_out_gives_a_provisional_replacement_at_b10_and_a_break_even_ratio():
    decision = decided("worn")
    assert (decision.strategy, decision.provisional) == ("scheduled-discard", True)
    assert decision.interval / DAY == approx(life_of(3).weibull.b10.value)
    assert keys(decision) == {"consequence", "renewal", "cost_failure", "cost_planned"}
    ratio = option(decision, "scheduled-discard").break_even
    for factor, strategy in ((0.98, "run-to-failure"), (1.02, "scheduled-discard")):
        costs = {"cost_planned": 1, "cost_failure": ratio * factor}
        assert decided("worn", **OPERATIONAL | costs).strategy == strategy


def test_an_optimum_beyond_the_ages_seen_is_not_trusted():
    life = life_of(3)
    young = replace(life, weibull=replace(life.weibull, oldest=80))
    decision = decided(young, **OPERATIONAL)
    assert (decision.interval, decision.provisional) == (80 * DAY, True)


def test_restoration_needs_successive_lives_that_do_not_shrink():
    reworked = OPERATIONAL | {"renewal": "restoration"}
    assert decided("worn", **reworked).strategy == "scheduled-restoration"
    decision = decided(life_of(5, shrink=0.85), **reworked)
    assert (decision.strategy, decision.provisional) == ("scheduled-discard", True)


def test_the_cheapest_task_is_taken_when_all_have_costs_and_else_the_first():
    poor = finding(caught=10)
    assert decided("worn", poor, **OPERATIONAL).strategy == "scheduled-discard"
    assert decided("worn", poor, consequence="operational").strategy == "on-condition"


def test_a_mode_that_never_failed_is_decided_by_what_the_engineer_knows():
    base = {**OPERATIONAL, "mtbf": "4y"}
    assert keys(decided("never", None, **base)) >= {"pf_interval", "useful_life"}
    silent = base | {"gives_warning": False}
    assert decided("never", None, **silent, wears_out=False).strategy == "run-to-failure"
    assert decided("never", None, **silent, useful_life="3y").interval == 3 * 365 * DAY
    cheap = base | {"cost_failure": 2000}
    assert decided("never", None, **cheap).strategy == "run-to-failure"


def test_safety_goes_from_one_task_to_two_to_redesign_as_less_is_tolerated():
    strategies = [
        decided("worn", finding(), consequence="safety", tolerable_probability=chance).strategy
        for chance in (0.4, 0.02, 0.002, 1e-6)
    ]
    assert strategies == ["on-condition", "scheduled-discard", "combination", "redesign"]


def test_no_safety_limit_is_set_without_a_tolerable_figure():
    decision = decided("worn", consequence="safety", **COSTS)
    assert (decision.strategy, decision.interval) == ("scheduled-discard", None)
    assert "tolerable_probability" in keys(decision)


@pytest.mark.parametrize(
    ("life", "consequence", "given", "days"),
    [
        ((8, 80), "hidden-economic", {"tolerable_unavailability": 0.01}, 73),
        ((8, 80), "hidden-safety", {"tolerable_unavailability": 0.01}, 44.94),
        ((0, 1), "hidden-safety", {"tolerable_unavailability": 0.01, "mtbf": "10y"}, 73),
        (
            (0, 1),
            "hidden-safety",
            {"tolerable_probability": 1e-5, "demand_interval": "100y", "mtbf": "70y"},
            0.14 * 365,
        ),
        (
            (0, 1),
            "hidden-economic",
            {**COSTS, "demand_interval": "10y", "mtbf": "50y"},
            2.23607 * 365,
        ),
        ((8, 80), "hidden-safety", {**COSTS, "demand_interval": "10y"}, None),
    ],
)
def test_failure_finding_intervals(life, consequence, given, days):
    decision = decided(with_rates(*life), consequence=consequence, **given)
    assert decision.strategy == "failure-finding"
    assert (decision.interval and decision.interval / DAY) == (days and approx(days, 1e-4))


def test_a_few_failures_can_refute_a_hopeful_mtbf():
    given = {"consequence": "hidden-safety", "tolerable_unavailability": 0.01, "mtbf": "100y"}
    assert decided(with_rates(4, 8), **given).interval < 15 * DAY


@pytest.mark.parametrize("obstacle", [{"testable": False}, {"tolerable_unavailability": 1e-5}])
def test_a_hidden_failure_that_cannot_be_tested(obstacle):
    assert decided(consequence="hidden-safety", **obstacle).strategy == "redesign"
    assert decided(consequence="hidden-economic", **obstacle).strategy == "run-to-failure"


@pytest.mark.parametrize(
    ("life", "strategy", "interval", "statutory", "change"),
    [
        ("worn", "scheduled-discard", "115d", False, "keep"),
        ("worn", "scheduled-discard", "300d", True, "shorten"),
        ("worn", "scheduled-discard", "30d", False, "stretch"),
        ("worn", "scheduled-discard", "30d", True, "keep"),
        ("worn", "on-condition", "30d", False, "replace"),
        ("worn", "run-to-failure", None, False, "replace"),
        ("random", "scheduled-discard", "30d", False, "drop"),
        ("random", "scheduled-discard", "30d", True, "keep"),
        ("random", "run-to-failure", None, False, "keep"),
    ],
)
def test_against_the_task_done_today(life, strategy, interval, statutory, change):
    task = {"strategy": strategy, "interval": interval, "statutory": statutory}
    decision = decided(life, **OPERATIONAL, current_task=task)
    assert decision.change == change
    assert decision.change_reason in decision.reasons


def test_each_role_leads_to_its_action():
    found = finding(rules=(rule("stressor"),), leads=(rule("age"), rule("context"), rule()))
    decision = decided("worn", found, **OPERATIONAL)
    assert [(each.in_force, each.strategy) for each in decision.actions] == [
        (True, "redesign"),
        (False, "scheduled-discard"),
        (False, None),
        (False, None),
    ]
    assert option(decision, "on-condition").feasible.answer == "no"
    assert action_for("stressor")[1] in decision.reasons[-1]
    assert decided("random", found).actions[1].strategy is None


@pytest.mark.parametrize(
    ("source", "words"),
    [("BearingTemp2", "handheld"), ("OIL-LOW", "oil level"), ("attempts", "early signs")],
)
def test_the_task_is_worded_from_the_sensor_s_name(source, words):
    assert words in decided(found=finding(rules=(rule(source=source),))).task


def test_the_engineer_s_wording_and_mode_codes_are_used():
    assert "feel the shaft" in decided(found=finding(), task="feel the shaft").task
    assert "external leak" in decided("worn", logged_as="elp").task


def test_a_handful_of_failures_leave_wear_out_to_the_engineer():
    thin = replace(life_of(*LIVES["random"]), fitted_failures=6)
    assert keys(decided(thin, **OPERATIONAL)) == {"useful_life", "wears_out"}
    assert not decided(thin, **OPERATIONAL, wears_out=False).provisional
    assert decided(thin, **OPERATIONAL, useful_life="100d").strategy == "scheduled-discard"
    assert decided(**OPERATIONAL, useful_life="100d").strategy == "run-to-failure"
