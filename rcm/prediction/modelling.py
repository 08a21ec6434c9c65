"""Mining one mode: learn, backtest the learning, and decide whether its rules come into force."""

from dataclasses import replace
from functools import partial

from rcm.durations import say_duration
from rcm.history.results import History
from rcm.prediction.backtest import alarm_watch, fold_watches, run_backtests, trainings_of
from rcm.prediction.choice import Choice, age_or_context, choose, plan_of, single_threshold
from rcm.prediction.evidence import weigh
from rcm.prediction.folds import origins_of
from rcm.prediction.results import Backtest, Finding, ModeRule, Outcome, Verdict
from rcm.prediction.samples import Training
from rcm.prediction.scoring import Warnings
from rcm.prediction.sentences import check_of
from rcm.prediction.study import Mapper, Study
from rcm.records import TICK, time_of
from rcm.signals.profile import Profile
from rcm.text import counted

# With fewer failures than this, finding no rule says little about the sensors.
ENOUGH_FAILURES = 10
# The backtest must beat chance at this level, on top of the rules' own corrected significance,
# and with more than one catch.
_BEATS_CHANCE = 0.05


def investigate(study: Study, history: History, mapper: Mapper) -> tuple[Finding, Profile]:
    failures, origins = len(study.judged_failures), origins_of(study)
    finding = Finding(
        study.mode, "too-few-failures", _too_few(failures), study.horizon, study.step,
        time_of(study.end), failures, unlogged_failures=int((~study.logged).sum()),
    )  # fmt: skip
    if not (study.sensors or study.records.events or study.records.work):
        reason = "Its assets have no readings, events or other work to learn from. Ingest some."
        return replace(finding, verdict="no-signals", reason=reason), Profile()
    if not origins:
        return finding, Profile()
    *folds, final = trainings = trainings_of(study, history, mapper)
    *tried, choice = mapper(partial(choose, plan_of(study), study.horizon // TICK), trainings)
    if (narrowed := _while_logged(study, final, choice)) is not None:
        return investigate(narrowed, history, mapper)
    singles = list(mapper(single_threshold, folds))
    contenders = [
        fold_watches(folds, [[judged.rule for judged in each.rules] for each in tried]),
        fold_watches(folds, singles),
    ]
    if study.given.alarms:
        contenders.append([alarm_watch(study, history, final, origins[0])])
    (backtest, warnings), (single, _), *alarms = run_backtests(study, contenders, mapper)
    signals = {signal.name: signal for signal in folds[-1].fold.signals}
    finding = replace(
        finding,
        backtest=backtest,
        single_threshold=single,
        single_threshold_text="".join(
            check_of(rule.conditions[0], signals, study.roles).text for rule in singles[-1]
        ),
        site_alarms=alarms[0][0] if alarms else None,
        origins=tuple(map(time_of, origins)),
        set_aside=final.fold.set_aside,
        left_out=(*_screened_out(final), *choice.left_out),
    )
    return _decided(finding, study, final, choice, backtest, warnings, mapper), final.fold.profile


def _while_logged(study: Study, final: Training, choice: Choice) -> Study | None:
    """A study to start again with, if every rule needs sensors that many failures came before."""
    signals = {signal.name: signal for signal in final.fold.signals}
    found = [*choice.rules, *(judged for judged, _ in choice.doubted)]
    needs = [{signals[c].source for c in j.rule.columns if signals[c].from_sensor} for j in found]
    narrowed = study.once_read(set.intersection(*needs) if needs else ())
    return narrowed if len(narrowed.judged_failures) < 0.8 * len(study.judged_failures) else None


def _decided(
    finding: Finding,
    study: Study,
    final: Training,
    choice: Choice,
    backtest: Backtest,
    warnings: Warnings,
    mapper: Mapper,
) -> Finding:
    dependable = bool(choice.rules) and backtest.caught > 1 and backtest.chance_p < _BEATS_CHANCE
    doubts = [(j, "" if dependable else "the backtest did not beat chance") for j in choice.rules]
    doubts += choice.doubted
    if not dependable:
        doubts += [(j, "age or context alone raises no cases") for j in age_or_context(final)]
    evidence = weigh(study, final, [judged for judged, _ in doubts], mapper)
    rules = [replace(r, doubt=doubt) for r, (_, doubt) in zip(evidence.rules, doubts, strict=True)]
    failures, assets = study.judged_failures, study.records.assets
    outcomes = []
    for key in zip(failures.asset.tolist(), failures.time.tolist(), strict=True):
        time, hits = time_of(key[1]), evidence.hits.get(key, ())
        unseen = time > finding.origins[0]
        outcomes.append(Outcome(assets[key[0]], time, hits, unseen, warnings.get(key)))
    verdict, reason = _verdict(finding, dependable, bool(choice.rules), backtest)
    return replace(
        finding,
        verdict=verdict,
        reason=reason,
        rules=tuple(rule for rule in rules if not rule.doubt),
        leads=tuple(rule for rule in rules if rule.doubt and _worth_showing(rule)),
        outcomes=tuple(sorted(outcomes, key=lambda outcome: outcome.time)),
        run_up_days=evidence.run_up_days,
    )


def _worth_showing(lead: ModeRule) -> bool:
    """A near miss is one that chance would not be expected to beat."""
    return lead.ccr > 1 and lead.log_p + lead.log_tried < 0


def _verdict(
    finding: Finding, dependable: bool, significant: bool, backtest: Backtest
) -> tuple[Verdict, str]:
    record = (
        f"caught {backtest.caught} of {counted(backtest.failures, 'unseen failure')} with "
        f"{counted(backtest.false_alerts, 'false alert')}, where chance would catch "
        f"{backtest.chance_caught:.1f}"
    )
    if dependable:
        return "dependable", f"The backtest {record}."
    if finding.failures < ENOUGH_FAILURES:
        return "too-few-failures", _too_few(finding.failures)
    if significant:
        return "no-dependable-rule", (
            f"No dependable rule: one fits the past, but the backtest {record}. "
            "Mine again once more failures are logged."
        )
    return "no-dependable-rule", (
        f"No dependable rule: nothing logged changes reliably in the "
        f"{say_duration(finding.horizon)} before these {finding.failures} failures. A sensor "
        "nearer the cause, another horizon or more failures could change that."
    )


def _too_few(failures: int) -> str:
    if failures >= ENOUGH_FAILURES:
        return (
            f"Its {failures} failures lie too close together to learn from some and test on later "
            "ones. Try a shorter horizon, or ingest a longer history."
        )
    return (
        f"Too few failures to tell: {failures} with logs before them, and about {ENOUGH_FAILURES} "
        "are needed. Ingest a longer history or more assets of the same type."
    )


def _screened_out(training: Training) -> list[str]:
    kept, share = len(training.fold.signals), training.fold.screened_share
    return [f"all but {kept:,} of {round(kept / share):,} signals, after screening"] * (share < 1)
