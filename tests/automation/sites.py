"""A mined workspace whose last weeks of logs have still to arrive."""

import os
import shutil
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from rcm.jobs.ingest import ingest
from rcm.jobs.init import init
from rcm.jobs.mine import mine
from rcm.jobs.plant import open_plant
from rcm.simulation.description import AssetType, FailureMode, PlantDescription
from rcm.simulation.plant import Simulation, simulate
from tests.plants import FLOW, VIBRATION

DAY = timedelta(days=1)
TODAY = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0, tzinfo=None)
MINED = TODAY - 150 * DAY
LOGS = ("readings", "events", "failures")


@dataclass(frozen=True)
class Site:
    folder: Path
    truth: Simulation

    @property
    def plant(self):
        return open_plant(self.folder)

    def rows(self, log, after=MINED, until=TODAY):
        rows = getattr(self.truth, log)
        return rows[(rows.time > after) & (rows.time <= until)]

    def drop(self, name, content):
        """Put a file in the inbox, long enough ago for no run to wait on it."""
        path = self.folder / "inbox" / name
        path.parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str) else content.to_csv(index=False)
        path.write_text(text, encoding="utf-8", newline="")
        os.utime(path, (time.time() - 3600,) * 2)
        return path

    def deliver(self, after=MINED, until=TODAY):
        for log in LOGS:
            self.drop(f"{log}/{until:%Y-%m-%d}.csv", self.rows(log, after, until))

    def ingest(self, log, rows):
        path = self.folder / "export.csv"
        rows.to_csv(path, index=False)
        ingest(self.plant, log, path)
        path.unlink()

    def catch_up(self, after=MINED, until=TODAY):
        for log in LOGS:
            self.ingest(log, self.rows(log, after, until))

    def configure(self, text):
        with (self.folder / "rcm.toml").open("a", encoding="utf-8") as file:
            file.write(f"\n{text}\n")

    def copy(self, folder):
        return Site(Path(shutil.copytree(self.folder, folder)), self.truth)

    @property
    def at_risk(self):
        """The assets planted to be failing today."""
        soon = self.truth.defects.query("outcome == 'developing'")
        return set(soon.asset[TODAY - soon.onset > (soon.due - soon.onset) / 2])


@cache
def mined_site(base):
    mode = FailureMode(
        "bearing",
        200,
        1.5,
        symptoms={"vibration": 6},
        pf_days=(5, 7),
        at_risk=2,
        at_risk_progress=(0.9, 0.95),
    )
    pumps = AssetType("pump", 12, "P-", (VIBRATION, FLOW), (mode,), stops_per_year=8)
    plant = PlantDescription((pumps,), 600, 12, logging_delay_hours=(0, 6), trip_alarm="TRIP")
    truth = simulate(plant, 0, TODAY)
    site = Site(init(base / "mined-site").folder, truth)
    site.ingest("assets", truth.assets)
    site.catch_up(after=truth.start - DAY, until=MINED)
    mine(site.plant, horizon="7d", step="12h")
    return site


@cache
def current_site(base):
    """The same, once all its logs have come."""
    site = mined_site(base).copy(base / "current-site")
    site.catch_up()
    return site
