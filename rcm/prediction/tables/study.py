"""What a labelled table shows: its rules, and how far they can be relied on."""

from collections.abc import Callable, Mapping

import numpy as np

from rcm.mining.classifier import SparcccClassifier
from rcm.prediction.results import Role
from rcm.prediction.tables.column_roles import role_of_column, role_of_rule
from rcm.prediction.tables.labelled import Labelled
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
        base, cut = _vote(model, failure)
        findings.append(
            Finding(
                table.target,
                failure,
                int(failed.sum()),
                own,
                cut - base if cut > base else None,
                score(table, unseen, failure),
                tuple(suspects),
            )
        )
    caught = {
        mode: (int((rows[unseen.rows] & alerts).sum()), int(rows[unseen.rows].sum()))
        for mode, rows in table.modes.items()
    }
    return Study(table, tuple(findings), caught, model.left_out_)


def _vote(model: SparcccClassifier, failure: str) -> tuple[float, float]:
    votes = getattr(model.model_, "votes", ())
    return next(((v.base, v.cut) for v in votes if model.classes_[v.label] == failure), (0.0, 0.0))


def _rules(
    table: Labelled, model: SparcccClassifier, roles: Mapping[str, Role], prefix: str
) -> list[TableRule]:
    encoder, rules = model.encoder_, []
    values = encoder.values(table.frame)
    warned = np.any([r.rule.holds(values) for r in model.model_.rules if r.points > 0], axis=0)
    for name, each in zip(model.rules_["id"], model.model_.rules, strict=True):
        label, sources = str(model.classes_[each.label]), encoder.sources(each.rule)
        conditions, failed = encoder.as_said(each.rule), table.labels == label
        # Failures that only other rules explain would clutter the chart.
        shown = each.rule.holds(values) | ~(failed & warned) | (each.points < 0)
        spreads = []
        for condition in conditions:
            if encoder.feature[condition.term.column].kind == "number":
                others = [c.holds(values) for c in conditions if c != condition]
                rows = np.all([shown, *others], axis=0)
                own = condition.term.values(values)
                subject = f" {condition.term.operation} ".join(condition.term.columns)
                spreads.append(Spread(subject, condition, own[rows & ~failed], own[rows & failed]))
        rules.append(
            TableRule(
                prefix + name,
                label,
                tuple(map(encoder.say_condition, conditions)),
                sources,
                role_of_rule(roles.get(s) or role_of_column(table.frame[s]) for s in sources),
                each.points,
                each.table,
                each.log_tried,
                tuple(spreads),
            )
        )
    return rules
