"""`rcm report`: the workspace as one HTML page."""

from pathlib import Path

from rcm.history.results import History
from rcm.jobs.history import load_history
from rcm.jobs.plant import Plant
from rcm.jobs.predict import assess
from rcm.jobs.saving import save
from rcm.jobs.strategy import decide_modes
from rcm.prediction.results import Assessment
from rcm.report.page import render


def report(
    plant: Plant,
    output: Path | str | None = None,
    history: History | None = None,
    assessment: Assessment | None = None,
) -> Path:
    """Write the report. Pass the `history` and `assessment` if they are already at hand."""
    history = history or load_history(plant)
    assessment = assessment or assess(plant, history)
    page = render(
        "report.html",
        plant.settings.site.timezone,
        site=plant.settings.site.name or plant.folder.name,
        cases=assessment.cases,
        decisions=decide_modes(plant, history),
    )
    return save(Path(output or plant.folder / "reports" / "report.html"), page)
