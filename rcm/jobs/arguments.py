"""Times, durations and mode names as a user gives them, on the command line or from Python."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from difflib import get_close_matches

from rcm.durations import parse_duration, parse_time
from rcm.errors import RcmError
from rcm.history.clock import in_utc
from rcm.jobs.plant import Plant
from rcm.settings.section import fold

Time = datetime | date | str
Span = timedelta | str


def as_time(plant: Plant, given: Time | None) -> datetime | None:
    """In UTC. A time with no offset is in the workspace's zone."""
    if isinstance(given, str):
        given = parse_time(given)
    return None if given is None else in_utc(given, plant.settings.site.timezone)


def as_span(given: Span | None) -> timedelta | None:
    span = parse_duration(given) if isinstance(given, str) else given
    if span is not None and not timedelta(seconds=1) <= span <= timedelta(days=3650):
        raise RcmError(f"A horizon or step must lie between 1s and 10y, which {given} does not.")
    return span


def chosen_modes(asked: str | Sequence[str] | None, known: Iterable[str]) -> list[str]:
    """The modes asked for, as the workspace spells them; all of them if none was."""
    names = {fold(name): name for name in known}
    asked = [asked] if isinstance(asked, str) else asked or list(names)
    for name in asked:
        if fold(name) not in names:
            close = get_close_matches(fold(name), names, 1)
            hint = f"Did you mean {names[close[0]]!r}?" if close else ""
            listed = f"The modes are: {', '.join(list(names.values())[:30]) or 'none yet'}."
            raise RcmError(f"There is no mode {name!r}. {hint or listed}")
    return list(dict.fromkeys(names[fold(name)] for name in asked))
