"""Tasks in a planner's terms."""

from collections.abc import Iterable
from datetime import timedelta
from fnmatch import fnmatchcase

from rcm.durations import DAY, say_duration
from rcm.settings.section import fold
from rcm.settings.vocabulary import Technique, Vocabulary
from rcm.strategy.facts import Facts
from rcm.text import words_of

_MOST_TECHNIQUES = 2


def describe_mode(name: str, logged_as: Iterable[str], vocabulary: Vocabulary) -> str:
    """The meaning of the mode's code, or "" where it is none that the vocabulary knows."""
    codes = {fold(code): meaning for code, meaning in vocabulary.codes.items()}
    names = map(fold, (name.rpartition("/")[2], *logged_as))
    return next((codes[each] for each in names if each in codes), "")


def techniques_for(sources: Iterable[str], vocabulary: Vocabulary) -> list[Technique]:
    """How to follow up a rule on these sensors and codes."""
    found = {_technique_for(source, vocabulary) for source in sources}
    return [each for name, each in vocabulary.checks.items() if name in found][:_MOST_TECHNIQUES]


def _technique_for(source: str, vocabulary: Vocabulary) -> str | None:
    words = (fold(source), *words_of(source))
    for name, technique in vocabulary.checks.items():
        patterns = [fold(word) for word in (*technique.words, name)]
        if any(fnmatchcase(word, pattern) for word in words for pattern in patterns):
            return name
    return None


def symptom_sources(facts: Facts) -> list[str]:
    rules = facts.finding.rules if facts.finding else ()
    return [source for rule in rules if rule.role == "symptom" for source in rule.sources]


def what_to_check(facts: Facts, sources: Iterable[str]) -> str:
    checks = [each.check for each in techniques_for(sources, facts.vocabulary) if each.check]
    own = (facts.settings.task or "").rstrip(". ")
    return own or "; ".join(checks) or f"inspect for early signs of the failure ({_failure(facts)})"


def word_condition_task(facts: Facts, interval: timedelta, by_rules: bool) -> str:
    every = f"every {say_duration(interval)}"
    if by_rules:
        return (
            f"Load new data and review the cases at least {every}. When one opens: "
            f"{what_to_check(facts, symptom_sources(facts))}. If it is confirmed, plan the repair."
        )
    return f"{every.capitalize()}: {what_to_check(facts, ())}. If a defect shows, plan the repair."


def word_renewal_task(facts: Facts, interval: timedelta | None, rework: bool) -> str:
    life = facts.life
    action = f"{'Overhaul' if rework else 'Replace'} the part ({_failure(facts)})"
    if interval is None:
        return f"{action} at a set age, which is still to be fixed."
    age = say_duration(interval)
    if life.unit != "days":
        age = f"{interval / DAY * life.units_per_day:,.0f} of {life.unit} (about {age})"
    return f"{action} at an age of {age}, whatever its condition."


def word_test_task(facts: Facts, interval: timedelta | None) -> str:
    when = f"Every {say_duration(interval)}" if interval else "At an interval still to be fixed"
    function = f' ("{facts.settings.function}")' if facts.settings.function else ""
    test = (facts.settings.task or "").rstrip(". ") or f"test the whole function{function}"
    return f"{when}: {test}. Repair it if it has failed, and make sure it is back in service."


def _failure(facts: Facts) -> str:
    name = facts.life.mode
    meaning = describe_mode(name, facts.settings.logged_as, facts.vocabulary)
    return meaning or name.rpartition("/")[2]
