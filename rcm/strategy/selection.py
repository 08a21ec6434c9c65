"""Choosing among the options, and what to do when none passes."""

from dataclasses import dataclass, replace
from datetime import timedelta

from rcm.durations import say_duration
from rcm.strategy.facts import Facts
from rcm.strategy.results import Option, Strategy
from rcm.strategy.worth import money, run_to_failure_cost, without

_UNCLASSIFIED = "Its consequence is not classified, so the decision is provisional."
_GUESSED = "Its failures are guessed from the text of work orders."
_FIGURES = ("pf_interval", "useful_life")  # each has a yes-or-no key that can stand in for it
_LABELS = {
    "on-condition": "on-condition task",
    "scheduled-restoration": "age limit",
    "scheduled-discard": "age limit",
    "failure-finding": "failure-finding task",
    "combination": "combination",
}


@dataclass(frozen=True)
class Choice:
    strategy: Strategy
    task: str
    why: str  # this and not another
    reasons: tuple[str, ...] = ()
    interval: timedelta | None = None
    yearly_cost: float | None = None
    provisional: bool = False
    proven: bool = True  # its worth is known
    needs: tuple[str, ...] = ()


def candidates(facts: Facts, options: tuple[Option, ...]) -> list[Option]:
    """The options that the mode's consequence calls for, in the diagram's order."""
    wanted = {
        "failure-finding": facts.settings.hidden,
        "combination": facts.harms and not facts.settings.hidden,
    }
    return [option for option in options if wanted.get(option.strategy, True)]


def select(facts: Facts, options: tuple[Option, ...]) -> Choice:
    weighed = candidates(facts, options)
    passing = [option for option in weighed if option.outcome == "yes"]
    choice = _best(weighed, passing) if passing else _default(facts, weighed)
    if facts.settings.consequence is None:
        reasons = (*choice.reasons, _UNCLASSIFIED)
        needs = (*choice.needs, "consequence")
        choice = replace(choice, provisional=True, reasons=reasons, needs=needs)
    if facts.life.guessed:
        choice = replace(choice, provisional=True, reasons=(*choice.reasons, _GUESSED))
    return _within_statute(facts, choice)


def _best(weighed: list[Option], passing: list[Option]) -> Choice:
    best, why = passing[0], "It is the only task that passes."
    if len(passing) > 1:
        why = "It is the first of the tasks that pass, whose costs are not all known."
        if all(option.yearly_cost is not None for option in passing):
            # An option that is only provisionally worth doing does not displace a proven one.
            best = min(passing, key=lambda o: (o.worth.answer != "yes", o.yearly_cost))
            others = (
                f"{o.strategy} costs {money(o.yearly_cost or 0)}" for o in passing if o != best
            )
            why = f"It is the best of the tasks that pass: {', '.join(others)} a year."
    earlier = weighed[: weighed.index(best)]
    open_earlier = [option for option in earlier if option.outcome == "unknown"]
    proven = best.worth.answer == "yes"
    needs = [*best.feasible.needs, *best.worth.needs]
    needs += [key for option in open_earlier for key in option.feasible.needs]
    passed_over = [o for o in earlier if _LABELS[o.strategy] != _LABELS[best.strategy]]
    return Choice(
        best.strategy,
        best.task,
        why,
        (
            best.feasible.reason,
            best.worth.reason,
            *([why] if len(passing) > 1 else []),
            *_why_not([option for option in passed_over if option.outcome != "yes"]),
        ),
        best.interval,
        best.yearly_cost,
        provisional=bool(open_earlier) or best.tentative or not proven,
        proven=proven,
        needs=tuple(needs),
    )


def _default(facts: Facts, weighed: list[Option]) -> Choice:
    reasons, consequence = _why_not(weighed), facts.settings.consequence
    needs = tuple(key for o in weighed if o.outcome == "unknown" for key in o.feasible.needs)
    if consequence is None or any(option.outcome == "unknown" for option in weighed):
        asked = (*facts.lacking("consequence"), *(k for k in needs if k in _FIGURES))
        why = f"No task passes yet, and the decision cannot be settled{without(asked)}."
        task = "Settle the open questions; until then, carry on as today."
        return Choice("needs-input", task, why, (*reasons, why), provisional=True, needs=needs)
    if facts.harms:
        why = "No task is both feasible and safe enough, so a redesign is compulsory."
        task = "Change the design, the procedure or the training until the risk is tolerable."
        return Choice("redesign", task, why, (*reasons, why))
    why = "No task is both feasible and worth doing, and only money is at stake."
    task = "Plan no task: repair it when it fails, and keep the spares. A redesign is optional."
    if facts.life.pattern == "early-life":
        task += " Look into how the part is bought and fitted, since it fails young."
    choice = Choice("run-to-failure", task, why, (*reasons, why), None, run_to_failure_cost(facts))
    # A handful of failures can easily miss wear-out that is there.
    missable = facts.life.indicative and not any(
        o.worth.answer == "no" for o in weighed if o.strategy.startswith("scheduled")
    )
    if missable and facts.settings.wears_out is not False:
        return replace(choice, provisional=True, needs=("useful_life", *facts.lacking("wears_out")))
    return choice


def _why_not(options: list[Option]) -> tuple[str, ...]:
    """A reason for each kind of task. Of the two age limits, the one that got further speaks."""
    reasons = {}
    for option in sorted(options, key=lambda o: ("no", "unknown", "yes").index(o.feasible.answer)):
        label = _LABELS[option.strategy]
        by_worth = option.worth.answer == "no" and option.feasible.answer != "no"
        lead = f"No {label}" if option.outcome == "no" else f"No {label} yet"
        reasons[label] = f"{lead}. {(option.worth if by_worth else option.feasible).reason}"
    return tuple(reasons[label] for label in dict.fromkeys(_LABELS.values()) if label in reasons)


def _within_statute(facts: Facts, choice: Choice) -> Choice:
    """A statutory task is neither dropped nor done less often."""
    current = facts.settings.current_task
    if current is None or not current.statutory or current.strategy == "run-to-failure":
        return choice
    if choice.strategy == current.strategy:
        if current.interval is None or (choice.interval and choice.interval <= current.interval):
            return choice
    elif choice.strategy != "run-to-failure":
        return choice
    elif current.strategy == "failure-finding" and not facts.settings.hidden:
        return choice  # the test stays, but it does nothing for a failure that is evident
    every = f" every {say_duration(current.interval)}" if current.interval else ""
    why = f"The statutory {current.strategy} task stands{every}, whatever the analysis allows."
    return replace(
        choice,
        strategy=current.strategy,
        task=f"Carry on with the statutory {current.strategy} task{every}.",
        why=why,
        reasons=(*choice.reasons, why),
        interval=current.interval,
        yearly_cost=None,
    )
