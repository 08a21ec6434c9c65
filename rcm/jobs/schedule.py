"""The scheduler's entry for `rcm run` on this workspace."""

import re
import sys
import zlib
from datetime import timedelta

from rcm.automation.schedule import Schedule, schedule_entry
from rcm.durations import HOUR
from rcm.jobs.plant import Plant


def schedule(plant: Plant, scheduler: str | None = None, every: timedelta = HOUR) -> Schedule:
    """`scheduler` is cron, systemd or windows; by default the usual one of this system."""
    folder = plant.folder.resolve()
    # Schedulers set no useful PATH. -P keeps files in their working folder from being imported.
    command = [sys.executable, "-P", "-m", "rcm", "-C", str(folder), "run"]
    words = re.findall("[a-z0-9]+", folder.name.lower())
    # The checksum tells apart two workspaces whose folders have one name.
    name = "-".join(["rcm", *words, f"{zlib.crc32(bytes(folder)):08x}"])
    usual = "windows" if sys.platform == "win32" else "cron"
    return schedule_entry(scheduler or usual, name, command, every)
