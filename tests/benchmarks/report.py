"""Times the report, and gives its size, for the demo and for 2,000 assets with 50 modes.

    python -m tests.benchmarks.report FOLDER

The workspaces are made in FOLDER unless they are there already; mining the large one takes minutes.
"""

import sys
import time
from pathlib import Path

from rcm.jobs.demo import demo
from rcm.jobs.ingest import ingest
from rcm.jobs.init import init
from rcm.jobs.mine import mine
from rcm.jobs.plant import open_plant
from rcm.jobs.report import gather
from rcm.report.changes import follow
from rcm.report.site import site_report
from rcm.simulation.description import AssetType, FailureMode, PlantDescription
from rcm.simulation.exports import write_exports
from rcm.simulation.plant import simulate
from tests.plants import END


def make_large(folder):
    """Ten types of 200 assets, each with five modes that an alarm foretells; a million events."""
    types = [
        AssetType(
            f"type{kind}",
            200,
            f"T{kind}-",
            modes=tuple(
                FailureMode(f"mode{kind}{n}", 900, beta=1.5, alarm=f"A{n}", pf_days=(3, 6))
                for n in range(5)
            ),
            nuisance_alarms={"COMMS": 120.0, "LOW-LEVEL": 120.0},
        )
        for kind in range(10)
    ]
    simulation = simulate(PlantDescription(tuple(types), 730, 24), 0, END)
    plant = init(folder)
    for kind, paths in write_exports(simulation, folder / "exports").items():
        ingest(plant, kind, paths)
    mine(plant, horizon="7d", step="1d")


def measure(folder):
    plant, start = open_plant(folder), time.process_time()
    contents = gather(plant)
    gathered = time.process_time()
    page = site_report(contents, follow(None, contents))
    print(
        f"{folder.name}: {len(contents.history.assets):,} assets, {len(contents.decisions)} modes, "
        f"{len(contents.assessment.cases)} cases; {gathered - start:.2f} s of CPU to analyse, "
        f"{time.process_time() - gathered:.2f} s to draw; {len(page) / 1e6:.2f} MB"
    )


if __name__ == "__main__":
    for name, make in (("demo", demo), ("large", make_large)):
        workspace = Path(sys.argv[1]) / name
        if not workspace.exists():
            make(workspace)
        measure(workspace)
