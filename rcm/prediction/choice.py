"""What one fold learns: the rules that stand up, and those that do not."""

from dataclasses import dataclass, replace

from rcm.mining.judge import Judged
from rcm.mining.learner import Plan, learn
from rcm.mining.rules import Rule
from rcm.mining.sample import Sample
from rcm.mining.sums import better_sum
from rcm.prediction.confirm import doubt_about
from rcm.prediction.samples import Training
from rcm.prediction.study import Study

ALPHA = 0.01
_CAUTION = 0.7  # a sensor's signals are so alike that they are fewer choices than they number
_SINGLE = Plan(alpha=1e300, max_rules=1, max_length=1, pairs=False, caution=0.0)
_SINGLE_KINDS = ("mean", "highest", "lowest", "events", "state")


@dataclass(frozen=True)
class Choice:
    rules: tuple[Judged, ...]
    doubted: tuple[tuple[Judged, str], ...]  # each with the reason
    left_out: tuple[str, ...]


def plan_of(study: Study) -> Plan:
    """Rules are chosen for least cost where the costs are known, and otherwise for event F1."""
    given, cost = study.given, None
    if given.cost_failure and given.cost_inspection and given.cost_planned is not None:
        saved = given.cost_failure - given.cost_planned
        # However cheap a check is, a crew stops heeding alerts that are nearly always false.
        cost = max(given.cost_inspection / saved, 0.2) if saved > 0 else None
    return Plan(ALPHA, study.settings.mining.max_rules, caution=_CAUTION, false_alert_cost=cost)


def choose(plan: Plan, horizon_ticks: int, training: Training) -> Choice:
    learned = learn(training.sample, plan)
    settled_by = training.fold.known - horizon_ticks
    doubts = [(j, doubt_about(j, training, plan.alpha, settled_by)) for j in learned.rules]
    if learned.near_miss:
        doubts.append((learned.near_miss, "among all the rules tried, it could be chance"))
    rules = tuple(judged for judged, doubt in doubts if not doubt)
    summed = better_sum(training.sample, plan, rules, _addable(training))
    if summed and not doubt_about(summed, training, plan.alpha, settled_by):
        rules = (summed,)
    return Choice(
        rules,
        tuple((judged, doubt) for judged, doubt in doubts if doubt),
        learned.left_out,
    )


def _addable(training: Training) -> list[str]:
    """Averages of sensors that may raise cases, less any effect of load."""
    drivers_of = training.fold.profile.drivers_of
    return [
        signal.name
        for signal, column in zip(training.fold.signals, training.sample.columns, strict=True)
        if signal.kind in ("mean", "level", "drift") and column.leads
        if signal.corrected_for == drivers_of(signal.source)
    ]


def single_threshold(training: Training) -> tuple[Rule, ...]:
    """The best one alarm level on one plain signal, significant or not: what a site would set."""
    pairs = zip(training.fold.signals, training.sample.columns, strict=True)
    plain = [c.name for s, c in pairs if s.kind in _SINGLE_KINDS and not s.corrected_for]
    return tuple(judged.rule for judged in learn(training.sample.only(plain), _SINGLE).rules)


def age_or_context(training: Training) -> tuple[Judged, ...]:
    """The best significant rule among the signals that raise no cases."""
    passive = training.sample.only([c.name for c in training.sample.columns if not c.leads])
    columns = tuple(replace(column, leads=True) for column in passive.columns)
    sample = Sample(columns, passive.failing, passive.healthy)
    return learn(sample, Plan(ALPHA, max_rules=1, max_length=2, pairs=False)).rules
