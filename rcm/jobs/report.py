"""`rcm report`: the workspace as one HTML page."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from rcm.errors import RcmError
from rcm.history.results import History
from rcm.jobs.cases import track_cases
from rcm.jobs.compare import stored_comparison
from rcm.jobs.history import load_history
from rcm.jobs.life import analyse_lives
from rcm.jobs.live import live_record
from rcm.jobs.models import models_in_force
from rcm.jobs.plant import Plant
from rcm.jobs.saving import save
from rcm.jobs.status import Status, status
from rcm.jobs.verdicts import case_log
from rcm.prediction.results import Assessment, Model
from rcm.progress import progress
from rcm.reliability.results import Life
from rcm.report.changes import follow
from rcm.report.contents import Contents, Stored
from rcm.report.site import site_report
from rcm.strategy.decide import assets_with_signals, decide, gather_facts
from rcm.strategy.results import Decision

_NOTE = "reports"  # holds what the last reports showed
_LOGS = ("readings", "events", "failures", "maintenance", "work_orders")


def report(
    plant: Plant,
    output: Path | str | None = None,
    history: History | None = None,
    assessment: Assessment | None = None,
    live: pd.DataFrame | None = None,
) -> Path:
    """Write the report, by default as reports/report.html.

    Pass the `history`, the `assessment` of `track_cases` and the `live_record` if they are at hand.
    """
    path = Path(output or plant.folder / "reports" / "report.html")
    if path.suffix.lower() not in (".html", ".htm"):
        raise RcmError(f"{path}: give the report a file name that ends in .html.")
    with progress("Writing the report"):
        contents = gather(plant, history, assessment, live)
        reports = follow(plant.store.notes.get(_NOTE), contents)
        path = save(path, site_report(contents, reports))
    plant.store.notes.put(_NOTE, reports.model_dump_json())
    return path


def gather(
    plant: Plant,
    history: History | None = None,
    assessment: Assessment | None = None,
    live: pd.DataFrame | None = None,
) -> Contents:
    # No other command may change the models between the cases and the rules that raised them.
    with plant.lock():
        history = history or load_history(plant)
        assessment = assessment or track_cases(plant, history)
        live = live_record(plant, history) if live is None else live
        models, now, judged = models_in_force(plant), status(plant), case_log(plant)
    lives, decisions, unanalysed = _analyse(plant, history, models)
    return Contents(
        site=plant.settings.site.name or plant.folder.name,
        now=now.as_of,
        settings=plant.settings,
        history=history,
        models=models,
        assessment=assessment,
        lives=lives,
        decisions=decisions,
        unanalysed=unanalysed,
        live=live,
        verdicts={row["key"]: (row["verdict"], row["note"]) for row in judged.to_dict("records")},
        stored=_stored(plant, now),
        comparison=stored_comparison(plant),
    )


def _analyse(
    plant: Plant, history: History, models: dict[str, Model]
) -> tuple[dict[str, Life], dict[str, Decision], dict[str, str]]:
    """Whatever goes wrong with one mode is reported in its place, and the rest go on."""
    lives: dict[str, Life] = {}
    decisions, unanalysed, with_signals = {}, {}, assets_with_signals(history)
    for name, mode in history.modes.items():
        finding = models[name].finding if name in models else None
        try:
            lives |= analyse_lives(plant, replace(history, modes={name: mode}))
            facts = gather_facts(mode, lives[name], finding, history, plant.settings, with_signals)
            decisions[name] = decide(facts)
        except Exception as error:
            unanalysed[name] = str(error) or type(error).__name__
    return lives, decisions, unanalysed


def _stored(plant: Plant, now: Status) -> Stored:
    return Stored(
        logs=[(kind, getattr(now, kind), now.latest.get(kind)) for kind in _LOGS],
        missing=now.missing,
        ledger=plant.store.ledger().query("not undone"),
        rejected=plant.store.rejected(),
        gaps=plant.store.gaps(),
    )
