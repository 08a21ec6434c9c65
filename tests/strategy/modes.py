"""Modes to decide, made of a life analysis, a finding and settings."""

from datetime import datetime, timedelta

from rcm.prediction.results import Backtest, Finding, ModeRule
from rcm.settings.modes import ModeSettings
from rcm.settings.vocabulary import Vocabulary, with_built_in
from rcm.strategy.decide import decide
from rcm.strategy.facts import Facts
from tests.reliability.fleets import life_of

DAY = timedelta(days=1)
VOCABULARY = with_built_in(Vocabulary())
LIVES = {"worn": (3,), "random": (1,), "young": (0.6,), "never": (9, 1, 30)}
COSTS = {"cost_failure": 20000, "cost_planned": 2000, "cost_inspection": 100}


def rule(role="symptom", source="vibration"):
    return ModeRule(f"R-{role}", "bearing", "text", (source,), role, 9, 1, 1, 99, -30, 50)


def finding(verdict="dependable", warning=10 * DAY, caught=36, false_alerts=10, **more):
    """By default, a symptom caught 36 of 40 failures in 50 asset-years."""
    backtest = Backtest(40, caught, false_alerts, 0, 0, 50, (warning,) * caught, 1, 1e-9)
    more.setdefault("rules", (rule(),) if verdict == "dependable" else ())
    return Finding(
        "bearing", verdict, "", 14 * DAY, DAY, datetime(2025, 1, 1), 40, backtest=backtest, **more
    )


NO_RULE = finding("no-dependable-rule")


def decided(life="random", found=NO_RULE, rhythm=DAY / 24, **settings):
    life = life_of(*LIVES[life]) if isinstance(life, str) else life
    return decide(Facts(ModeSettings(**settings), life, found, True, rhythm, VOCABULARY, False))


def option(decision, strategy):
    return next(each for each in decision.options if each.strategy == strategy)
