"""The stored models: reading and writing them, and listing them and their rules."""

import json
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd
from pydantic import TypeAdapter

from rcm.durations import write_duration
from rcm.errors import RcmError
from rcm.jobs.plant import Plant
from rcm.prediction.results import Finding, Model, ModeRule
from rcm.prediction.roles import RAISES_CASES, Roles, strongest

_RULE_COLUMNS = [
    *("id", "mode", "text", "sources", "role", "caught", "missed", "false_alerts", "quiet"),
    *("log_p", "ccr", "interest", "strength"),
]


@cache
def _json() -> TypeAdapter[Model]:
    return TypeAdapter(Model)


def write_model(model: Model) -> str:
    return _json().dump_json(model).decode()


def read_model(body: str) -> Model:
    if json.loads(body)["format"] > Model.format:
        raise RcmError("This workspace has a model that a newer rcm mined. Upgrade rcm to use it.")
    return _json().validate_json(body)


def models_in_force(plant: Plant) -> dict[str, Model]:
    roles, stored = Roles(plant.settings.signals), plant.store.models.in_force()
    return {mode: _with_roles(read_model(each.body), roles) for mode, each in stored.items()}


def findings_in_force(plant: Plant) -> dict[str, Finding]:
    return {mode: model.finding for mode, model in models_in_force(plant).items()}


def mined_models(plant: Plant) -> dict[str, Model]:
    """The models in force, of which there must be one."""
    if models := models_in_force(plant):
        return models
    raise RcmError("Nothing has been mined in this workspace yet. Run `rcm mine` first.")


def _with_roles(model: Model, roles: Roles) -> Model:
    """The engineer may have given a signal another role since the model was mined."""

    def reclassed(rule: ModeRule) -> ModeRule:
        role = strongest(roles.of(signal, model.profile) for signal in rule.signals)
        doubt = "" if role in RAISES_CASES else "age or context alone raises no cases"
        if ignored := [source for source in rule.sources if roles.ignored(source)]:
            doubt = f"{ignored[0]} is ignored in rcm.toml"
        return replace(rule, role=role, doubt=rule.doubt or doubt)

    finding = model.finding
    every = [reclassed(rule) for rule in (*finding.rules, *finding.leads)]
    rules, leads = (tuple(r for r in every if bool(r.doubt) == lead) for lead in (False, True))
    if finding.rules and not rules:
        reason = f"Its rules no longer raise cases: {leads[0].doubt}. Run `rcm mine` again."
        finding = replace(finding, verdict="no-dependable-rule", reason=reason)
    return replace(model, finding=replace(finding, rules=rules, leads=leads))


def rules(plant: Plant, leads: bool = False) -> pd.DataFrame:
    """The rules in force, or else the leads, which raise no cases."""
    findings = [model.finding for model in mined_models(plant).values()]
    columns = [*_RULE_COLUMNS, "doubt"] if leads else _RULE_COLUMNS
    rows = [
        {name: getattr(rule, name) for name in columns} | {"sources": list(rule.sources)}
        for finding in findings
        for rule in (finding.leads if leads else finding.rules)
    ]
    return pd.DataFrame(rows, columns=columns)


def summary_of(finding: Finding) -> dict[str, Any]:
    return {
        "mode": finding.mode,
        "verdict": finding.verdict,
        "rules": len(finding.rules),
        "failures": finding.failures,
        "horizon": write_duration(finding.horizon),
        "step": write_duration(finding.step),
        "until": finding.until,
    }


def models(plant: Plant, use: int | None = None) -> pd.DataFrame:
    """Every model ever mined here, after putting the one numbered `use` back in force."""
    if use is not None:
        with plant.lock():
            plant.store.models.put_in_force(use)
    rows = []
    for stored in plant.store.models.all():
        model = read_model(stored.body)
        row = {"number": stored.number, "in_force": stored.in_force, "created": stored.created}
        rows.append(row | summary_of(model.finding) | vars(model.provenance))
    return pd.DataFrame(rows)
