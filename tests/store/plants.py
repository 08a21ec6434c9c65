"""Workspaces for tests, and plain views of what they hold."""

import math
import os
import secrets
import shutil
import tempfile
from functools import cache
from itertools import pairwise
from pathlib import Path

from rcm.ingest.options import ReadOptions
from rcm.jobs.ingest import ingest
from rcm.jobs.init import init
from rcm.jobs.plant import open_plant
from rcm.records import time_of

POSTGRES = os.environ.get("RCM_TEST_POSTGRES")
DATABASES = ["sqlite", "postgres"] if POSTGRES else ["sqlite"]


@cache
def _blank():
    keeper = tempfile.TemporaryDirectory()
    return keeper, init(keeper.name).folder


def new_plant(folder, database="sqlite", timezone="UTC"):
    folder.mkdir(parents=True, exist_ok=True)
    settings = f'[site]\ntimezone = "{timezone}"\n'
    if database == "postgres":
        import psycopg

        schema = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(POSTGRES) as connection:
            connection.execute(f"CREATE SCHEMA {schema}")
        joint = "&" if "?" in POSTGRES else "?"
        settings += f'database = "{POSTGRES}{joint}options=-csearch_path%3D{schema}"\n'
    else:
        shutil.copy(_blank()[1] / "rcm.db", folder)
    (folder / "rcm.toml").write_text(settings, encoding="utf-8")
    return open_plant(folder)


def put(plant, kind, content, name="log.csv", **options):
    """Ingest text, bytes or a file, and give its rows, accepted, duplicates and rejected."""
    path = content if isinstance(content, Path) else plant.folder / name
    if not isinstance(content, Path):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    row = ingest(plant, kind, [path], ReadOptions(**options)).iloc[0]
    assert row["rows"] == row["accepted"] + row["duplicates"] + row["rejected"]
    return tuple(int(row[name]) for name in ("rows", "accepted", "duplicates", "rejected"))


def values(plant):
    """Every reading by asset, sensor and ISO time. A gap is None, and a state its name."""
    source = plant.store.readings()
    assets, sensors = (list(s.names.values()) for s in (source.names.assets, source.names.sensors))
    found = {}
    for sensor, trace in source.read(assets, sensors).items():
        for asset, (start, end) in zip(assets, pairwise(trace.starts), strict=True):
            assert (trace.times[start + 1 : end] > trace.times[start:end][:-1]).all()
            for tick, value in zip(trace.times[start:end], trace.values[start:end], strict=True):
                shown = None if math.isnan(value) else float(value)
                if shown is not None and trace.states:
                    shown = trace.states[int(shown)]
                found[asset, sensor, time_of(tick).isoformat()] = shown
    return found


def rows(frame, *columns):
    """Some columns as tuples, with ISO times and None for what is missing."""
    chosen = frame[list(columns or frame.columns)]
    cells = chosen.astype(object).where(chosen.notna(), None).itertuples(index=False)
    return [tuple(c.isoformat() if hasattr(c, "year") else c for c in row) for row in cells]


def everything(plant):
    logs = {name: rows(frame) for name, frame in vars(plant.store.logs()).items()}
    return logs | {"readings": values(plant), "gaps": rows(plant.store.gaps())}
