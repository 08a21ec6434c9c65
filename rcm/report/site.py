"""A workspace's report."""

from typing import Any

import pandas as pd

from rcm.reliability.pareto import cost_pareto
from rcm.report import opening
from rcm.report.cases import case_views
from rcm.report.changes import Reports, changes
from rcm.report.contents import Contents
from rcm.report.method import batches, settings_text
from rcm.report.modes import alike, mode_views
from rcm.report.page import render
from rcm.report.quality import quality_of

LARGEST = 4_900_000  # bytes, so that it can be sent by email
# How many cases and rules get charts. Long lists are cut at a multiple of it.
_DETAIL = (250, 100, 40, 10)
_ACTORS = 10


def site_report(contents: Contents, reports: Reports) -> bytes:
    """With as much detail as fits. The page says what it leaves out."""
    context = _context(contents, reports)
    for detail in _DETAIL:
        page = render("report.html", contents.zone, detail=detail, **context)
        if len(page) <= LARGEST:
            break
    return page


def _context(contents: Contents, reports: Reports) -> dict[str, Any]:
    modes, stale = mode_views(contents), opening.is_stale(contents)
    # With old data, time left by today's date would make every case overdue.
    cases = case_views(contents, modes, contents.assessment.at if stale else contents.now)
    return {
        "contents": contents,
        "stale": stale,
        "modes": modes,
        "groups": alike(modes),
        "cases": cases,
        "verdict": opening.verdict(contents, modes, cases),
        "earlier": reports.earlier,
        "changes": list(changes(reports.earlier, reports.latest)) if reports.earlier else [],
        "needs": opening.needs(modes),
        "needs_in_brief": opening.needs_in_brief(modes),
        "input_names": opening.INPUT_NAMES,
        "blind_spots": list(opening.blind_spots(contents, modes)),
        "pareto": cost_pareto(contents.history).to_dict("records"),
        "actors": _actors(contents),
        "quality": quality_of(contents, modes),
        "batches": batches(modes, contents.settings),
        "settings": settings_text(contents.settings),
    }


def _actors(contents: Contents) -> list[dict[Any, Any]]:
    """The assets that have a mode most beyond their share: bad actors first."""
    frames = [
        life.actors.head(_ACTORS)
        .merge(life.trends[["asset", "trend"]], how="left")
        .assign(mode=life.mode)
        for life in contents.lives.values()
        if len(life.actors)
    ]
    if not frames:
        return []
    rows = pd.concat(frames).query("failures > 1 and failures > expected")
    rows = rows.sort_values(["bad_actor", "p"], ascending=[False, True], kind="stable")
    return rows.head(_ACTORS if rows["bad_actor"].any() else _ACTORS // 2).to_dict("records")
