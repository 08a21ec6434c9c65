"""Times ingest and the store on generated files, with DuckDB's bare copy beside it.

    python -m tests.benchmarks.ingest [NAME...]

Commands run as whole processes. Each figure is the best of a few runs.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv
import xlsxwriter

from rcm.jobs.ingest import ingest
from rcm.jobs.init import init
from rcm.jobs.plant import open_plant

START = datetime(2022, 1, 1)
ENVIRONMENT = {name: v for name, v in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float

    def __str__(self):
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU, {self.peak_mb:,.0f} MB)"


def run(*arguments):
    start, before, peak = time.perf_counter(), os.times(), 0
    command = [sys.executable, *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL, env=ENVIRONMENT) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    assert process.returncode == 0, command
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return Cost(time.perf_counter() - start, cpu, peak / 1e6)


def best(costs):
    return min(costs, key=lambda cost: cost.seconds)


def our_ingest(folder, kind, path):
    shutil.rmtree(folder / "plant", ignore_errors=True)
    init(folder / "plant")
    return run("-m", "rcm", "-C", folder / "plant", "ingest", kind, path)


def duckdb_copy(folder, path):
    copy = f"COPY (FROM read_csv('{path}')) TO '{folder / 'copy.parquet'}'"
    return run("-c", f"import duckdb; duckdb.sql({copy!r})")


def beside_duckdb(folder, kind, path):
    pairs = [(our_ingest(folder, kind, path), duckdb_copy(folder, path)) for _ in range(3)]
    ours, theirs = map(best, zip(*pairs, strict=True))
    size, ratio = path.stat().st_size / 1e6, ours.seconds / theirs.seconds
    return f"{size:.0f} MB in {ours}; DuckDB {theirs}; {ratio:.2f}x its time"


def readings(assets, hours, sensors, first_hour=0):
    random = np.random.default_rng(first_hour)
    times = np.datetime64(START, "s") + np.arange(first_hour, first_hour + hours) * 3600
    columns = {"asset": np.repeat([f"P{n:04}" for n in range(assets)], hours)}
    columns["time"] = np.tile(times, assets)
    for number in range(sensors):
        columns[f"s{number}"] = random.normal(50, 5, assets * hours).round(3)
    return pd.DataFrame(columns)


def write_csv(frame, path):
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), path, options)
    return path


def timed(work):
    costs = []
    for _ in range(3):
        start, cpu = time.perf_counter(), time.process_time()
        work()
        costs.append((time.perf_counter() - start, time.process_time() - cpu))
    return "{:.2f} s ({:.2f} s of CPU)".format(*min(costs))


def read_back(folder, batch=50):
    store = open_plant(folder / "plant").store
    source, coverage = store.readings(), store.logs().coverage
    assets, sensors = (sorted(set(coverage[name])) for name in ("asset", "sensor"))

    def read(sensors, since=None):
        for start in range(0, len(assets), batch):
            source.read(assets[start : start + batch], sensors, since)

    recent = coverage["last"].max() - timedelta(days=14)
    return (
        f"read {coverage['count'].sum():,} values in {timed(lambda: read(sensors))}; one sensor "
        f"{timed(lambda: read(sensors[:1]))}; 14 days {timed(lambda: read(sensors, recent))}"
    )


def status_cost(folder):
    return best(run("-m", "rcm", "-C", folder / "plant", "status") for _ in range(5))


def wide_readings(folder):
    """200 assets, two years hourly, 10 sensors; an asset at a time."""
    yield beside_duckdb(folder, "readings", write_csv(readings(200, 17_520, 10), folder / "a.csv"))
    yield read_back(folder)
    yield f"rcm status {status_cost(folder)}"


def readings_in_time_order(folder):
    frame = readings(200, 17_520, 10).sort_values("time", kind="stable")
    yield beside_duckdb(folder, "readings", write_csv(frame, folder / "a.csv"))
    yield read_back(folder)


def long_readings(folder):
    frame = readings(50, 17_520, 10).melt(["asset", "time"], var_name="sensor")
    frame = frame.sort_values(["time", "asset"], kind="stable")
    yield beside_duckdb(folder, "readings", write_csv(frame, folder / "a.csv"))
    yield read_back(folder)


def thousand_sensors(folder):
    yield beside_duckdb(folder, "readings", write_csv(readings(20, 1000, 1000), folder / "a.csv"))
    yield read_back(folder)


def million_events(folder):
    random, count = np.random.default_rng(0), 1_000_000
    events = {
        "asset": np.char.add("P", random.integers(2000, size=count).astype(str)),
        "time": np.datetime64(START, "s") + np.sort(random.integers(60_000_000, size=count)),
        "code": np.char.add("E", random.integers(200, size=count).astype(str)),
    }
    yield beside_duckdb(folder, "events", write_csv(pd.DataFrame(events), folder / "a.csv"))
    yield f"read back in {timed(open_plant(folder / 'plant').store.logs)}"
    yield f"rcm status {status_cost(folder)}"


def large_workbook(folder):
    frame, path = readings(20, 10_000, 10), folder / "a.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([frame.columns, *frame.itertuples(index=False)]):
            sheet.write_row(number, 0, row)
    ours = our_ingest(folder, "readings", path)
    theirs = run("-c", f"import pandas; pandas.read_excel({str(path)!r}, engine='calamine')")
    yield f"{frame.size:,} cells in {ours}; pandas.read_excel with calamine {theirs}"


def thousand_daily_ingests(folder):
    plant, seconds = init(folder / "plant"), []
    for day in range(1000):
        path = write_csv(readings(100, 24, 10, 24 * day), folder / "day.csv")
        start = time.perf_counter()
        ingest(plant, "readings", [path])
        seconds.append(time.perf_counter() - start)
    first, last = np.mean(seconds[:100]), np.mean(seconds[-100:])
    files = len(list(plant.store.folder.glob("*.parquet")))
    yield f"each {first:.3f} s at first, {last:.3f} s at last, {max(seconds):.2f} s at worst"
    yield f"{files} files"
    yield read_back(folder)
    yield f"rcm status {status_cost(folder)}"


MEASUREMENTS = [
    wide_readings,
    readings_in_time_order,
    long_readings,
    thousand_sensors,
    million_events,
    large_workbook,
    thousand_daily_ingests,
]


def main(names=()):
    for measure in MEASUREMENTS:
        if not names or measure.__name__ in names:
            with tempfile.TemporaryDirectory() as folder:
                for line in measure(Path(folder)):
                    print(f"{measure.__name__}: {line}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
