"""What a fitted classifier holds, whichever way it was learnt."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rcm.mining.fisher import Table
from rcm.mining.points import Floats
from rcm.mining.rules import Rule


@dataclass(frozen=True)
class ClassRule:
    """A rule for a class, or with negative points against it."""

    rule: Rule
    label: int  # the class's place among the classes
    points: float  # in the published form, its strength
    table: Table  # on the training rows; against a class, `a` counts rows of other classes
    log_tried: float  # its p times exp(log_tried) is its p corrected for the search


@dataclass(frozen=True)
class Decisions:
    """For each pattern of which rules hold."""

    chances: Floats  # pattern, class
    labels: NDArray[np.intp]
    reasons: NDArray[np.intp]  # the rule that did most for the prediction; -1 if none did
