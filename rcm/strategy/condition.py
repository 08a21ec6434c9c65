"""The on-condition task."""

from dataclasses import replace

from rcm.strategy.facts import Facts
from rcm.strategy.results import Option
from rcm.strategy.tasks import word_condition_task
from rcm.strategy.warning import Watch
from rcm.strategy.worth import (
    NOT_WEIGHED,
    Effect,
    judge,
    left_hidden,
    nothing_to_save,
    yearly_cost,
)


def weigh_condition(facts: Facts, watch: Watch) -> Option:
    futile = nothing_to_save(facts)
    if watch.interval is None:
        return Option("on-condition", watch.feasible, futile or NOT_WEIGHED)
    mtbf = facts.mtbf
    failures = 1 / mtbf.years if mtbf.years else None
    at_most = 1 / mtbf.cautious_years if mtbf.cautious_years else None
    effect = watched(facts, watch, failures, at_most)
    worth, cost = futile or judge(facts, effect), yearly_cost(facts, effect)

    break_even = None
    finds = (failures or 0) * (1 - watch.missed) * facts.life.parts_per_asset
    if cost is None and finds and not (facts.harms or facts.settings.hidden or futile):
        break_even = watch.checks_a_year / finds
        pays = f"It pays if a failure forestalled saves {break_even:.2g} times one check's cost."
        free = "It has raised no false alert so far, so no check has been wasted."
        worth = replace(worth, reason=f"{worth.reason} {pays if break_even else free}")
    return Option(
        "on-condition",
        watch.feasible,
        worth,
        watch.interval,
        word_condition_task(facts, watch.interval, watch.by_rules),
        cost,
        break_even,
        watch.tentative,
    )


def watched(facts: Facts, watch: Watch, failures: float | None, at_most: float | None) -> Effect:
    """The effect of a watch on a part that would otherwise fail so often a year."""
    settings = facts.settings
    costs = ("cost_planned", "cost_inspection") if watch.checks_a_year else ("cost_planned",)
    missed = spend = missed_at_most = None
    if failures is not None:
        missed = failures * watch.missed
        if not facts.lacking(*costs):
            checks = watch.checks_a_year * (settings.cost_inspection or 0)
            running = (checks + (settings.cost_monitoring or 0)) / facts.life.parts_per_asset
            spend = (failures - missed) * (settings.cost_planned or 0) + running
    if at_most is not None and watch.missed_at_most is not None:
        missed_at_most = at_most * watch.missed_at_most
    known = {"mtbf": at_most, "detection_probability": watch.missed_at_most}
    evidence = (facts.mtbf.as_input(cautious=True),) if facts.harms else facts.given(*costs)
    return Effect(
        failures=missed,
        failures_at_most=missed_at_most,
        unavailable=left_hidden(facts, missed),
        unavailable_at_most=left_hidden(facts, missed_at_most),
        spend=spend,
        inputs=(*watch.inputs, *evidence),
        needs_for_risk=tuple(key for key, value in known.items() if value is None),
        needs_for_cost=facts.lacking(*costs),
    )
