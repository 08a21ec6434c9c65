"""Draft work requests for a CMMS, one for each open case."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pandas as pd

from rcm.durations import say_duration
from rcm.prediction.results import Case, Finding, Reading
from rcm.settings.site import SiteSettings
from rcm.strategy.results import Decision
from rcm.text import as_cell, counted

_TITLE_LENGTH = 40  # of SAP's short text, the shortest in use
_COLUMNS = [
    *("key", "asset", "site", "title", "description", "evidence", "task", "trade", "priority"),
    *("due", "mode", "rule", "opened", "status"),
]
_PRIORITIES = {
    "safety": "high",
    "environmental": "high",
    "hidden-safety": "high",
    "non-operational": "low",
}


def work_requests(
    cases: Sequence[Case],
    findings: Mapping[str, Finding],
    decisions: Mapping[str, Decision],
    site: SiteSettings,
) -> pd.DataFrame:
    """Times are the site's own, as a CMMS takes them."""
    rows = [_request(case, findings[case.mode], decisions[case.mode], site) for case in cases]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _request(
    case: Case, finding: Finding, decision: Decision, site: SiteSettings
) -> dict[str, str]:
    zone = ZoneInfo(site.timezone)
    opened, due = (_local(time, zone) for time in (case.opened, case.act_by))
    evidence = f"From {opened:%Y-%m-%d %H:%M}: {' and '.join(map(_reading, case.readings))}."
    task = task_for(case.rule, decision)
    return {
        "key": case.key,
        "asset": case.asset,
        "site": site.name or "",
        # The key comes first, where no CMMS cuts it off: it is how the order is known again.
        "title": " ".join(f"{case.key} Check {case.mode}".split())[:_TITLE_LENGTH].rstrip(),
        "description": f"{case.key}. {task} {evidence} {record_in_words(finding)}",
        "evidence": evidence,
        "task": task,
        "trade": decision.trade,
        "priority": priority_of(decision),
        "due": f"{due:%Y-%m-%d}",
        "mode": case.mode,
        "rule": case.rule,
        "opened": opened.isoformat(timespec="seconds"),
        "status": "draft",
    }


def _local(time: datetime, zone: ZoneInfo) -> datetime:
    return time.replace(tzinfo=UTC).astimezone(zone)


def _reading(reading: Reading) -> str:
    check = reading.check
    return check.text if check.signals[0].flag else f"{check.text} (was {reading.opening:.5g})"


def task_for(rule: str, decision: Decision) -> str:
    """What to do once the rule holds."""
    action = next(each.action for each in decision.actions if each.rule.id == rule)
    action = action.removeprefix("When it holds: ")
    return action[:1].upper() + action[1:]


def priority_of(decision: Decision) -> str:
    return _PRIORITIES.get(decision.consequence or "", "medium")


def record_in_words(finding: Finding) -> str:
    record = finding.backtest
    assert record is not None  # rules come into force only through their backtest
    shortest = record.warning(0)
    return (
        f"The backtest warned of {record.caught} of {counted(record.failures, 'unseen failure')}, "
        f"with {counted(record.false_alerts, 'false alert')} in {record.asset_years:.1f} "
        f"asset-years{f'; the shortest warning was {say_duration(shortest)}' if shortest else ''}."
    )


def as_csv(rows: pd.DataFrame) -> bytes:
    """A frame of text as CSV. The byte-order mark is what tells Excel that it is UTF-8."""
    return rows.map(as_cell).to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")
