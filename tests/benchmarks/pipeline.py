"""Times whole commands on generated fleets, beside the pandas and LightGBM peer.

python -m tests.benchmarks.pipeline [NAME...]
"""

import os
import shutil
import sys
import tempfile
import tomllib
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from rcm import Workspace
from tests import plants
from tests.benchmarks.ingest import Cost, best, run
from tests.benchmarks.public import tool

TIMING = ("--horizon", "7d", "--step", "6h")


def rcm(folder, *arguments):
    return run("-m", "rcm", "-C", folder / "plant", *arguments)


def total(costs):
    seconds, cpu, peaks = zip(*(vars(cost).values() for cost in costs), strict=True)
    return Cost(sum(seconds), sum(cpu), max(peaks))


def whole_job(folder, files):
    """A process for each log, one to mine and backtest, and one to replay."""
    split = tomllib.loads((folder / "task.toml").read_text(encoding="utf-8"))["split"]
    shutil.rmtree(folder / "plant", ignore_errors=True)
    Workspace.init(folder / "plant")
    return {
        "ingest": total(rcm(folder, "ingest", kind, *paths) for kind, paths in files.items()),
        "mine": rcm(folder, "mine", *TIMING, "--until", split),
        "replay": rcm(folder, "predict", "--since", split, "--format", "csv"),
    }


def said(steps):
    parts = ", ".join(f"{name} {cost.seconds:.1f} s" for name, cost in steps.items())
    return f"{total(steps.values())}: {parts}"


def fleets(folder):
    files = plants.write_fleet(plants.fleet(200), folder)
    steps = min(
        (whole_job(folder, files) for _ in range(3)), key=lambda s: total(s.values()).seconds
    )
    ours, peer = total(steps.values()), run(tool("lightgbm_peer.py"), folder)
    yield f"200 assets {said(steps)}"
    yield (
        f"peer {peer}; {peer.seconds / ours.seconds:.1f}x faster in "
        f"{ours.peak_mb / peer.peak_mb:.0%} of its memory"
    )
    larger = whole_job(folder, plants.write_fleet(plants.fleet(2_000), folder))
    ratio = total(larger.values()).seconds / ours.seconds
    yield f"2,000 assets {said(larger)}; {ratio:.1f}x the time"


def workspace_of(folder, **logs):
    shutil.rmtree(folder / "plant", ignore_errors=True)
    plant = Workspace.init(folder / "plant")
    for kind, rows in logs.items():
        rows.to_parquet(folder / "log.parquet")
        plant.ingest(kind, folder / "log.parquet")
    return plant


def one_new_day(folder, simulation, days):
    """The best of three daily runs, on a model mined from `days` of history."""
    cut, costs = simulation.end - timedelta(days=3), []
    logs = {kind: getattr(simulation, kind) for kind in ("readings", "events", "failures")}
    past = {k: log[log["time"].between(cut - timedelta(days), cut)] for k, log in logs.items()}
    plant = workspace_of(folder, **past)
    assert plant.mine(horizon="7d", step="6h")["rules"].sum()
    for day in range(3):
        since = cut + timedelta(days=day)
        for kind, log in logs.items():
            new = log[log["time"].between(since, since + timedelta(days=1), inclusive="right")]
            if len(new):
                new.to_csv(plant.path / "inbox" / kind / f"{day}.csv", index=False)
        costs.append(run("-c", f"import rcm; rcm.Workspace({str(plant.path)!r}).run()"))
    return best(costs)


def daily_run(folder):
    simulation = plants.fleet(200, years=4)
    short, long = (one_new_day(folder, simulation, days) for days in (146, 1_460))
    yield f"4 years {long}; a tenth of that {short}; {long.seconds / short.seconds:.2f}x"


def start_up(folder):
    simulation = plants.fleet(200)
    workspace_of(folder, readings=simulation.readings, failures=simulation.failures)
    for command in ("--help", "status"):
        yield f"rcm {command} {best(rcm(folder, command) for _ in range(5))}"


def mined(folder, **logs):
    workspace_of(folder, **logs)
    return ", ".join(
        f"{command[0]} {rcm(folder, *command)}"
        for command in (("mine", *TIMING), ("predict",), ("report",))
    )


def thousand_sensors(folder):
    simulation = plants.fleet(20, years=1, sensors=1_000)
    yield mined(folder, readings=simulation.readings, failures=simulation.failures)


def logs_with_modes(assets, modes):
    simulation = plants.fleet(assets)
    failures = (simulation.failures.assign(mode=f"m{n}", downtime=np.nan) for n in range(modes))
    return {"readings": simulation.readings, "failures": pd.concat(failures)}


def fifty_modes(folder):
    yield mined(folder, **logs_with_modes(50, 50))


def cluster(folder):
    """`rcm mine` on this machine's threads, and on one and two Dask workers of one thread each."""
    from distributed import LocalCluster

    os.environ.update(MALLOC_TRIM_THRESHOLD_="268435456", MALLOC_MMAP_THRESHOLD_="33554432")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    for assets, modes in ((50, 16), (2_000, 1)):
        settings = workspace_of(folder, **logs_with_modes(assets, modes)).path / "rcm.toml"
        yield f"{assets} assets, {modes} modes, no cluster: {rcm(folder, 'mine', *TIMING)}"
        for count in (1, 2):
            with LocalCluster(n_workers=count, **options) as started:
                address = started.scheduler_address
                settings.write_text(f'[mining]\nscheduler = "{address}"\n', encoding="utf-8")
                yield f"{count} workers: {best(rcm(folder, 'mine', *TIMING) for _ in range(2))}"


def million_events(folder):
    simulation, random, size = plants.fleet(200), np.random.default_rng(0), 1_000_000
    events = pd.DataFrame(
        {
            "asset": random.choice(simulation.assets["asset"], size),
            "time": plants.END - pd.to_timedelta(random.integers(730 * 86_400, size=size), "s"),
            "code": [f"E{n}" for n in random.integers(300, size=size)],
        }
    )
    yield mined(folder, readings=simulation.readings, failures=simulation.failures, events=events)


if __name__ == "__main__":
    shapes = (thousand_sensors, fifty_modes, million_events)
    for measure in (start_up, fleets, daily_run, *shapes, cluster):
        if len(sys.argv) == 1 or measure.__name__ in sys.argv:
            with tempfile.TemporaryDirectory() as scratch:
                for line in measure(Path(scratch)):
                    print(f"{measure.__name__}: {line}", flush=True)
