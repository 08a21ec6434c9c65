"""A workspace as each release wrote it. Never rewrite these archives: add one for a new format.

Each was made by ingesting `FILES`, then `MORE` and `MORE` with one more row, and storing a model.
"""

import zipfile
from pathlib import Path

import pytest

from rcm.jobs.ledger import undo
from rcm.jobs.plant import open_plant
from tests.store.plants import everything, new_plant, put
from tests.store.test_logs import fill

MORE = "asset,time,state,flow,heat\nP2,2024-03-01,running,Bad Input,1\nP2,2024-03-02,stopped,4,2\n"


def fill_as_archived(plant):
    fill(plant)
    put(plant, "readings", MORE)
    put(plant, "readings", MORE + "P2,2024-03-03,running,5,3\n")
    plant.store.models.add("seal", "{}", True)


@pytest.mark.parametrize("archive", ["workspace-0.1.zip"])
def test_a_workspace_from_a_release_opens_whole(tmp_path, archive):
    with zipfile.ZipFile(Path(__file__).with_name(archive)) as files:
        files.extractall(tmp_path / "old")
    old, new = open_plant(tmp_path / "old"), new_plant(tmp_path / "new")
    fill_as_archived(new)
    assert everything(old) == everything(new)
    assert list(old.store.models.in_force()) == ["seal"]
    for plant in (old, new):
        undo(plant, 7)
    assert everything(old) == everything(new)
