import shutil

import pytest

from rcm import Workspace
from tests import plants


@pytest.fixture(scope="session")
def _mined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mined")
    plant = Workspace.init(folder / "plant")
    simulation = plants.symptom_plant(7, assets=14, at_risk=2)
    for kind, paths in plants.write_exports(simulation, folder).items():
        plant.ingest(kind, paths)
    plant.mine(horizon="14d", step="12h")
    return plant.path


@pytest.fixture
def plant(_mined, tmp_path):
    """A mined workspace of its own, with pumps at risk on its last day."""
    return Workspace(shutil.copytree(_mined, tmp_path / "plant"))
