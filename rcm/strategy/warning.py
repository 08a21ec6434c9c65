"""Whether a failure gives usable warning: by the rules, or by the engineer's word."""

from dataclasses import dataclass
from datetime import timedelta

from rcm.durations import HOUR, YEAR, say_duration
from rcm.prediction.results import SHORT_END, Backtest, Finding
from rcm.reliability.results import ENOUGH_FAILURES, FEWEST_FAILURES
from rcm.strategy.facts import Facts
from rcm.strategy.intervals import FEWEST_CHECKS, checks_for_cost, checks_for_risk, miss_probability
from rcm.strategy.results import Answer, Check, Input, Origin
from rcm.text import counted

_NOW = timedelta(0)
_OTHER_MEANS = "Another technique may still detect it."


@dataclass(frozen=True)
class Watch:
    """A way of seeing a failure coming. Only a feasible one has more than `feasible`."""

    feasible: Check
    interval: timedelta | None = None
    by_rules: bool = False
    missed: float = 0.0  # the share of failures that it does not see in time
    missed_at_most: float | None = None
    checks_a_year: float = 0.0  # false alerts or inspections, for one asset
    inputs: tuple[Input, ...] = ()
    tentative: bool = False


def find_watch(facts: Facts) -> Watch:
    finding, pf_interval = facts.finding, facts.settings.pf_interval
    symptoms = finding and any(rule.role == "symptom" for rule in finding.rules)
    if finding and symptoms and finding.backtest and finding.backtest.warnings:
        watch = _by_rules(facts, finding, finding.backtest)
        if watch.feasible.answer == "yes" or pf_interval is None:
            return watch
    return _by_inspection(facts, pf_interval) if pf_interval else Watch(_no_rule(facts))


def _lost_time(facts: Facts) -> tuple[timedelta, tuple[Input, ...]]:
    """The part of any warning that goes on waiting for the data and for the crew."""
    settings = facts.settings
    inputs = tuple(
        Input(each.name, "none", "assumed") if each.origin == "missing" else each
        for each in facts.given("response_time", "data_delay")
    )
    return (settings.response_time or _NOW) + (settings.data_delay or _NOW), inputs


def _by_rules(facts: Facts, finding: Finding, backtest: Backtest) -> Watch:
    settings, warning = facts.settings, backtest.warning(SHORT_END) or _NOW
    lost, inputs = _lost_time(facts)
    pace = settings.check_interval or facts.rhythm or min(finding.step, HOUR)
    origin: Origin = "measured" if facts.rhythm else "assumed"
    inputs = (
        Input("warning in nine cases of ten", say_duration(warning), "measured"),
        Input(
            "check_interval", say_duration(pace), "supplied" if settings.check_interval else origin
        ),
        *inputs,
    )
    which = "Nine warnings in ten" if backtest.caught > 1 / SHORT_END else "Each warning"
    record = (
        f"In the backtest, the rules caught {backtest.caught} of "
        f"{counted(backtest.failures, 'failure')}, where chance would catch "
        f"{backtest.chance_caught:.1f}. {which} gave at least "
        f"{say_duration(warning)}"
    )
    usable = warning - lost
    if usable < pace:
        return Watch(Check("no", f"{record}. {_too_short(facts, warning, pace)}", inputs))

    interval = settings.check_interval or max(usable / FEWEST_CHECKS, pace)
    left = warning - interval - (settings.data_delay or _NOW)
    reason = f"{record}, so looking every {say_duration(interval)} {_leaves(facts, left)}"
    # The backtest looked at every step; a slower look loses the difference.
    notice = lost + max(interval - finding.step, _NOW)
    in_time = backtest.caught_in_time(notice)
    alerts = backtest.false_alerts / backtest.asset_years if backtest.asset_years else 0.0
    return Watch(
        Check("yes", reason, inputs, facts.lacking("response_time")),
        interval,
        by_rules=True,
        missed=1 - in_time / backtest.failures,
        missed_at_most=1 - backtest.recall_bounds(notice)[0],
        checks_a_year=alerts,
        inputs=(
            Input(
                "caught in time at this interval", f"{in_time} of {backtest.failures}", "measured"
            ),
            Input("false alerts", f"{alerts:.2g} an asset-year", "measured"),
        ),
        tentative=settings.response_time is None or backtest.caught < FEWEST_FAILURES,
    )


def _leaves(facts: Facts, left: timedelta) -> str:
    needed = facts.settings.response_time
    if needed is None:
        return f"allows a response of up to {say_duration(left)}."
    return f"leaves {say_duration(left)} for a response that takes {say_duration(needed)}."


def _too_short(facts: Facts, warning: timedelta, pace: timedelta) -> str:
    """Why it is not on-condition yet, and what would make it so."""
    response, delay = facts.settings.response_time or _NOW, facts.settings.data_delay or _NOW
    limits = [f"a look every {say_duration(pace)}"]
    limits += [f"data that is {say_duration(delay)} late"] if delay else []
    limits += [f"a response that takes {say_duration(response)}"] if response else []
    cures = []
    if (sooner := warning - delay - response) > _NOW:
        cures.append(f"logging and looking at least every {say_duration(sooner)}")
    if (quicker := warning - delay - pace) > _NOW:
        cures.append(f"a response within {say_duration(quicker)}")
    cure = " or ".join(cures) or f"cutting these to {say_duration(warning)} in all"
    return f"That is too short for {' and '.join(limits)}; it would become enough with {cure}."


def _by_inspection(facts: Facts, pf_interval: timedelta) -> Watch:
    settings, detection = facts.settings, facts.settings.detection_probability
    lost, inputs = _lost_time(facts)
    inputs = (*facts.given("pf_interval"), *inputs)
    stated = f"The P-F interval supplied is {say_duration(pf_interval)}"
    usable, pace = pf_interval - lost, settings.check_interval or HOUR
    if usable < pace or pace >= pf_interval:
        return Watch(Check("no", f"{stated}. {_too_short(facts, pf_interval, pace)}", inputs))

    interval = settings.check_interval or max(usable / _checks(facts, usable), pace)
    left = pf_interval - interval - (settings.data_delay or _NOW)
    reason = f"{stated}, so inspecting every {say_duration(interval)} {_leaves(facts, left)}"
    if detection is None:
        missed, found = None, Input("detection_probability", "1", "assumed")
        reason += "" if settings.check_interval else " Half the usable warning is a convention."
    else:
        missed = miss_probability(detection, usable / YEAR, interval / YEAR)
        (found,) = facts.given("detection_probability")
    return Watch(
        Check("yes", reason, inputs, facts.lacking("response_time")),
        interval,
        missed=missed or 0.0,
        missed_at_most=missed,
        checks_a_year=YEAR / interval,
        inputs=(found,),
        tentative=settings.response_time is None,
    )


def _checks(facts: Facts, usable: timedelta) -> int:
    """How many inspections should fall in the usable warning."""
    settings, mtbf, parts = facts.settings, facts.mtbf, facts.life.parts_per_asset
    detection, tolerable = settings.detection_probability, settings.tolerable_probability
    if detection is None or settings.hidden:
        return FEWEST_CHECKS
    if facts.harms:
        if tolerable and mtbf.cautious_years:
            return checks_for_risk(detection, tolerable * mtbf.cautious_years / parts)
    elif mtbf.years and settings.cost_inspection and settings.cost_failure:
        saving = settings.cost_failure - (settings.cost_planned or 0)
        years = mtbf.years / parts
        return checks_for_cost(detection, usable / YEAR, years, settings.cost_inspection, saving)
    return FEWEST_CHECKS


def _no_rule(facts: Facts) -> Check:
    """No usable rule. That counts as no only where the logs could have shown one."""
    finding, warns, failures = facts.finding, facts.settings.gives_warning, facts.life.failures
    if warns is not None:
        inputs = facts.given("gives_warning", "pf_interval")
        if not warns:
            return Check("no", "rcm.toml says that it gives no warning.", inputs[:1])
        reason = "rcm.toml says that it gives warning, but not how much."
        return Check("unknown", reason, inputs, ("pf_interval",))
    answer: Answer = "unknown"
    if not facts.has_signals or (finding and finding.verdict == "no-signals"):
        answer = "no" if failures >= FEWEST_FAILURES and not facts.life.guessed else "unknown"
        reason = "Nothing is logged today that could warn of it."
    elif finding is None and failures >= ENOUGH_FAILURES:
        reason = "Its logs have not been searched for a warning yet: run `rcm mine`."
    elif finding is None:
        reason = f"`rcm mine` has found no rule so far, and it has {counted(failures, 'failure')}."
    elif finding.verdict == "too-few-failures":
        reason = (
            f"With {counted(finding.failures, 'failure')}, the logs are too thin to show a rule."
        )
    elif finding.rules:
        answer, reason = "no", "Its rules show what brings it on, but no symptom of it."
    else:
        answer, reason = "no", "No dependable warning was found in what is logged today."
    inputs = (Input("failures", str(failures), "measured"), *facts.given("pf_interval"))
    needs = ("pf_interval", "gives_warning") if answer == "unknown" else ()
    return Check(answer, f"{reason} {_OTHER_MEANS}", inputs, needs)
