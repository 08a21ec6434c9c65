"""`rcm backtest`: how each mode's learning did on time that it had not seen."""

from datetime import timedelta
from typing import Any

import pandas as pd

from rcm.durations import DAY, say_duration
from rcm.jobs.models import mined_models
from rcm.jobs.plant import Plant
from rcm.prediction.results import CONFIDENCE, Backtest, Finding
from rcm.text import counted

_COLUMNS = [
    *("mode", "failures", "caught", "in_time", "missed", "false_alerts", "too_early", "pre_empted"),
    *("f1", "recall_low", "recall_high", "asset_years", "false_per_asset_year", "false_low"),
    *("false_high", "shortest_warning_days", "median_warning_days", "chance_caught", "chance_p"),
]
_RIVALS = ("single_threshold", "site_alarms")


def backtest(plant: Plant) -> pd.DataFrame:
    """How each mode's learning did on time that it had not seen, beside its rivals."""
    rows = []
    for mode, model in mined_models(plant).items():
        finding, response = model.finding, _response_time(plant, mode)
        row: dict[str, Any] = {"mode": mode, "failures": 0, "caught": 0, "false_alerts": 0}
        if finding.backtest:
            row |= _record(finding.backtest, response) | {"since": finding.origins[0]}
        for rival in _RIVALS:
            if record := getattr(finding, rival):
                row |= {
                    f"{rival}_{key}": getattr(record, key) for key in ("caught", "false_alerts")
                }
        row |= {"single_threshold": finding.single_threshold_text, "verdict": finding.verdict}
        rows.append(row)
    rivals = [f"{rival}_{key}" for rival in _RIVALS for key in ("caught", "false_alerts")]
    frame = pd.DataFrame(rows, columns=[*_COLUMNS, *rivals, "single_threshold", "since", "verdict"])
    return frame.astype(dict.fromkeys([*_COLUMNS[1:8], *rivals], "Int64"))


def _record(record: Backtest, response: timedelta) -> dict[str, Any]:
    in_time, warnings = record.caught_in_time(response), map(record.warning, (0, 0.5))
    values = (
        *(record.failures, record.caught, in_time, record.failures - record.caught),
        *(record.false_alerts, record.too_early, record.pre_empted, record.f1),
        *record.recall_bounds(response),
        *(record.asset_years, record.false_alerts / record.asset_years),
        *record.false_alert_bounds(),
        *(None if warning is None else warning / DAY for warning in warnings),
        *(record.chance_caught, record.chance_p),
    )
    return dict(zip(_COLUMNS[1:], values, strict=True))


def _response_time(plant: Plant, mode: str) -> timedelta:
    given = plant.settings.modes.get(mode) or plant.settings.modes.get(mode.rpartition("/")[2])
    return (given.response_time if given else None) or timedelta(0)


def backtest_in_words(plant: Plant, finding: Finding) -> list[str]:
    heading = f"{finding.mode}: {finding.verdict.replace('-', ' ')}"
    if (record := finding.backtest) is None:
        return [heading, f"  {finding.reason}"]
    response = _response_time(plant, finding.mode)
    row, sure = _record(record, response), f"{CONFIDENCE:.0%} bounds"
    lines = {
        "judged on": f"{counted(record.failures, 'failure')} in {record.asset_years:.1f} "
        f"asset-years since {finding.origins[0]:%F}, {say_duration(finding.horizon)} ahead",
        "caught": f"{row['in_time']}{' in time' if response else ''} ({sure} "
        f"{row['recall_low']:.0%} to {row['recall_high']:.0%}), "
        + (f"{record.caught - row['in_time']} too late, " if response else "")
        + f"{row['missed']} missed",
        "false alerts": f"{record.false_alerts}, or {row['false_per_asset_year']:.2g} an "
        f"asset-year ({row['false_low']:.2g} to {row['false_high']:.2g}); {record.too_early} came "
        f"too early and {record.pre_empted} before a planned renewal",
    }
    if record.warnings:
        shortest, median = (say_duration(record.warning(s) or timedelta(0)) for s in (0, 0.5))
        lines["warning"] = f"shortest {shortest}, median {median}"
    lines["chance"] = f"would catch {record.chance_caught:.1f} at the same alert rate"
    rivals = {
        "one threshold": (finding.single_threshold, finding.single_threshold_text),
        "site's alarms": (finding.site_alarms, "supplied"),
    }
    for name, (rival, text) in rivals.items():
        if rival and text:
            alerts = counted(rival.false_alerts, "false alert")
            lines[name] = f"caught {rival.caught} with {alerts} ({text})"
    said = [f"  {name:<14}{text}" for name, text in lines.items()]
    return [heading, *said, *([] if finding.rules else [f"  {finding.reason}"])]
