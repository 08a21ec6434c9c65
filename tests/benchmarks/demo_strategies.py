"""Counts how often each mode planted in the demo gets its right strategy, over 20 seeds.

    python -m tests.benchmarks.demo_strategies [FIRST_SEED]

Each plant goes from export files through ingest and mining. The target is 19 for every mode.
"""

import sys
import tempfile
from collections import Counter

from rcm.jobs.demo import demo_workspace
from rcm.jobs.mine import mine
from rcm.jobs.strategy import strategy

SEEDS, TARGET = 20, 19


def main(first_seed=0):
    right = Counter()
    for seed in range(first_seed, first_seed + SEEDS):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            plant, simulation = demo_workspace(folder, seed)
            mine(plant)
            decided = strategy(plant).set_index("mode")
        for mode in (mode for kind in simulation.description.types for mode in kind.modes):
            row = decided.loc[mode.name]
            right[mode.name] += row["strategy"] == mode.strategy
            if row["strategy"] != mode.strategy:
                print(f"seed {seed}, {mode.name}: {row['strategy']}.", *row["reasons"], flush=True)
    for name, count in right.items():
        print(f"{name}: right {count} times of {SEEDS}")
    return min(right.values()) >= TARGET


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
