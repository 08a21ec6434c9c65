"""An age limit and an on-condition task together, where neither alone is safe enough."""

from dataclasses import replace

from rcm.strategy.age import shown_wear
from rcm.strategy.condition import watched
from rcm.strategy.facts import Facts
from rcm.strategy.results import Check, Input, Option
from rcm.strategy.tasks import word_renewal_task
from rcm.strategy.warning import Watch
from rcm.strategy.worth import NOT_WEIGHED, Effect, judge, yearly_cost, yearly_probability


def weigh_combination(
    facts: Facts, watch: Watch, condition: Option, renewals: tuple[Option, Option]
) -> Option:
    def unfit(feasible: Check) -> Option:
        return Option("combination", feasible, NOT_WEIGHED)

    if facts.settings.consequence not in ("safety", "environmental"):
        return unfit(Check("no", "Tasks are combined only for safety or the environment."))
    if any(option.outcome == "yes" for option in (condition, *renewals)):
        return unfit(Check("no", "A single task passes, so none need be added to it."))
    renewal = min(renewals, key=lambda o: ("yes", "unknown", "no").index(o.feasible.answer))
    halves, wear = (condition.feasible, renewal.feasible), shown_wear(facts)
    if any(half.answer == "no" for half in halves):
        return unfit(Check("no", "It needs both a warning and wear-out, and one is lacking."))
    if wear is None or watch.interval is None:
        needs = tuple(key for half in halves for key in half.needs)
        return unfit(
            Check("unknown", "It needs both a warning and wear-out to be shown.", (), needs)
        )

    def together(limit: Effect) -> Effect:
        both = watched(facts, watch, limit.failures, limit.failures_at_most)
        spend = None if both.spend is None or limit.spend is None else both.spend + limit.spend
        assumption = Input("share of failures missed", "the same at every age", "assumed")
        return replace(both, spend=spend, inputs=(*both.inputs, assumption))

    tolerable = facts.settings.tolerable_probability or 0
    age = wear.oldest_where(
        lambda limit: yearly_probability(facts, together(limit).failures_at_most or 0) <= tolerable
    )
    effect, interval = together(wear.effect(age)), wear.interval(age)
    renew = word_renewal_task(facts, interval, renewal.strategy == "scheduled-restoration")
    return Option(
        "combination",
        Check(
            "yes", "An age limit makes failures rarer, and the warning catches some of the rest."
        ),
        judge(facts, effect),
        interval,
        f"{renew} {condition.task}",
        yearly_cost(facts, effect),
        tentative=condition.tentative or renewal.tentative,
    )
