"""What must hold of every decision, whatever is known."""

from dataclasses import replace
from typing import get_args

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from rcm.settings.modes import Consequence, Task
from tests.reliability.fleets import life_of
from tests.strategy.modes import DAY, LIVES, NO_RULE, decided, finding, option, rule

SPANS = st.sampled_from(["1h", "2d", "9d", "60d", "3y", "900y"])
MONEY = st.sampled_from([0, 10, 2000, 50000])
CHANCES = st.sampled_from([1e-9, 0.002, 0.05, 0.9])
KEYS = {
    "consequence": st.sampled_from(get_args(Consequence)),
    "renewal": st.sampled_from(["discard", "restoration"]),
    "current_task": st.fixed_dictionaries(
        {"strategy": st.sampled_from(get_args(Task)), "statutory": st.booleans()},
        optional={"interval": SPANS},
    ),
    **dict.fromkeys(("cost_failure", "cost_planned", "cost_inspection"), MONEY),
    **dict.fromkeys(("response_time", "data_delay", "check_interval", "pf_interval"), SPANS),
    **dict.fromkeys(("mtbf", "useful_life", "demand_interval"), SPANS),
    **dict.fromkeys(("tolerable_probability", "tolerable_unavailability"), CHANCES),
    **dict.fromkeys(("gives_warning", "wears_out", "testable"), st.booleans()),
    "detection_probability": CHANCES,
}
FINDINGS = [None, NO_RULE, finding(), finding(warning=DAY / 2, caught=3, false_alerts=0)]
FINDINGS += [finding("too-few-failures"), finding("no-signals"), finding(rules=(rule("stressor"),))]
MODES = {
    "life": st.sampled_from(list(LIVES)),
    "found": st.sampled_from(FINDINGS),
    "keys": st.fixed_dictionaries({key: st.none() | values for key, values in KEYS.items()}),
}


@settings(max_examples=400)
@given(**MODES)
def test_what_is_never_decided(life, found, keys):
    decision = decided(life, found, **keys)
    consequence, current = keys["consequence"], decision.current_task
    if consequence in ("safety", "environmental", "hidden-safety", None):
        assert decision.strategy != "run-to-failure"
    if not (consequence or "").startswith("hidden"):
        assert decision.strategy != "failure-finding"
    if life != "worn" and not keys["useful_life"]:
        assert all(each.outcome != "yes" for each in decision.options[1:3])
    if current and current.statutory and current.strategy != "run-to-failure":
        assert decision.change in ("keep", "shorten")
        if decision.strategy == current.strategy and current.interval:
            assert decision.interval <= current.interval
    if keys["cost_failure"] is None:
        assert {each.yearly_cost for each in (decision, *decision.options)} == {None}
    if decision.strategy == "needs-input":
        assert decision.needs
    assert decision.interval is None or decision.interval > 0 * DAY
    assert decision.path[-1].answer == decision.strategy


@settings(max_examples=100)
@given(**MODES)
def test_a_longer_response_time_never_makes_a_task_feasible(life, found, keys):
    answers = [
        option(
            decided(life, found, **keys | {"response_time": span}), "on-condition"
        ).feasible.answer
        for span in ("0h", "9h", "8d", "70d")
    ]
    assert answers == sorted(answers, key=lambda answer: answer != "yes")


@settings(max_examples=100)
@given(**MODES)
def test_changing_units_never_changes_the_decision(life, found, keys):
    days = hours = life_of(*LIVES[life])
    if fit := days.weibull:
        ages = {
            name: replace(age, value=24 * age.value, low=24 * age.low, high=24 * age.high)
            for name, age in (("eta", fit.eta), ("b10", fit.b10))
        }
        contour = fit.contour + np.array([0, np.log(24)])
        fit = replace(fit, **ages, oldest=24 * fit.oldest, contour=contour)
        hours = replace(days, unit="hours", units_per_day=24, weibull=fit)
    cents = {key: value and 128 * value for key, value in keys.items() if key.startswith("cost")}
    one, other = decided(days, found, **keys), decided(hours, found, **keys | cents)
    assert (one.strategy, one.change, one.provisional) == (
        other.strategy,
        other.change,
        other.provisional,
    )
    assert (one.interval and one.interval / DAY) == approx(other.interval and other.interval / DAY)
