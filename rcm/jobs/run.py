"""`rcm run`: one unattended cycle, and the log of those before it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from rcm.automation.feeds import StaleFeed, stale_events, stale_readings
from rcm.errors import RcmError
from rcm.history.build import build_history
from rcm.jobs.cases import track_cases
from rcm.jobs.inbox import InboxFile, take_inbox
from rcm.jobs.live import live_record
from rcm.jobs.models import models_in_force
from rcm.jobs.notices import Delivery, notify
from rcm.jobs.plant import Plant
from rcm.jobs.report import report
from rcm.jobs.retrain import retrain
from rcm.prediction.results import Assessment, Case
from rcm.records import Logs

_LOG_COLUMNS = [
    *("number", "started", "seconds", "status", "files", "accepted", "open_cases", "new_cases"),
    *("notified", "problems"),
]


@dataclass(frozen=True)
class Run:
    files: tuple[InboxFile, ...]
    retrained: dict[str, str]  # by mode, what came of it
    rules: int  # in force
    open_cases: int
    new_cases: tuple[str, ...]  # their keys
    stale: tuple[str, ...]  # a sentence for each feed
    decayed: dict[str, str]  # by rule
    report: Path | None
    notified: int
    undelivered: tuple[str, ...]
    errors: tuple[str, ...]  # the steps that failed

    @property
    def status(self) -> int:
        """The exit status: 1 if a step failed, 3 if all were done but something needs a look."""
        outcomes = {file.outcome for file in self.files}
        if self.errors or "failed" in outcomes:
            return 1
        return 3 if self.stale or self.undelivered or "set-aside" in outcomes else 0

    @property
    def problems(self) -> list[str]:
        """What made the status other than 0."""
        wording = {"set-aside": "Set aside", "failed": "Could not ingest"}
        files = [
            f"{wording[f.outcome]} {f.file}: {f.reason}" for f in self.files if f.outcome in wording
        ]
        return [*files, *self.stale, *self.undelivered, *self.errors]


def run(plant: Plant) -> Run:
    """Ingest the inbox, retrain if due, update the cases, rewrite the report and notify.

    Each step stores its work whole and can be repeated, so whatever stops a run, the next finishes
    it. A second run at the same time waits for the first.
    """
    with plant.lock():
        started, result = _now(), _cycle(plant)
        summary = asdict(result) | {"problems": result.problems}
        try:
            plant.store.runs.add(started, _now(), result.status, json.dumps(summary, default=str))
        except RcmError as error:
            return replace(result, errors=(*result.errors, f"Could not log the run: {error}"))
    return result


def runs(plant: Plant) -> pd.DataFrame:
    """The log of finished runs, oldest first."""
    rows = []
    for row in plant.store.runs.all().to_dict("records"):
        body = json.loads(row["body"])
        ingested = [file for file in body["files"] if file["outcome"] == "ingested"]
        row |= body | {"files": len(ingested), "accepted": sum(f["accepted"] for f in ingested)}
        rows.append(row | {"seconds": (row["finished"] - row["started"]).total_seconds()})
    return pd.DataFrame(rows, columns=[*_LOG_COLUMNS, "retrained", "decayed"])


def _cycle(plant: Plant) -> Run:
    errors: list[str] = []

    @contextmanager
    def step(name: str) -> Iterator[None]:
        """A step that fails keeps no later one from warning of a failure."""
        try:
            yield
        except Exception as error:
            errors.append(f"Could not {name}: {str(error) or type(error).__name__}")

    files: list[InboxFile] = []
    assessment: Assessment | None = None
    retrained, decayed, path, delivery = {}, {}, None, Delivery()
    with step("take in the inbox"):
        files = take_inbox(plant)
    logs = plant.store.logs()
    history = build_history(logs, plant.settings, None)
    with step("retrain"):
        retrained = retrain(plant, history)
    with step("update the cases"):
        assessment = track_cases(plant, history)
    cases = assessment.cases if assessment else ()
    with step("judge the rules"):
        record = live_record(plant, history).query("decayed")
        decayed = dict(zip(record["rule"], record["reason"], strict=True))
    with step("write the report"):
        path = report(plant, history=history, assessment=assessment)
    stale = _stale_feeds(plant, logs)
    with step("notify"):
        delivery = notify(plant, history, cases, stale, decayed)
    return Run(
        files=tuple(files),
        retrained=retrained,
        rules=sum(len(model.finding.rules) for model in models_in_force(plant).values()),
        open_cases=len(cases),
        new_cases=_new(plant, cases),
        stale=tuple(feed.message for feed in stale),
        decayed=decayed,
        report=path,
        notified=delivery.sent,
        undelivered=delivery.failures,
        errors=tuple(errors),
    )


def _new(plant: Plant, cases: tuple[Case, ...]) -> tuple[str, ...]:
    """The keys of those cases that no finished run has listed as new."""
    bodies = map(json.loads, plant.store.runs.all()["body"])
    listed = {key for body in bodies for key in body["new_cases"]}
    return tuple(case.key for case in cases if case.key not in listed)


def _stale_feeds(plant: Plant, logs: Logs) -> list[StaleFeed]:
    rules = [rule for model in models_in_force(plant).values() for rule in model.finding.rules]
    signals = [signal for rule in rules for signal in rule.signals]
    watched = {name for s in signals if s.from_sensor for name in (s.source, *s.corrected_for)}
    now, wait = _now(), plant.settings.run.stale_after
    feeds = stale_readings(logs, watched, now, wait)
    if logs.coverage.empty or any(signal.kind in ("events", "since-event") for signal in signals):
        feeds += stale_events(logs, now, wait)
    return feeds


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
