"""Event F1 on the public fleets, by their own yardstick, beside the LightGBM peer.

python -m tests.benchmarks.fleets [FLEET...]
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from rcm import Workspace
from tests.benchmarks.public import DATA, tool


def printed(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def ours(fleet, folder):
    task = tomllib.loads((fleet / "task.toml").read_text(encoding="utf-8"))
    plant = Workspace.init(folder / "plant")
    for path in sorted(fleet.glob("*.csv*")):
        plant.ingest(path.name.partition(".")[0], path)
    plant.mine(horizon=task["horizon"], step=task["step"], until=task["split"])
    cases = printed(
        "-m", "rcm", "-C", plant.path, "predict", "--since", task["split"], "--format=csv"
    )
    (folder / "cases.csv").write_text(cases, encoding="utf-8")
    return json.loads(printed(tool("score.py"), fleet, folder / "cases.csv")), plant.rules()


if __name__ == "__main__":
    peer = tool("lightgbm_peer.py")
    for fleet in sorted((DATA / "fleets").iterdir()):
        if len(sys.argv) == 1 or fleet.name in sys.argv:
            with tempfile.TemporaryDirectory() as scratch:
                score, rules = ours(fleet, Path(scratch))
            print(
                f"{fleet.name}\n  rcm  {json.dumps(score)}\n  peer {printed(peer, fleet)}", end=""
            )
            print(
                *(f"  {rule.mode}: {rule.text}" for rule in rules.itertuples()),
                sep="\n",
                flush=True,
            )
