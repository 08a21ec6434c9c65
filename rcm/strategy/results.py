"""The RCM decision for a mode, with every step that led to it.

Money is in the currency of rcm.toml, and a yearly cost is for all the mode's assets in service.
"""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from rcm.prediction.results import ModeRule
from rcm.settings.modes import Consequence, CurrentTask, Task

Strategy = Task | Literal["needs-input"]
Answer = Literal["yes", "no", "unknown"]
Origin = Literal["measured", "supplied", "assumed", "missing"]
Change = Literal["keep", "shorten", "stretch", "replace", "drop"]


@dataclass(frozen=True)
class Input:
    """A figure that an answer rests on."""

    name: str
    value: str  # as it is said; empty when missing
    origin: Origin


@dataclass(frozen=True)
class Check:
    """The answer to "is it feasible?" or "is it worth doing?"."""

    answer: Answer
    reason: str
    inputs: tuple[Input, ...] = ()
    needs: tuple[str, ...] = ()  # the keys of rcm.toml that would settle or firm it


@dataclass(frozen=True)
class Option:
    """One kind of task, weighed for a mode."""

    strategy: Task
    feasible: Check
    worth: Check
    interval: timedelta | None = None
    task: str = ""  # in a planner's terms; empty unless it is feasible
    yearly_cost: float | None = None
    # Without costs, the ratio above which it pays. For an age limit, cost_failure / cost_planned;
    # for on-condition, (cost_failure - cost_planned) / cost_inspection.
    break_even: float | None = None
    tentative: bool = False  # it rests on an assumption or on few failures

    @property
    def outcome(self) -> Answer:
        """Whether it passes. A feasible task of unknown worth does, provisionally."""
        return "no" if self.worth.answer == "no" else self.feasible.answer


@dataclass(frozen=True)
class Step:
    """One box on the path through the decision diagram."""

    question: str
    answer: str
    reason: str


@dataclass(frozen=True)
class Need:
    """An input that would settle the decision."""

    key: str
    line: str  # for the mode's table in rcm.toml, with an example to overwrite
    why: str


@dataclass(frozen=True)
class RuleAction:
    """What to do about one rule."""

    rule: ModeRule
    in_force: bool  # false for a lead, which raises no cases
    strategy: Strategy | None  # the one that it supports; None for a rule of context
    action: str


@dataclass(frozen=True)
class Decision:
    mode: str
    consequence: Consequence | None  # None: unclassified
    strategy: Strategy
    interval: timedelta | None
    provisional: bool
    task: str  # what to do, in a planner's terms
    trade: str  # who does it; empty when the vocabulary does not say
    reasons: tuple[str, ...]
    path: tuple[Step, ...]
    options: tuple[Option, ...]  # on-condition, restoration, discard, failure-finding, combination
    assets: int  # that the yearly costs are for
    yearly_cost: float | None  # of the strategy chosen
    run_to_failure_cost: float | None
    current_task: CurrentTask | None
    change: Change | None  # None when no current task is given
    change_reason: str
    actions: tuple[RuleAction, ...]  # the rules in force, then the leads
    needs: tuple[Need, ...]
    paste: str  # the needs as a table of rcm.toml, each line commented out; empty with none
    description: str  # the mode's name in words, where it is a code that the vocabulary knows
    function: str  # these two are the engineer's, and empty until given
    effect: str
