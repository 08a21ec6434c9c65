"""What a column's first cells say of it, where its name is not enough."""

import re
from typing import Any

from rcm.errors import RcmError
from rcm.ingest.cells import Sheet, trimmed
from rcm.ingest.header import DATE_LIKE
from rcm.ingest.vocabulary import name_key, role_names, vocabulary

CLOCK = r"(?i)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]\.?m\.?)?$"
_TIMED = r".*\d:(?!00(?::00)?$)\d\d|\d{9}"


def is_like(sheet: Sheet, place: int, pattern: str | re.Pattern[str]) -> bool:
    """Whether most of the column's first filled cells start with a match."""
    texts = [text for text in trimmed(sheet.sample.columns[place][:50]).to_pylist() if text]
    return 2 * sum(bool(re.match(pattern, text)) for text in texts) > len(texts)


def clock_columns(
    sheet: Sheet,
    kind: str,
    roles: dict[str, list[int]],
    preset: dict[str, Any],
    free: dict[str, int],
) -> dict[int, int]:
    """For each column of bare dates, the column that holds their times of day."""
    pairs = {name_key(date): name_key(clock) for date, clock in preset.get("clocks", {}).items()}
    clocks = {}
    for place in roles.get("time", []) + roles.get("end", []):
        key = name_key(sheet.header[place])
        names = [key.replace("date", "time"), key + "time"]
        if place == roles["time"][0]:
            names += role_names("any", "clock")
        found = [free[name] for name in names if name in free and _is_clock(sheet, free[name])]
        # In other logs, `3:00` under an unknown name is as likely to be a duration.
        if kind == "readings" and place + 1 in free.values() and is_like(sheet, place + 1, CLOCK):
            found.append(place + 1)
        if pairs.get(key) in free:
            clocks[place] = free[pairs[key]]
        elif found and not is_like(sheet, place, _TIMED):
            clocks[place] = found[0]
    return clocks


def _is_clock(sheet: Sheet, place: int) -> bool:
    is_hour = name_key(sheet.header[place]) == "hour"
    figures = r"(?:[01]?\d|2[0-4])$" if is_hour else r"\d{6}$|0[.,]\d+$"
    return is_like(sheet, place, f"{CLOCK}|{figures}")


def sensor_columns(sheet: Sheet, time: int, unused: set[int]) -> tuple[list[int], dict[int, int]]:
    """The sensors of wide readings and, for those with times of their own, the column of those."""
    no_sensors = {*role_names("readings", "asset"), *map(name_key, vocabulary()["no_sensors"])}
    sensors, own_times, latest = [], {}, time
    for place in sorted(unused):
        name = re.sub(r" \(\d+\)$", "", sheet.header[place]).casefold()
        is_time = is_like(sheet, place, DATE_LIKE)
        if place > time and name == sheet.header[time].casefold() and (name or is_time):
            latest = place
        elif name and not is_time and name_key(name) not in no_sensors:
            sensors.append(place)
            if latest != time:
                own_times[place] = latest
        elif place and not name and is_like(sheet, place, r"[-+]?[\d.,]+$"):
            raise RcmError(
                f"{sheet.path}: column {place + 1} has numbers and no name. Name it, or delete it."
            )
    if not sensors:
        raise RcmError(
            f"{sheet.path} has no column of readings beside its asset and time. "
            "Check that it is a log of readings."
        )
    return sensors, own_times
