"""Whether a task is worth doing: by risk where harm is at stake, and otherwise by cost."""

import math
from dataclasses import dataclass

from rcm.durations import YEAR
from rcm.strategy.facts import Facts
from rcm.strategy.results import Check, Input

NOT_WEIGHED = Check("unknown", "Not weighed, since the task is not shown to be feasible.")


@dataclass(frozen=True)
class Effect:
    """What a task leaves and what it takes, for one part in a year. None is not known."""

    failures: float | None = None
    failures_at_most: float | None = None
    unavailable: float | None = None  # for a hidden mode, the share of time spent failed
    unavailable_at_most: float | None = None
    spend: float | None = None
    inputs: tuple[Input, ...] = ()
    needs_for_risk: tuple[str, ...] = ()
    needs_for_cost: tuple[str, ...] = ()


def left_hidden(facts: Facts, failures: float | None) -> float | None:
    """The share of time spent failed, when only a demand on the device reveals a failure."""
    if failures is None or facts.settings.demand_interval is None:
        return None
    odds = failures * (facts.settings.demand_interval / YEAR)
    return odds / (1 + odds)


def yearly_cost(facts: Facts, effect: Effect) -> float | None:
    """The task and the failures that it leaves, for all the mode's assets in service."""
    settings, harm = facts.settings, effect.failures
    if settings.hidden:
        demand, unavailable = settings.demand_interval, effect.unavailable
        harm = None if demand is None or unavailable is None else unavailable / (demand / YEAR)
    if harm is None or effect.spend is None or settings.cost_failure is None:
        return None
    return (effect.spend + harm * settings.cost_failure) * facts.life.parts_per_asset * facts.assets


def run_to_failure_cost(facts: Facts) -> float | None:
    failures = 1 / facts.mtbf.years if facts.mtbf.years else None
    return yearly_cost(facts, Effect(failures, unavailable=left_hidden(facts, failures), spend=0))


def yearly_probability(facts: Facts, failures: float) -> float:
    """The chance that an asset has the failure in a year."""
    return -math.expm1(-failures * facts.life.parts_per_asset)


def judge(facts: Facts, effect: Effect, least_saving: float = 0) -> Check:
    if facts.settings.hidden:
        check = by_unavailability(facts, effect)
        if facts.harms or check.answer == "no":
            return check
    return _by_risk(facts, effect) if facts.harms else _by_cost(facts, effect, least_saving)


def _by_risk(facts: Facts, effect: Effect) -> Check:
    tolerable = facts.settings.tolerable_probability
    inputs = (*effect.inputs, *facts.given("tolerable_probability"))
    if tolerable is None or effect.failures_at_most is None:
        needs = (*facts.lacking("tolerable_probability"), *effect.needs_for_risk)
        reason = "Whether it makes the risk tolerable is not known"
        return Check("unknown", f"{reason}{without(needs)}.", inputs, needs)
    left = yearly_probability(facts, effect.failures_at_most)
    passes = left <= tolerable
    reason = (
        f"It leaves each asset up to a {left:.2g} chance of this failure a year, "
        f"{'within' if passes else 'above'} the tolerable {tolerable:.2g}."
    )
    return Check("yes" if passes else "no", reason, inputs)


def by_unavailability(facts: Facts, effect: Effect) -> Check:
    tolerable, left = facts.tolerable_unavailability, effect.unavailable_at_most
    inputs = (*effect.inputs, *risk_inputs(facts))
    if tolerable is None:
        needs = (*risk_needs(facts), *effect.needs_for_risk)
        reason = f"Whether it makes the multiple failure rare enough is not known{without(needs)}."
        return Check("unknown", reason, inputs, needs)
    if left is None:
        reason = (
            "Failures that it does not prevent would stay hidden, for a time that is not known."
        )
        return Check("no", reason, inputs)
    passes = left <= tolerable
    reason = (
        f"It leaves the protection failed for up to {100 * left:.3g}% of the time, "
        f"{'within' if passes else 'above'} the tolerable {100 * tolerable:.3g}%."
    )
    return Check("yes" if passes else "no", reason, inputs)


def risk_inputs(facts: Facts) -> tuple[Input, ...]:
    if facts.settings.tolerable_probability is None:
        return facts.given("tolerable_unavailability")
    return facts.given("tolerable_unavailability", "tolerable_probability", "demand_interval")


def risk_needs(facts: Facts) -> tuple[str, ...]:
    """What a hidden mode lacks for a tolerable unavailability."""
    if facts.tolerable_unavailability is not None:
        return ()
    given = facts.settings.tolerable_probability
    return ("demand_interval",) if given else ("tolerable_unavailability",)


def _by_cost(facts: Facts, effect: Effect, least_saving: float) -> Check:
    keys = ("cost_failure", "demand_interval") if facts.settings.hidden else ("cost_failure",)
    inputs = (*effect.inputs, facts.mtbf.as_input(), *facts.given(*keys))
    inputs = tuple({each.name: each for each in reversed(inputs)}.values())[::-1]
    cost, baseline = yearly_cost(facts, effect), run_to_failure_cost(facts)
    if cost is None or baseline is None:
        needs = (*facts.lacking(*keys), *effect.needs_for_cost)
        needs += () if facts.mtbf.years else ("mtbf",)
        return Check("unknown", f"Whether it pays is not known{without(needs)}.", inputs, needs)
    compared = f"It costs {money(cost)} a year against {money(baseline)} for run-to-failure"
    if cost < baseline * (1 - least_saving):
        return Check("yes", f"{compared}.", inputs)
    slight = f", a saving of under {least_saving:.0%}" if cost < baseline else ""
    return Check("no", f"{compared}{slight}.", inputs)


def nothing_to_save(facts: Facts) -> Check | None:
    """Where only money is at stake, no renewal pays if a failure costs no more than one."""
    settings = facts.settings
    if facts.harms or settings.cost_failure is None or settings.cost_planned is None:
        return None
    if settings.cost_failure > settings.cost_planned:
        return None
    reason = "A failure costs no more than a planned repair, so preventing it saves nothing."
    return Check("no", reason, facts.given("cost_failure", "cost_planned"))


def money(amount: float) -> str:
    """To three figures, which is more than the estimates behind it hold."""
    rounded = f"{amount:.3g}"
    return f"{float(rounded):,.0f}" if amount >= 100 else rounded


def without(needs: tuple[str, ...]) -> str:
    *others, last = dict.fromkeys(needs) or [""]
    return last and f" without {', '.join(others)}{' and ' if others else ''}{last}"
