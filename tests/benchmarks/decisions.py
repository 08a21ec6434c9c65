"""Times history, life analysis and strategy in memory, on a small and a large plant.

    python -m tests.benchmarks.decisions

Each figure is the least CPU time of three runs.
"""

import time
from dataclasses import replace

import numpy as np
import pandas as pd

from rcm.history.build import build_history
from rcm.reliability.life import analyse_life
from rcm.settings import Settings
from rcm.strategy.decide import assets_with_signals, decide, gather_facts
from tests.history.logs import START, make_logs, read

DAYS = 1500
PARTS = ["bearing", "seal", "pump", "motor", "belt", "guard", "ladder"]
JOBS = ["Replace {}", "{} leaking", "Inspect {}", "Repair broken bracket on {}"]


def plant_logs(assets, modes, failures, events, orders):
    """Each failure has its repair entry, and there are as many planned renewals again."""
    random = np.random.default_rng(0)
    names, codes = [f"A{n:04}" for n in range(assets)], [f"M{n}" for n in range(modes)]

    def log(rows, name="mode", **columns):
        times = pd.Timestamp(START) + pd.to_timedelta(random.integers(DAYS * 86400, size=rows), "s")
        drawn = {"asset": random.choice(names, rows), name: random.choice(codes, rows)}
        return pd.DataFrame({"time": times.as_unit("us"), "date_only": False} | drawn | columns)

    logs = make_logs(coverage=[read(name, 0, DAYS) for name in names])
    logs = replace(logs, events=log(events, "code", end=np.datetime64("NaT", "us")))
    if orders:
        keys = [str(n) for n in range(orders)]
        texts = [f"{JOBS[n % 4].format(PARTS[n % 7])} {n}" for n in range(orders)]
        plain = {"mode": "", "position": "", "type": "CM", "status": "CLOSE", "downtime": np.nan}
        raw = [{"Order": key, "Text": text} for key, text in zip(keys, texts, strict=True)]
        work = log(orders, key=keys, id=keys, text=texts, cost=100.0, columns=raw, **plain)
        return replace(logs, work_orders=work)
    failed = log(failures, position="", renews=True, downtime=5.0)
    renewed = pd.concat([failed, log(failures, position="")], join="inner", ignore_index=True)
    return replace(logs, failures=failed, maintenance=renewed)


def timed(label, job):
    seconds = []
    for _ in range(3):
        began = time.process_time()
        result = job()
        seconds.append(time.process_time() - began)
    print(f"  {label}: {min(seconds):.3f} s")
    return result


def measure(**size):
    print(", ".join(f"{count:,} {name}" for name, count in size.items()))
    logs, settings = plant_logs(**size), Settings()
    history = timed("history", lambda: build_history(logs, settings))
    modes = history.modes.values()
    lives = timed("life", lambda: [analyse_life(mode, history) for mode in modes])

    def decide_all():
        watched = assets_with_signals(history)
        for mode, life in zip(modes, lives, strict=True):
            decide(gather_facts(mode, life, None, history, settings, watched))

    timed("strategy", decide_all)


if __name__ == "__main__":
    measure(assets=40, modes=5, failures=300, events=2000, orders=0)
    measure(assets=2000, modes=50, failures=100_000, events=1_000_000, orders=0)
    measure(assets=2000, modes=50, failures=0, events=0, orders=200_000)
