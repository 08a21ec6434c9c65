"""Running rules over the history, a batch of assets at a time."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rcm.prediction.cases import Spans, Watch, watch_batch
from rcm.prediction.study import Mapper, Study
from rcm.signals.records import Indices


def replay(study: Study, watches: Sequence[Watch], mapper: Mapper) -> list[Spans]:
    """The cases that each watch raises. The readings are read once for all of them."""
    if signals := [signal for watch in watches for signal in watch.signals]:
        study = study.recent(min(watch.since for watch in watches), signals)
    sensors = sorted({name for watch in watches for name in watch.sensors})
    batches = study.batches(sensors) if any(watch.rules for watch in watches) else []
    parts = list(mapper(partial(_replay_batch, study, watches, sensors), batches))
    return [Spans.joined([part[place] for part in parts]) for place in range(len(watches))]


def _replay_batch(
    study: Study, watches: Sequence[Watch], sensors: Sequence[str], assets: Indices
) -> list[Spans]:
    traces, found = study.read(assets, sensors), []
    for watch in watches:
        if not watch.rules:
            found.append(Spans.joined([]))
            continue
        grid = study.grid(assets, np.minimum(study.watched_to[assets], watch.until))
        snapshots = study.snapshots(grid, traces, watch.profile)
        found.append(watch_batch(study, watch, snapshots, assets)[0])
    return found
