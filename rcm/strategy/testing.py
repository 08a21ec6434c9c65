"""Failure-finding: testing at intervals whether a hidden function still works."""

from dataclasses import replace

from rcm.durations import DAY, YEAR, say_duration
from rcm.strategy.facts import Facts, in_years
from rcm.strategy.intervals import (
    cheapest_test_interval,
    interval_for_unavailability,
    unavailability_at,
)
from rcm.strategy.results import Check, Input, Option
from rcm.strategy.tasks import word_test_task
from rcm.strategy.worth import (
    NOT_WEIGHED,
    Effect,
    by_unavailability,
    judge,
    risk_inputs,
    risk_needs,
    without,
    yearly_cost,
)

_SHORTEST = DAY / YEAR  # a test more often than daily is not practical


def weigh_testing(facts: Facts) -> Option:
    settings, mtbf = facts.settings, facts.mtbf
    if not settings.hidden:
        reason = "Failure-finding is only for failures that rcm.toml classes as hidden."
        return _ruled_out(reason, facts.given("consequence"))
    if settings.testable is False:
        return _ruled_out("rcm.toml says that it cannot be tested.", facts.given("testable"))

    testable = (
        facts.given("testable") if settings.testable else (Input("testable", "true", "assumed"),)
    )
    feasible = Check("yes", "The failure is hidden, and a test can reveal it.", testable)
    safe, cheapest = _safe_interval(facts), _cheapest_interval(facts)
    if safe is None and (cheapest is None or facts.harms):
        return Option(
            "failure-finding", feasible, _unsettled(facts), task=word_test_task(facts, None)
        )
    inputs = (mtbf.as_input(cautious=facts.harms), *risk_inputs(facts))
    if safe is not None and safe < _SHORTEST:
        reason = (
            f"It would need a test every {say_duration(in_years(safe))}, which is not practical."
        )
        return _ruled_out(reason, inputs)

    years = min(each for each in (safe, cheapest) if each)
    effect = Effect(
        unavailable=unavailability_at(mtbf.years, years) if mtbf.years else None,
        unavailable_at_most=unavailability_at(_mtbf_for_risk(facts) or 0, years),
        spend=None if settings.cost_inspection is None else settings.cost_inspection / years,
        inputs=inputs[:1] if safe else (inputs[0], *facts.given("cost_inspection")),
    )
    # A tolerable unavailability settles it, whatever the tests cost.
    worth = by_unavailability(facts, effect) if safe else judge(facts, effect)
    basis = f"With a {mtbf.origin} MTBF of {inputs[0].value}, a test is due every "
    worth = replace(
        worth,
        reason=f"{basis}{say_duration(in_years(years))}. {worth.reason}",
        needs=() if mtbf.firm else facts.lacking("mtbf"),
    )
    return Option(
        "failure-finding",
        feasible,
        worth,
        in_years(years),
        word_test_task(facts, in_years(years)),
        yearly_cost(facts, effect),
        tentative=not mtbf.firm,
    )


def _ruled_out(reason: str, inputs: tuple[Input, ...]) -> Option:
    return Option("failure-finding", Check("no", reason, inputs), NOT_WEIGHED)


def _mtbf_for_risk(facts: Facts) -> float | None:
    mtbf = facts.mtbf
    return mtbf.cautious_years if facts.harms else mtbf.years or mtbf.cautious_years


def _safe_interval(facts: Facts) -> float | None:
    mtbf, tolerable = _mtbf_for_risk(facts), facts.tolerable_unavailability
    return interval_for_unavailability(mtbf, tolerable) if mtbf and tolerable else None


def _cheapest_interval(facts: Facts) -> float | None:
    settings, mtbf = facts.settings, facts.mtbf.years
    test, failure, demand = (
        settings.cost_inspection,
        settings.cost_failure,
        settings.demand_interval,
    )
    if mtbf is None or test is None or failure is None or demand is None:
        return None
    years = cheapest_test_interval(mtbf, demand / YEAR, test, failure) if failure else mtbf
    return max(years, _SHORTEST)


def _unsettled(facts: Facts) -> Check:
    needs = risk_needs(facts)
    if not facts.harms and needs and facts.settings.cost_failure is not None:
        needs = facts.lacking("cost_inspection", "demand_interval")
    if not (facts.mtbf.years or (facts.mtbf.cautious_years and risk_needs(facts) == needs)):
        needs += ("mtbf",)
    inputs = (facts.mtbf.as_input(cautious=facts.harms), *risk_inputs(facts))
    return Check("unknown", f"No test interval can be set{without(needs)}.", inputs, needs)
