"""What studying a labelled table yields, for the command and the report."""

from collections.abc import Mapping
from dataclasses import dataclass

from rcm.mining.fisher import Table
from rcm.mining.rules import Condition, Values
from rcm.prediction.results import Role
from rcm.prediction.tables.labelled import Labelled
from rcm.text import counted

CHANCE = 0.05  # a result that luck would give more often than this is no result


@dataclass(frozen=True)
class Spread:
    """What one condition compares, in the rows where the rule's other conditions hold."""

    subject: str
    condition: Condition
    healthy: Values
    failing: Values


@dataclass(frozen=True)
class TableRule:
    id: str
    label: str
    conditions: tuple[str, ...]
    sources: tuple[str, ...]
    role: Role
    points: float  # negative for a rule that speaks against the failure
    table: Table  # on all the rows; against a failure, `a` counts the rows without it
    log_tried: float
    spreads: tuple[Spread, ...]

    @property
    def text(self) -> str:
        return " and ".join(self.conditions)


@dataclass(frozen=True)
class Band:
    """The unseen rows that were given a probability from `low` to `high`."""

    low: float
    high: float
    rows: int
    predicted: float
    observed: float


@dataclass(frozen=True)
class Score:
    """For one class of failure, over all the tested rows."""

    table: Table
    chance_p: float  # that alerts raised blindly would do as well
    bands: tuple[Band, ...]

    @property
    def precision(self) -> float:
        return self.table.confidence

    @property
    def recall(self) -> float:
        return self.table.a / max(self.table.a + self.table.c, 1)

    @property
    def f1(self) -> float:
        return 2 * self.table.a / max(2 * self.table.a + self.table.b + self.table.c, 1)


@dataclass(frozen=True)
class Finding:
    """For one class of failure."""

    target: str
    label: str
    failures: int
    rules: tuple[TableRule, ...]
    points_needed: float | None  # for an alert; None if any one rule is enough
    score: Score
    suspects: tuple[str, ...]  # columns that tell the failures apart almost too well
    competes: bool  # every class has rules, and each row goes to the likeliest

    @property
    def name(self) -> str:
        return f"{self.target} = {self.label}"

    @property
    def dependable(self) -> bool:
        return bool(self.rules) and self.score.chance_p < CHANCE

    @property
    def how_to_read(self) -> str:
        if self.competes:
            return "Each row is given to the class that its rules make likeliest."
        if self.points_needed is None:
            return "Any one rule is enough for an alert."
        return (
            f"Add up the points of the rules that hold: over {self.points_needed:.2f} is an alert."
        )

    @property
    def cautions(self) -> list[str]:
        return [
            f"{name} alone tells these failures apart almost perfectly. If it is only known "
            "afterwards, leave it out with --ignore."
            for name in self.suspects
        ]

    @property
    def verdict(self) -> str:
        counts = self.score.table
        if self.dependable:
            return (
                f"{counted(len(self.rules), 'rule')} for {self.name}. On unseen rows, rules learnt "
                f"this way caught {counts.a:,} of {counted(counts.a + counts.c, 'failure')} with "
                f"{counted(counts.b, 'false alert')}."
            )
        if self.rules:
            return (
                f"No dependable rule for {self.name}. Patterns were found, but on unseen rows they "
                "did no better than luck could."
            )
        return (
            f"No rule for {self.name}: nothing in the table sets its {self.failures:,} rows apart."
        )


@dataclass(frozen=True)
class Study:
    table: Labelled
    findings: tuple[Finding, ...]
    caught_by_mode: Mapping[str, tuple[int, int]]  # of each mode's unseen rows: alerted, and all
    left_out: tuple[str, ...]  # by the search

    @property
    def notes(self) -> list[str]:
        table, notes = self.table, []
        if table.unlabelled:
            notes.append(f"Left out {counted(table.unlabelled, 'row')} with no {table.target}.")
        return notes + [f"The search left out {each}." for each in self.left_out]

    @property
    def validation(self) -> dict[str, float]:
        """With several classes of failure, each counts equally."""
        scores = [finding.score for finding in self.findings]
        return {
            name: sum(getattr(score, name) for score in scores) / len(scores)
            for name in ("f1", "precision", "recall")
        }
