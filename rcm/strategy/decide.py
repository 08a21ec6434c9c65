"""The RCM decision diagram, for one mode."""

from dataclasses import replace

import pandas as pd

from rcm.history.results import History, Mode
from rcm.prediction.results import Finding
from rcm.reliability.results import Life
from rcm.settings import Settings
from rcm.settings.section import fold
from rcm.settings.vocabulary import with_built_in
from rcm.strategy.actions import rule_actions
from rcm.strategy.age import weigh_renewals
from rcm.strategy.change import compare_with_current
from rcm.strategy.combination import weigh_combination
from rcm.strategy.condition import weigh_condition
from rcm.strategy.facts import Facts
from rcm.strategy.needs import needs_for, paste_for
from rcm.strategy.path import trace_path
from rcm.strategy.results import Decision
from rcm.strategy.selection import select
from rcm.strategy.tasks import describe_mode, symptom_sources, techniques_for
from rcm.strategy.testing import weigh_testing
from rcm.strategy.warning import find_watch
from rcm.strategy.worth import run_to_failure_cost


def assets_with_signals(history: History) -> pd.Index:
    """The assets for which anything is logged that could give warning."""
    logs = (history.coverage, history.events, history.work)
    return pd.Index(sorted({asset for log in logs for asset in log["asset"].unique().tolist()}))


def gather_facts(
    mode: Mode,
    life: Life,
    finding: Finding | None,
    history: History,
    settings: Settings,
    with_signals: pd.Index,
) -> Facts:
    assets = pd.Index(mode.observed["asset"])
    facts = Facts(
        mode.settings,
        life,
        finding,
        has_signals=bool((with_signals.get_indexer(assets) >= 0).any()),
        rhythm=None,
        vocabulary=with_built_in(settings.vocabulary),
        has_table=fold(mode.name) in map(fold, settings.modes),
    )
    if sources := symptom_sources(facts):
        read = history.coverage[history.coverage["sensor"].isin(sources)]
        read = read[assets.get_indexer(pd.Index(read["asset"])) >= 0]
        slowest = read.groupby("sensor")["rhythm"].median().max()
        if not pd.isna(slowest):
            return replace(facts, rhythm=slowest.to_pytimedelta())
    return facts


def decide(facts: Facts) -> Decision:
    settings, life, watch = facts.settings, facts.life, find_watch(facts)
    condition, renewals = weigh_condition(facts, watch), weigh_renewals(facts)
    combination = weigh_combination(facts, watch, condition, renewals)
    options = (condition, *renewals, weigh_testing(facts), combination)

    choice = select(facts, options)
    change, why_change = compare_with_current(
        facts, choice.strategy, choice.interval, choice.proven
    )
    renewal = renewals[0] if renewals[0].outcome == "yes" else renewals[1]
    actions = rule_actions(facts, condition, renewal)
    beside = [
        f"Beside this, a redesign is advised for rule {each.rule.id}. {each.action}"
        for each in actions
        if each.strategy == "redesign"
    ]
    needs, path = needs_for(choice.needs), trace_path(facts, options, choice)
    techniques = techniques_for(symptom_sources(facts), facts.vocabulary) if watch.by_rules else []
    return Decision(
        mode=life.mode,
        consequence=settings.consequence,
        strategy=choice.strategy,
        interval=choice.interval,
        provisional=choice.provisional,
        task=choice.task,
        trade=next((each.trade for each in techniques), ""),
        reasons=tuple(dict.fromkeys(filter(None, (*choice.reasons, why_change, *beside)))),
        path=path,
        options=options,
        assets=facts.assets,
        yearly_cost=choice.yearly_cost,
        run_to_failure_cost=run_to_failure_cost(facts),
        current_task=settings.current_task,
        change=change,
        change_reason=why_change,
        actions=actions,
        needs=needs,
        paste=paste_for(life.mode, needs, facts.has_table),
        description=describe_mode(life.mode, settings.logged_as, facts.vocabulary),
        function=settings.function or "",
        effect=settings.effect or "",
    )
