"""What a comparison yields, for the command line and the report."""

from dataclasses import dataclass, field
from datetime import datetime

SPARCCC = "sparccc"
NAMES = {
    SPARCCC: "SPARCCC",
    "cba": "CBA",
    "ripper": "RIPPER",
    "cn2": "CN2",
    "1r": "1R",
    "tree": "the decision tree",
    "naive-bayes": "naive Bayes",
    "knn": "k-nearest neighbours",
    "svm": "the SVM",
    "neural-network": "the neural network",
    "boosting": "gradient boosting",
}
_TAIL = 0.05  # of the two-sided 90% bounds


@dataclass(frozen=True)
class Damage:
    """What is done to the readings that are predicted from. Learning is on clean ones."""

    blanked: float = 0.0  # the share of them
    noise: float = 0.0  # as a share of the sensor's standard deviation

    @property
    def label(self) -> str:
        return f"blanked {self.blanked:.0%}" if self.blanked else f"noise {self.noise:.0%}"


DAMAGES = (Damage(blanked=0.1), Damage(blanked=0.4), Damage(noise=0.1), Damage(noise=0.4))


@dataclass(frozen=True)
class Standing:
    """One learner on what it had not seen. Sizes and times are those of its median fold."""

    learner: str
    caught: int
    missed: int
    false_alerts: int
    beats_chance: bool
    rules: int | None  # None for a black box
    conditions: int | None
    fit_seconds: float  # of processor time
    predict_seconds: float
    damaged_f1: tuple[float, ...] = ()  # under each of the comparison's `damages`
    note: str = ""
    texts: tuple[str, ...] = ()  # the last fold's rules

    @property
    def name(self) -> str:
        """As a heading, or the first word of a sentence."""
        name = NAMES[self.learner].removeprefix("the ")
        return name if name.startswith("k-") else name[0].upper() + name[1:]

    @property
    def f1(self) -> float:
        return 2 * self.caught / max(2 * self.caught + self.missed + self.false_alerts, 1)

    @property
    def f1_bounds(self) -> tuple[float, float]:
        """F1 is 2s / (1 + s), where s is the catches' share of catches, misses and false alerts.

        So these are the exact binomial bounds on s, carried over.
        """
        from scipy.special import betaincinv

        errors = self.missed + self.false_alerts
        low = float(betaincinv(self.caught, errors + 1, _TAIL)) if self.caught else 0.0
        high = float(betaincinv(self.caught + 1, errors, 1 - _TAIL)) if errors else 1.0
        return 2 * low / (1 + low), 2 * high / (1 + high)


@dataclass(frozen=True)
class Contest:
    """The learners on one mode, or on one class of a table."""

    name: str
    verdict: str  # one sentence: who won, or why nobody did
    method: str = ""  # what they were judged on
    standings: tuple[Standing, ...] = ()  # best first; empty if there was too little to judge on

    @property
    def notes(self) -> list[str]:
        """A sentence for each remark, naming together the learners that share it."""
        remarks: dict[str, list[str]] = {}
        for each in self.standings:
            lucky = "" if each.beats_chance or not each.caught else "no better than chance"
            for remark in filter(None, (each.note, lucky)):
                remarks.setdefault(remark, []).append(each.name)
        return [f"{', '.join(learners)}: {remark}." for remark, learners in remarks.items()]


@dataclass(frozen=True)
class Comparison:
    contests: tuple[Contest, ...]
    damages: tuple[Damage, ...] = ()
    until: datetime | None = None  # the end of a workspace's data; None for a table
    excluded: dict[str, str] = field(default_factory=dict)  # a table's columns, with the reason
    format: int = 1
