"""`rcm demo`: a simulated plant's exports, taken through the same jobs as a user's."""

import shutil
from dataclasses import dataclass
from datetime import UTC, datetime, time
from pathlib import Path, PureWindowsPath

from rcm.errors import RcmError
from rcm.jobs.ingest import ingest
from rcm.jobs.init import init
from rcm.jobs.mine import mine
from rcm.jobs.plant import Plant, open_plant
from rcm.jobs.report import report
from rcm.progress import progress
from rcm.resources import resource
from rcm.simulation.description import read_description
from rcm.simulation.exports import write_exports
from rcm.simulation.plant import Simulation, simulate

_MARK = ".rcm-demo"
_EXPORTS = "simulated-exports"


@dataclass(frozen=True)
class Demo:
    folder: Path
    report: Path
    assets: int
    failures: int
    rules: int


def demo(folder: Path | str = "rcm-demo", seed: int = 0) -> Demo:
    """Make the demo's workspace, mine it and write its report."""
    plant, simulation = demo_workspace(folder, seed)
    rules = int(mine(plant)["rules"].sum())
    return Demo(
        plant.folder, report(plant), len(simulation.assets), len(simulation.failures), rules
    )


def demo_workspace(folder: Path | str, seed: int) -> tuple[Plant, Simulation]:
    """The plant's logs end as today begins, in UTC. But for that, a seed always gives the same."""
    folder, sources = Path(folder).resolve(), resource("data") / "demo"
    is_demo = (folder / _MARK).exists()
    if folder.exists() and not is_demo and (not folder.is_dir() or any(folder.iterdir())):
        raise RcmError(f"{folder} is in use, and not by a demo. Name a new folder: rcm demo DIR")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()
    # An rcm.toml that is there may hold the user's experiments.
    if not (folder / "rcm.toml").exists():
        shutil.copyfile(sources / "rcm.toml", folder / "rcm.toml")
    if is_demo:
        _clear(open_plant(folder))
    with progress("Simulating the plant"):
        today = datetime.combine(datetime.now(UTC), time())
        simulation = simulate(read_description(sources / "plant.toml"), seed, today)
        files = write_exports(simulation, folder / _EXPORTS)
    plant = init(folder)
    for kind, paths in files.items():
        ingest(plant, kind, paths)
    return plant, simulation


def _clear(plant: Plant) -> None:
    """Empty an earlier demo's store, unless it has been put to real use. Other files stay."""
    with plant.lock():
        ledger = plant.store.ledger().query("not undone")
        # A Windows path reads both kinds of slash, and the folder may have moved since.
        foreign = [file for file in ledger["file"] if PureWindowsPath(file).parent.name != _EXPORTS]
        if foreign or plant.settings.site.database:
            raise RcmError(
                f"{plant.folder} began as a demo, but now holds data of your own"
                f"{f' ({foreign[0]})' if foreign else ''}. Name a new folder: rcm demo DIR"
            )
        for readings in plant.store.folder.glob("*.parquet"):
            readings.unlink()
        plant.store.database.path.unlink()
