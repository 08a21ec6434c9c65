"""Whether a table's column, and so a rule on it, shows a symptom, a stressor, age or context."""

from collections.abc import Iterable

import pandas as pd

from rcm.prediction.results import Role
from rcm.prediction.roles import named_as_stressor
from rcm.text import words_of

_AGE_WORDS = frozenset(
    {
        *("age", "wear", "life", "since", "runtime", "hours", "cycle", "cycles", "starts"),
        *("mileage", "odometer", "usage"),
    }
)
_NOT_AGE = ({"cycle", "time"}, {"duty", "cycle"}, {"wear", "debris"}, {"wear", "particles"})
# A row is one job or run, and how hard it was driven was somebody's choice.
_DRIVE_WORDS = frozenset({"torque", "speed", "rpm"})
_KIND_WORDS = frozenset({"type", "model", "shift", "line", "site", "supplier", "operator"})
_SIGN_WORDS = frozenset({"alarm", "warning", "error", "noise", "leak", "vibration", "condition"})
# A rule that needs wear is broken by replacing the part, whatever load it also needs.
_MOST_TELLING_FIRST: tuple[Role, ...] = ("symptom", "age", "stressor", "context")


def role_of_column(column: pd.Series) -> Role:
    name = str(column.name)
    words = words_of(name)
    if words & _AGE_WORDS and not any(words >= each for each in _NOT_AGE):
        return "age"
    if named_as_stressor(name) or words & _DRIVE_WORDS:
        return "stressor"
    measured = column.dtype.kind in "iuf" and not words & _KIND_WORDS
    return "symptom" if measured or words & _SIGN_WORDS else "context"


def role_of_rule(roles: Iterable[Role]) -> Role:
    return min(roles, key=_MOST_TELLING_FIRST.index)
