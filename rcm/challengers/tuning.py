"""The settings of the readable challengers."""

from dataclasses import dataclass
from typing import Literal, get_args

from rcm.errors import RcmError

Split = Literal["gini", "entropy", "gain-ratio", "error"]
Application = Literal["list", "vote"]


@dataclass(frozen=True)
class Tuning:
    split: Split = "gini"
    max_depth: int = 8
    min_support: float = 0.01  # CBA's, as a share of the weight of all the rows
    min_confidence: float = 0.5
    apply: Application | None = None  # None: as each was published, which is a vote only for CN2

    def __post_init__(self) -> None:
        demands = {
            f"split must be one of {', '.join(get_args(Split))}": self.split in get_args(Split),
            "apply must be list or vote": self.apply in (None, *get_args(Application)),
            "depth must be from 1 to 30": 1 <= self.max_depth <= 30,
            "support must be a share above 0, such as 0.01": 0 < self.min_support <= 1,
            "confidence must be a share from 0.5 to 1": 0.5 <= self.min_confidence <= 1,
        }
        for demand, met in demands.items():
            if not met:
                raise RcmError(f"The {demand}.")
