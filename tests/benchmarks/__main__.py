"""The speed benchmark: each peer runs beside us, in the same run, on generated inputs.

    python -m tests.benchmarks [GROUP...]

The groups are search, classifier, ingest and pipeline.
"""

import runpy
import sys

GROUPS = {
    "search": "search",
    "classifier": "classifier_speed",
    "ingest": "ingest",
    "pipeline": "pipeline",
}

for group in sys.argv[1:] or list(GROUPS):
    print(f"== {group}", flush=True)
    del sys.argv[1:]
    runpy.run_module(f"tests.benchmarks.{GROUPS[group]}", run_name="__main__")
