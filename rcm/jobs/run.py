"""`rcm run`: one unattended cycle, and the log of those before it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from rcm.automation.feeds import StaleFeed, stale_events, stale_readings
from rcm.history.build import build_history
from rcm.jobs.cases import track_cases
from rcm.jobs.inbox import InboxFile, explained, take_inbox
from rcm.jobs.live import live_record
from rcm.jobs.models import models_in_force
from rcm.jobs.notices import Delivery, notify
from rcm.jobs.plant import Plant
from rcm.jobs.report import report
from rcm.jobs.retrain import retrain
from rcm.jobs.saving import drafts_in
from rcm.prediction.results import Case, ModeRule
from rcm.progress import progress
from rcm.records import Logs

_LAST_OPEN = "open cases"  # the note that holds their keys as of the last run
_PROBLEMS_LOGGED = 100
_WORDING = {"set-aside": "Set aside", "failed": "Could not ingest"}
_LOG_COLUMNS = [
    *("number", "started", "seconds", "status", "files", "accepted", "rejected", "open_cases"),
    *("new_cases", "notified", "retrained", "decayed", "problems"),
]


@dataclass(frozen=True)
class Run:
    files: tuple[InboxFile, ...] = ()
    retrained: dict[str, str] = field(default_factory=dict)  # by mode, what came of it
    rules: int | None = None  # in force
    open_cases: int | None = None  # None if the assets could not be assessed
    new_cases: tuple[str, ...] = ()  # the keys of those that were not open at the last run
    decayed: dict[str, str] = field(default_factory=dict)  # by rule, how
    report: Path | None = None
    stale: tuple[str, ...] = ()  # a sentence for each feed
    notified: int = 0
    undelivered: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()  # the steps that failed

    @property
    def status(self) -> int:
        """The exit status: 1 if a step failed, 3 if all were done but something needs a look."""
        if self.errors or any(file.outcome == "failed" for file in self.files):
            return 1
        return 3 if self.problems else 0

    @property
    def problems(self) -> list[str]:
        files = [
            f"{_WORDING[file.outcome]} {file.file}: {file.reason}"
            for file in self.files
            if file.outcome in _WORDING
        ]
        return [*self.errors, *files, *self.undelivered, *self.stale]


def run(plant: Plant) -> Run:
    """Ingest the inbox, retrain if due, update the cases, rewrite the report and notify.

    Each step stores its work whole and can be repeated, so whatever stops a run, the next finishes
    it. A second run at the same time waits for the first.
    """
    with plant.lock(), progress("Running"):
        started, drafts = _now(), drafts_in(plant.folder / "reports")
        errors: list[str] = []
        result = Run()
        with _step("take in the inbox", errors):
            result = Run(tuple(take_inbox(plant)))
        with _step("read the logs", errors):
            result = _analyse(plant, result, errors)
        with _step("log the run", errors):
            _log(plant, started, replace(result, errors=tuple(errors)))
        for abandoned in drafts:  # A live writer would have finished by now.
            abandoned.unlink(missing_ok=True)
    return replace(result, errors=tuple(errors))


def runs(plant: Plant) -> pd.DataFrame:
    """The log of finished runs, oldest first."""
    rows = [
        row
        | json.loads(row["body"])
        | {"seconds": (row["finished"] - row["started"]).total_seconds()}
        for row in plant.store.runs.all().to_dict("records")
    ]
    return pd.DataFrame(rows, columns=_LOG_COLUMNS).astype({"open_cases": "Int64"})


@contextmanager
def _step(name: str, errors: list[str]) -> Iterator[None]:
    """A step that fails, for whatever reason, keeps no later one from warning of a failure."""
    try:
        yield
    except Exception as error:
        errors.append(f"Could not {name}: {explained(error)}")


def _analyse(plant: Plant, result: Run, errors: list[str]) -> Run:
    logs = plant.store.logs()
    history, assessment, live = build_history(logs, plant.settings, None), None, None
    errors += [f"rcm.toml: {sentence}" for sentence in history.unmatched]
    with _step("retrain", errors):
        result = replace(result, retrained=retrain(plant, history))
    rules = [rule for model in models_in_force(plant).values() for rule in model.finding.rules]
    stale = _stale_feeds(plant, logs, rules)
    result = replace(result, rules=len(rules), stale=tuple(feed.message for feed in stale))
    with _step("update the cases", errors):
        assessment = track_cases(plant, history)
        result = replace(result, open_cases=len(assessment.cases))
        result = replace(result, new_cases=_newly_open(plant, assessment.cases))
    with _step("judge the rules", errors):
        live = live_record(plant, history)
        decayed = live[live["decayed"]]
        result = replace(result, decayed=dict(zip(decayed["rule"], decayed["reason"], strict=True)))
    with _step("write the report", errors):
        result = replace(result, report=report(plant, None, history, assessment, live))
    delivery, cases = Delivery(), assessment.cases if assessment else ()
    with _step("notify", errors):
        delivery = notify(plant, history, cases, stale, result.decayed)
    return replace(result, notified=delivery.sent, undelivered=delivery.failures)


def _newly_open(plant: Plant, cases: Sequence[Case]) -> tuple[str, ...]:
    before = set(json.loads(plant.store.notes.get(_LAST_OPEN) or "[]"))
    plant.store.notes.put(_LAST_OPEN, json.dumps([case.key for case in cases]))
    return tuple(case.key for case in cases if case.key not in before)


def _stale_feeds(plant: Plant, logs: Logs, rules: Sequence[ModeRule]) -> list[StaleFeed]:
    signals = [signal for rule in rules for signal in rule.signals]
    watched = {name for s in signals if s.from_sensor for name in (s.source, *s.corrected_for)}
    now, wait = _now(), plant.settings.run.stale_after
    feeds = stale_readings(logs, watched, now, wait)
    if logs.coverage.empty or any(signal.kind in ("events", "since-event") for signal in signals):
        feeds += stale_events(logs, now, wait)
    return feeds


def _log(plant: Plant, started: datetime, result: Run) -> None:
    ingested = [file for file in result.files if file.outcome == "ingested"]
    kept = ("open_cases", "new_cases", "notified", "retrained", "decayed")
    body = {name: getattr(result, name) for name in kept} | {
        "files": len(ingested),
        "accepted": sum(file.accepted for file in ingested),
        "rejected": sum(file.rejected for file in ingested),
        "problems": result.problems[:_PROBLEMS_LOGGED],
    }
    plant.store.runs.add(started, _now(), result.status, json.dumps(body))


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
