"""Small samples whose truth is known."""

import numpy as np

from rcm.mining.encoding import sample_of
from rcm.mining.sample import Column, Sample


def table(failed, flags=(), **columns):
    """A sample of the columns given. Flags named `source_value` share a source."""
    described = [Column(name, name.split("_")[0], flag=name in flags) for name in columns]
    return sample_of(
        described, np.array(list(columns.values()), np.float32), np.asarray(failed, bool)
    )


def readings(seed, rows=1500):
    random = np.random.default_rng(seed)
    return {name: random.random(rows).astype(np.float32) for name in ("heat", "load", "hum")}


def hot_under_load(columns):
    return (columns["heat"] > 0.7) & (columns["load"] > 0.6)


def windows(seed, failing=40, healthy=400, positions=12):
    """Vibration is high in only the last third of each failing window."""
    random = np.random.default_rng(seed)
    sides = [random.normal(size=(2, count, positions)) for count in (failing, healthy)]
    sides[0][0, :, : positions // 3] += 8
    return Sample.of([Column("vibration", "vibration"), Column("flow", "flow")], *sides)


def f1(alerts, failed):
    return 2 * (alerts & failed).sum() / (alerts.sum() + failed.sum())


def said(rules):
    return [
        [(c.term.column, c.operator, round(c.threshold, 1)) for c in entry.rule.conditions]
        for entry in rules.entries
    ]
