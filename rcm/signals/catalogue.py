"""Which signals are offered to the miner."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
import pandas as pd

from rcm.durations import parse_duration, say_duration
from rcm.signals.profile import Habit, Profile
from rcm.signals.records import Records
from rcm.signals.signal import Kind, Signal

ROUND_SPANS = tuple(
    map(
        parse_duration,
        "1s 10s 1min 5min 10min 30min 1h 3h 6h 12h 1d 3d 7d 14d 30d 60d 90d 180d 360d".split(),  # noqa: SIM905
    )
)
_LEAST_EVENTS = 3
_MOST_CATEGORIES = 20
_LEAST_ASSETS_A_CATEGORY = 2


def spans_for(step: timedelta, horizon: timedelta) -> list[timedelta]:
    """Up to five round look-back spans, from one step to the horizon or seven steps."""
    most = max(horizon / step, 7)
    round_counts = [span // step for span in ROUND_SPANS if not span % step]
    counts = set()
    for ideal in np.geomspace(1, most, min(5, int(np.log2(most)) + 1)):
        nearest = min([1, *round_counts], key=lambda count: abs(np.log(count / ideal)))
        counts.add(nearest if 2 / 3 < nearest / ideal < 3 / 2 else round(ideal))
    return [count * step for count in sorted(counts)]


def settling_steps(step: timedelta, horizon: timedelta) -> int:
    """The steps of running from which an asset's own healthy level is learnt."""
    return max(horizon // step, 10)


def sensor_signals(
    sensor: str, profile: Profile, step: timedelta, horizon: timedelta
) -> list[Signal]:
    habit, spans = profile.habits[sensor], spans_for(step, horizon)
    if habit.kind == "meter":
        # Its rise over a span would only say whether the asset was running.
        return [Signal("usage", sensor)]
    if habit.kind in ("counter", "tally"):
        rises = [*(Signal("rise", sensor, span) for span in spans), Signal("usage", sensor)]
        # A tally's value holds faults from long ago, and a case raised on it would never clear.
        return rises if habit.kind == "tally" else [Signal("highest", sensor, step), *rises]
    if habit.kind == "state":
        kinds: dict[Kind, timedelta] = {"state": step, "share": spans[-2]}
        states = habit.states if len(habit.states) > 1 else ()
        return [Signal(kind, sensor, span, s) for s in states for kind, span in kinds.items()]
    settling = say_duration(settling_steps(step, horizon) * step)
    return list(_gauge_signals(sensor, habit, profile.drivers_of(sensor), spans, settling))


def _gauge_signals(
    sensor: str, habit: Habit, drivers: tuple[str, ...], spans: list[timedelta], settling: str
) -> Iterator[Signal]:
    short, middle = spans[0], spans[len(spans) // 2]
    if drivers:
        yield from (Signal("mean", sensor, span) for span in spans[:3])
    for span in spans:
        yield Signal("mean", sensor, span, "", drivers)
    for span in spans[:-1]:
        yield Signal("level", sensor, span, settling, drivers)
    yield Signal("drift", sensor, spans[-2], settling, drivers)
    for span in (short, middle) if habit.gap < short else spans[1:3]:
        yield Signal("highest", sensor, span, "", drivers)
        yield Signal("lowest", sensor, span, "", drivers)
    yield Signal("spread", sensor, short if 6 * habit.gap <= short else middle, "", drivers)
    yield Signal("change", sensor, middle, "", drivers)


def logged_signals(
    records: Records, step: timedelta, horizon: timedelta, known: int
) -> list[Signal]:
    """From the register, and the codes and kinds of work that recur by the tick `known`."""
    spans = spans_for(step, horizon)
    signals = [Signal("age", "renewal")]
    codes, kinds = (
        [name for name, marks in log.items() if (marks.time <= known).sum() >= _LEAST_EVENTS]
        for log in (records.events, records.work)
    )
    for code in codes:
        signals += [*(Signal("events", code, span) for span in spans), Signal("since-event", code)]
    for kind in kinds:
        signals += [*(Signal("orders", kind, s) for s in spans[-2:]), Signal("since-order", kind)]
    for name, values in records.attributes.items():
        counts = values.dropna()[lambda given: given != ""].value_counts().sort_index()
        if len(counts) < 2:
            continue
        if pd.api.types.is_numeric_dtype(values):
            signals.append(Signal("attribute", str(name)))
        else:
            common = counts[counts >= _LEAST_ASSETS_A_CATEGORY].nlargest(_MOST_CATEGORIES)
            signals += [Signal("category", str(name), detail=str(each)) for each in common.index]
    return signals
