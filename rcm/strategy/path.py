"""The path that a mode takes through the decision diagram."""

from rcm.strategy.facts import Facts
from rcm.strategy.results import Option, Step
from rcm.strategy.selection import Choice, candidates

_CONSEQUENCES = {
    "hidden-safety": "The crew would not notice it, and a second failure could then do harm.",
    "hidden-economic": "The crew would not notice it, and a second failure would then cost money.",
    "safety": "It could injure someone.",
    "environmental": "It could breach an environmental rule.",
    "operational": "It costs output, quality or service beyond the repair.",
    "non-operational": "It costs only the repair.",
    None: "rcm.toml gives none, and logs cannot show it. The operational tasks are weighed.",
}


def trace_path(facts: Facts, options: tuple[Option, ...], choice: Choice) -> tuple[Step, ...]:
    consequence = facts.settings.consequence
    steps = [
        Step("What is the consequence?", consequence or "unclassified", _CONSEQUENCES[consequence])
    ]
    for option in candidates(facts, options):
        name, feasible, worth = option.strategy, option.feasible, option.worth
        steps.append(Step(f"Is {name} feasible?", feasible.answer, feasible.reason))
        if feasible.answer == "yes" or (feasible.answer, worth.answer) == ("unknown", "no"):
            steps.append(Step(f"Is {name} worth doing?", worth.answer, worth.reason))
    return (*steps, Step("Which strategy?", choice.strategy, choice.why))
