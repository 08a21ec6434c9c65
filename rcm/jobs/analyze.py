"""`rcm analyze`: one labelled table to rules, cross-validated figures and a report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

from rcm.errors import RcmError
from rcm.jobs.saving import save
from rcm.jobs.table_columns import find_column
from rcm.jobs.tables import TableOptions, load_table
from rcm.prediction.results import Role
from rcm.prediction.tables.labelled import Labelled
from rcm.prediction.tables.results import Finding, Study, TableRule
from rcm.prediction.tables.study import study
from rcm.progress import progress
from rcm.report.table import table_page
from rcm.strategy.roles import action_for

_RULE_COLUMNS = (
    *("id", "mode", "text", "sources", "caught", "missed", "false_alerts", "log_p", "ccr"),
    *("points", "role", "strategy", "action"),
)


@dataclass(frozen=True)
class Analysis:
    study: Study
    by_mode: tuple[Finding, ...]
    report: Path

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.study.findings + self.by_mode

    def rules(self, dependable: bool = True) -> pd.DataFrame:
        """Those that are not dependable are leads: they did not hold up on unseen rows."""
        chosen = [finding for finding in self.findings if finding.dependable == dependable]
        rows = [_rule_row(finding, rule) for finding in chosen for rule in finding.rules]
        return pd.DataFrame(rows, columns=list(_RULE_COLUMNS))

    def scores(self) -> pd.DataFrame:
        """For each class of failure, on unseen rows."""
        return pd.DataFrame(
            {
                "mode": finding.name,
                "failures": score.table.a + score.table.c,
                "caught": score.table.a,
                "false_alerts": score.table.b,
                "f1": score.f1,
                "precision": score.precision,
                "recall": score.recall,
                "chance_p": score.chance_p,
                "dependable": finding.dependable,
                "points_needed": finding.points_needed,
            }
            for finding in self.findings
            for score in [finding.score]
        )

    def summary(self) -> dict[str, Any]:
        table = self.study.table
        return {
            "rules": self.rules().to_dict("records"),
            "leads": self.rules(dependable=False).to_dict("records"),
            "validation": {**self.study.validation, "method": table.folds.method},
            "findings": self.scores().to_dict("records"),
            "excluded": table.excluded,
            "modes": list(table.modes),
            "notes": [*(c for each in self.findings for c in each.cautions), *self.study.notes],
            "report": self.report,
        }


def analyze(
    path: Path | str,
    target: str,
    positive: str | None = None,
    ignore: Sequence[str] = (),
    output: Path | str | None = None,
    modes: bool = False,
    roles: Mapping[str, str] | None = None,
    options: TableOptions | None = None,
) -> Analysis:
    """With `modes`, each column that flags a single failure mode gets rules of its own too."""
    path = Path(path)
    output = Path(output or f"{path.name.partition('.')[0]}-rules.html")
    if output.exists() and output.samefile(path):
        raise RcmError(f"{output} is the table itself. Give --output another name.")
    with progress(f"Reading {path.name}") as show:
        table = load_table(path, target, positive, ignore, options)
        own = _checked_roles(roles or {}, table, path)
        if modes and not table.modes:
            raise RcmError(f"No column of {path} flags a single failure mode. Leave out --modes.")
        whole = study(table, own, lambda step: show(f"Learning {table.target}: {step}"))
        by_mode: list[Finding] = []
        for mode, rows in table.modes.items() if modes else ():
            show(f"Learning {mode}")
            labels = np.where(rows, "yes", "no")
            part = replace(table, target=mode, labels=labels, failures=("yes",), modes={})
            by_mode += study(part, own, lambda _: None, f"{mode}-").findings
    page = table_page(path.name, whole, by_mode)
    return Analysis(whole, tuple(by_mode), save(output, page))


def _checked_roles(roles: Mapping[str, Any], table: Labelled, path: Path) -> dict[str, Role]:
    for name, role in roles.items():
        if role not in get_args(Role):
            raise RcmError(f"--role {name}={role}: a role is one of {', '.join(get_args(Role))}.")
    columns = [*table.frame.columns, *table.excluded]
    return {find_column(columns, name, path): role for name, role in roles.items()}


def _rule_row(finding: Finding, rule: TableRule) -> tuple[object, ...]:
    counts, warns = rule.table, rule.points > 0
    strategy, action = action_for(rule.role) if warns and finding.dependable else (None, "")
    # A rule against the failure has its table the other way round.
    figures = (counts.a, counts.c, counts.b) if warns else (counts.b, counts.d, counts.a)
    return (
        *(rule.id, finding.name, rule.text, rule.sources, *figures, counts.log_p, counts.ccr),
        *(rule.points, rule.role if warns else "all-clear", strategy, action),
    )
