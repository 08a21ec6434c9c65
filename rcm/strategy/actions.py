"""What to do about each of a mode's rules, given how the mode's options came out."""

from rcm.prediction.results import ModeRule
from rcm.strategy.facts import Facts
from rcm.strategy.results import Option, RuleAction
from rcm.strategy.roles import action_for
from rcm.strategy.tasks import what_to_check


def rule_actions(facts: Facts, condition: Option, renewal: Option) -> tuple[RuleAction, ...]:
    if facts.finding is None:
        return ()
    rules = [(rule, True) for rule in facts.finding.rules]
    rules += [(rule, False) for rule in facts.finding.leads]
    return tuple(_action(facts, rule, in_force, condition, renewal) for rule, in_force in rules)


def _action(
    facts: Facts, rule: ModeRule, in_force: bool, condition: Option, renewal: Option
) -> RuleAction:
    strategy, action = action_for(rule.role)
    if rule.role == "age":
        strategy = renewal.strategy if renewal.outcome == "yes" else None
        verdict = renewal.worth if renewal.worth.answer == "no" else renewal.feasible
        action = f"It points to age, which the life analysis judges. {verdict.reason}"
    elif rule.role != "context" and not in_force:
        strategy = None
        action = f"A possible {rule.role}, not proven: plan no task on it, and mine again later."
    elif rule.role == "symptom":
        action = f"When it holds: {what_to_check(facts, rule.sources)}."
        if condition.feasible.answer == "no":
            action += " Its warning is too short for an on-condition task yet."
        elif condition.worth.answer == "no":
            action += f" As the mode's only task it falls short. {condition.worth.reason}"
    return RuleAction(rule, in_force, strategy, action)
