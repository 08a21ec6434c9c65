"""Times `SparcccClassifier` beside `LGBMClassifier`, both with their default settings.

    python -m tests.benchmarks.classifier_speed [ROWS...]

The targets are twice LightGBM's speed to fit and ten times to predict. Memory is the most that a
fit added to the process, and F1 is on fresh rows.
"""

import sys
import threading
import time

import psutil
from lightgbm import LGBMClassifier
from sklearn.metrics import f1_score

from rcm import SparcccClassifier
from tests.tables.made import gradual, planted

COLUMNS = 50


def timed(work, *arguments):
    """Seconds, seconds of CPU, and megabytes added at the peak."""
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not done.wait(0.02):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start, cpu = time.perf_counter(), time.process_time()
    work(*arguments)
    done.set()
    return time.perf_counter() - start, time.process_time() - cpu, (max(sizes) - sizes[0]) / 1e6


def contest(make, rows):
    table, failed = make(rows, COLUMNS)
    fresh, fresh_failed = make(100_000, COLUMNS, seed=7)
    models = SparcccClassifier(), LGBMClassifier(verbose=-1)
    fits = [timed(model.fit, table, failed) for model in models]
    predictions = [timed(model.predict, table) for model in models]
    f1 = [f1_score(fresh_failed, model.predict(fresh)) for model in models]
    print(f"{make.__name__}, {rows:,} x {COLUMNS}: {len(models[0].rules_)} rules, ", end="")
    print(f"F1 {f1[0]:.3f} against {f1[1]:.3f}, {fits[0][2]:,.0f} MB against {fits[1][2]:,.0f}")
    for name, (own, peer) in (("fit", fits), ("predict", predictions)):
        print(
            f"  {name}: {own[0]:.3f} s against {peer[0]:.2f} s, {peer[0] / own[0]:.1f}x "
            f"(CPU {own[1]:.3f} s against {peer[1]:.2f} s, {peer[1] / own[1]:.1f}x)",
            flush=True,
        )


if __name__ == "__main__":
    SparcccClassifier().fit(*planted(20_000))  # Loads the compiled kernels.
    for size in map(int, sys.argv[1:] or (200_000, 1_000_000)):
        for shape in (planted, gradual):
            contest(shape, size)
