"""What a labelled table shows: its rules, and how far they can be relied on."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from rcm.mining.classifier import SparcccClassifier
from rcm.mining.rules import Condition, Values
from rcm.mining.votes import Votes
from rcm.prediction.results import Role
from rcm.prediction.tables.column_roles import role_of_column, role_of_rule
from rcm.prediction.tables.labelled import Flags, Labelled
from rcm.prediction.tables.results import Finding, Spread, Study, TableRule
from rcm.prediction.tables.screening import separates
from rcm.prediction.tables.validation import cross_validate, fit_rows, score

_TOO_GOOD = 0.98


def study(
    table: Labelled, roles: Mapping[str, Role], tell: Callable[[str], None], prefix: str = ""
) -> Study:
    """`roles` are the engineer's own, by column. `tell` hears of progress."""
    unseen = cross_validate(table, tell)
    tell("all rows")
    model = fit_rows(table)
    rules = _rules(table, model, roles, prefix)
    alerts, findings = unseen.alerts.any(axis=1), []
    for failure in table.failures:
        failed, own = table.labels == failure, tuple(r for r in rules if r.label == failure)
        used = dict.fromkeys(source for rule in own for source in rule.sources)
        suspects = [
            name
            for name in used
            if table.frame[name].dtype.kind in "iuf"
            and separates(table.frame[name], failed, _TOO_GOOD)
        ]
        findings.append(
            Finding(
                table.target,
                failure,
                int(failed.sum()),
                own,
                _points_needed(model, failure),
                score(table, unseen, failure),
                tuple(suspects),
                len(table.failures) > 1 and model.model_.default is None,
            )
        )
    caught = {
        mode: (int((rows[unseen.rows] & alerts).sum()), int(rows[unseen.rows].sum()))
        for mode, rows in table.modes.items()
    }
    return Study(table, tuple(findings), caught, model.left_out_)


def _points_needed(model: SparcccClassifier, failure: str) -> float | None:
    """None for a plain list."""
    votes = model.model_.votes if isinstance(model.model_, Votes) else ()
    vote = next((each for each in votes if model.classes_[each.label] == failure), None)
    return vote.cut - vote.base if vote and vote.cut != vote.base else None


def _rules(
    table: Labelled, model: SparcccClassifier, roles: Mapping[str, Role], prefix: str
) -> list[TableRule]:
    encoder, rules = model.encoder_, []
    values = encoder.values(table.frame)
    for name, each in zip(model.rules_["id"], model.model_.rules, strict=True):
        label, sources = str(model.classes_[each.label]), encoder.sources(each.rule)
        conditions, failed = encoder.as_said(each.rule), table.labels == label
        shown = np.ones_like(failed)
        if _points_needed(model, label) is None:
            # Failures that only the list's other rules explain would clutter the charts.
            listed = [r.rule.holds(values) for r in model.model_.rules if r.label == each.label]
            shown = each.rule.holds(values) | ~(failed & np.any(listed, axis=0))
        spreads = tuple(
            _spread(condition, conditions, values, failed, shown)
            for condition in conditions
            if encoder.feature[condition.term.column].kind == "number"
        )
        said = tuple(map(encoder.say_condition, conditions))
        role = role_of_rule(roles.get(s) or role_of_column(table.frame[s]) for s in sources)
        evidence = (each.points, each.table, each.log_tried, spreads)
        rules.append(TableRule(prefix + name, label, said, sources, role, *evidence))
    return rules


def _spread(
    condition: Condition,
    conditions: Sequence[Condition],
    values: Mapping[str, Values],
    failed: Flags,
    shown: Flags,
) -> Spread:
    rows = np.all([shown, *(c.holds(values) for c in conditions if c != condition)], axis=0)
    term, own = condition.term, condition.term.values(values)
    subject = term.written(term.columns)
    return Spread(subject, condition, own[rows & ~failed], own[rows & failed])
