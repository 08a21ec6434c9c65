import json
import shutil
from dataclasses import replace
from datetime import timedelta

import pytest

from rcm.jobs.ingest import ingest
from rcm.jobs.init import init
from rcm.jobs.mine import mine
from rcm.jobs.plant import open_plant
from rcm.jobs.report import gather
from tests.plants import END, symptom_plant
from tests.report.pages import HOSTILE, LONG

_SETTINGS = f"""
[site]
name = {json.dumps(HOSTILE)}
timezone = "Asia/Tokyo"

[modes.bearing]
function = {json.dumps(HOSTILE)}
consequence = "operational"
response_time = "2d"
renewal = "discard"
cost_failure = 18000
cost_planned = 3000
cost_inspection = 120
current_task = {{ strategy = "run-to-failure" }}

[signals.vibration]
unit = "mm/s"
"""


@pytest.fixture(scope="session")
def mined_folder(tmp_path_factory):
    """Pumps with a rule in force. Of those at risk, one is named in markup and one at length."""
    folder, simulation = tmp_path_factory.mktemp("reported"), symptom_plant(1, at_risk=2)
    at_risk = simulation.defects.query("outcome == 'developing'").sort_values("due")["asset"]
    names = dict(zip(at_risk, (HOSTILE, LONG), strict=False))
    (folder / "rcm.toml").write_text(_SETTINGS, encoding="utf-8")
    plant = init(folder)
    for kind in ("assets", "failures", "events", "readings"):
        rows = getattr(simulation, kind).replace({"asset": names})
        rows.to_csv(folder / f"{kind}.csv", index=False, date_format="%Y-%m-%dT%H:%M:%SZ")
        ingest(plant, kind, folder / f"{kind}.csv")
    mine(plant, horizon="14d", step="12h")
    return folder


@pytest.fixture(scope="session")
def contents(mined_folder):
    """As on the morning after the logs end."""
    return replace(gather(open_plant(mined_folder)), now=END + timedelta(hours=8))


@pytest.fixture
def workspace(mined_folder, tmp_path):
    """A copy to change."""
    return shutil.copytree(mined_folder, tmp_path / "copy")
