"""Renewal at a set age: scheduled restoration and scheduled discard."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np

from rcm.durations import DAY, YEAR, say_duration
from rcm.reliability.results import Weibull
from rcm.reliability.weibull import crossing
from rcm.strategy.facts import DAYS_A_YEAR, Facts
from rcm.strategy.intervals import LEAST_SAVING, break_even_ratio, cheapest_age, time_in_service
from rcm.strategy.results import Answer, Check, Input, Option
from rcm.strategy.tasks import word_renewal_task
from rcm.strategy.worth import (
    NOT_WEIGHED,
    Effect,
    judge,
    nothing_to_save,
    yearly_cost,
    yearly_probability,
)

# No limit is set below this share of the mean life: too few failures are ever seen so young.
_YOUNGEST = 0.05


@dataclass(frozen=True)
class Wear:
    """The part's life, as shown by the logs. Ages are in the unit of the life analysis."""

    facts: Facts
    weibull: Weibull

    @property
    def youngest(self) -> float:
        return min(_YOUNGEST * self.weibull.mean, self.weibull.oldest / 2)

    def interval(self, age: float) -> timedelta:
        return age / self.facts.life.units_per_day * DAY

    def effect(self, age: float) -> Effect:
        """The effect of renewing the part at this age."""
        facts, fit, planned = self.facts, self.weibull, self.facts.settings.cost_planned
        served = float(time_in_service(fit.beta.value, fit.eta.value, age))
        failed, at_most = float(fit.failed_by(age)), float(fit.bounds([age])[1][0])
        a_year = facts.life.units_per_day * DAYS_A_YEAR
        # Nobody knows when a hidden part fails, so it waits for its turn like the others.
        renewals = 1 / age if facts.settings.hidden else (1 - failed) / served
        unavailable = max(1 - served / age, 0)
        return Effect(
            failures=failed / served * a_year,
            failures_at_most=at_most / served * a_year,
            unavailable=unavailable,
            unavailable_at_most=min(unavailable * at_most / failed, at_most) if failed else at_most,
            spend=None if planned is None else planned * renewals * a_year,
            inputs=() if facts.harms else facts.given("cost_planned"),
            needs_for_cost=facts.lacking("cost_planned"),
        )

    def oldest_where(self, tolerable: Callable[[Effect], bool]) -> float:
        """The greatest age limit that is tolerable, or the youngest where none is."""
        first_bad = crossing(
            lambda age: not tolerable(self.effect(age)), self.youngest, self.weibull.oldest
        )
        return first_bad * (1 - 1e-6)


def shown_wear(facts: Facts) -> Wear | None:
    life = facts.life
    if life.weibull and life.pattern == "wear-out" and not life.mixed:
        return Wear(facts, life.weibull)
    return None


def weigh_renewals(facts: Facts) -> tuple[Option, Option]:
    """Scheduled restoration and scheduled discard, which differ only in what is done."""
    limit, renewal, lives = _weigh_limit(facts), facts.settings.renewal, facts.life.succession
    if limit.feasible.answer != "yes":
        return replace(limit, strategy="scheduled-restoration"), limit

    def ruled(answer: Answer, reason: str, *needs: str) -> Option:
        feasible = Check(answer, reason, facts.given("renewal"), needs)
        return Option(limit.strategy, feasible, limit.worth if answer != "no" else NOT_WEIGHED)

    restoration = discard = limit
    if lives and lives.differ and lives.ratio < 1 and renewal != "discard":
        shorter = f"A part's second life is only {lives.ratio:.0%} as long as its first"
        restoration = ruled("no", f"{shorter}, so rework is not shown to restore it.")
        if renewal == "restoration":
            reason = (
                "The costs supplied are those of rework, so what a new part saves is not known."
            )
            worth = Check("unknown", reason, facts.given("renewal"))
            discard = replace(limit, worth=limit.worth if facts.harms else worth, yearly_cost=None)
        discard = replace(discard, tentative=True)
    elif renewal == "discard":
        restoration = ruled("no", "rcm.toml says that the part is replaced, not reworked.")
    elif renewal == "restoration":
        discard = ruled("no", "rcm.toml says that the part is reworked, not replaced.")
    else:
        restoration = ruled(
            "unknown", "Whether rework can restore the part is not known.", "renewal"
        )
    restoration = replace(restoration, strategy="scheduled-restoration")
    return _worded(facts, restoration), _worded(facts, discard)


def _worded(facts: Facts, option: Option) -> Option:
    if option.feasible.answer != "yes":
        return option
    rework = option.strategy == "scheduled-restoration"
    return replace(option, task=word_renewal_task(facts, option.interval, rework))


def _weigh_limit(facts: Facts) -> Option:
    """An age limit, whatever is then done to the part."""
    life, settings, futile = facts.life, facts.settings, nothing_to_save(facts)
    fit, useful = life.weibull, settings.useful_life
    beta = Input("beta", f"{fit.beta.value:.2f}" if fit else "", "measured" if fit else "missing")
    if wear := shown_wear(facts):
        option = _from_logs(wear, Check("yes", life.reason, (beta,)))
        return replace(option, worth=futile, interval=None) if futile else option
    speaks = fit is not None and not life.mixed
    tested_to = fit.oldest / life.units_per_day if fit and speaks and not life.indicative else 0
    if useful and useful / DAY >= tested_to:
        return _from_useful_life(facts, useful, futile)
    if speaks:
        feasible = Check("no", f"{life.reason} Renewal at a set age would not help.", (beta,))
    elif settings.wears_out is False:
        feasible = Check("no", "rcm.toml says that it does not wear out.", facts.given("wears_out"))
    else:
        why = "The log names no mode, so its ages may mix several." if fit else life.reason
        needs = ("useful_life", *facts.lacking("wears_out"))
        inputs = (beta, *facts.given("useful_life"))
        feasible = Check("unknown", f"Whether it wears out is not known. {why}", inputs, needs)
    return Option("scheduled-discard", feasible, futile or NOT_WEIGHED)


def _from_useful_life(facts: Facts, useful: timedelta, futile: Check | None) -> Option:
    """The engineer's figure, taken to mean that next to no part fails younger."""
    planned, inputs = facts.settings.cost_planned, facts.given("useful_life")
    effect = Effect(
        failures=0,
        unavailable=0,
        spend=None if planned is None else planned / (useful / YEAR),
        inputs=(Input("failures before it", "none", "assumed"), *facts.given("cost_planned")),
        needs_for_cost=facts.lacking("cost_planned"),
    )
    reason = f"The useful life supplied is {say_duration(useful)}, which the logs cannot test."
    worth = futile or judge(facts, effect, LEAST_SAVING)
    cost = yearly_cost(facts, effect)
    return Option("scheduled-discard", Check("yes", reason, inputs), worth, useful, "", cost)


def _from_logs(wear: Wear, feasible: Check) -> Option:
    facts, fit = wear.facts, wear.weibull
    safe, cheapest = _safe_age(wear), _cheapest_age(wear)
    ages = [age for age in (safe, cheapest, fit.oldest) if age]
    age = min(ages if safe or cheapest else [fit.b10.value, fit.oldest])
    effect = wear.effect(age)
    worth, break_even = judge(facts, effect, LEAST_SAVING), None
    option = Option("scheduled-discard", feasible, worth, tentative=facts.life.indicative)
    if facts.harms and safe is None:
        return option  # a limit set by cost or by convention is no safety limit
    if not safe and not cheapest:
        remark = "Until then the limit is the age by which a tenth fail, a convention."
        if not facts.settings.hidden:
            break_even = break_even_ratio(fit.beta.value, fit.eta.value, fit.oldest)
        if break_even:
            remark += f" It pays if a failure costs {break_even:.2g} times a planned renewal."
        worth = replace(worth, reason=f"{worth.reason} {remark}")
    elif worth.answer == "yes" and not safe and age == fit.oldest:
        remark = "The best age lies beyond any seen, so the limit is the oldest seen."
        worth = replace(worth, answer="unknown", reason=f"{worth.reason} {remark}")
    return replace(
        option,
        worth=worth,
        interval=wear.interval(age),
        yearly_cost=yearly_cost(facts, effect),
        break_even=break_even,
    )


def _safe_age(wear: Wear) -> float | None:
    facts = wear.facts
    if facts.settings.hidden:
        if share := facts.tolerable_unavailability:
            return wear.oldest_where(lambda effect: (effect.unavailable_at_most or 0) <= share)
    elif facts.harms and (chance := facts.settings.tolerable_probability):
        return wear.oldest_where(
            lambda effect: yearly_probability(facts, effect.failures_at_most or 0) <= chance
        )
    return None


def _cheapest_age(wear: Wear) -> float | None:
    facts, fit = wear.facts, wear.weibull
    planned, failure = facts.settings.cost_planned, facts.settings.cost_failure
    if planned is None or failure is None:
        return None
    if not facts.settings.hidden:
        age = cheapest_age(fit.beta.value, fit.eta.value, planned, failure)
        return age and max(age, wear.youngest)
    if facts.settings.demand_interval is None:
        return None
    ages = np.geomspace(wear.youngest, fit.oldest, 100).tolist()
    return min(ages, key=lambda age: yearly_cost(facts, wear.effect(age)) or 0)
