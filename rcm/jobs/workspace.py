"""`Workspace`: the commands as methods."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rcm.jobs.plant import open_plant

if TYPE_CHECKING:
    import pandas as pd

    from rcm.jobs.arguments import Span, Time
    from rcm.jobs.export import Exported
    from rcm.jobs.run import Run
    from rcm.jobs.schedule import Schedule
    from rcm.jobs.worksheet import Worksheet

Paths = Iterable[Path | str] | Path | str
Modes = Sequence[str] | str | None


class Workspace:
    """A workspace's commands. Those that print rows return them as a DataFrame.

    >>> plant = Workspace.init("north-plant")
    >>> plant.ingest("readings", "readings.csv")
    >>> plant.ingest("failures", "failures.csv")
    >>> plant.mine(horizon="7d")
    >>> plant.predict()

    Times in the results are UTC. rcm.toml is read afresh at each call. A fault in the input or
    the workspace raises `RcmError`.
    """

    def __init__(self, path: Path | str = ".") -> None:
        self.path = open_plant(path).folder

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    @classmethod
    def init(cls, path: Path | str) -> "Workspace":
        """Make a workspace."""
        from rcm.jobs.init import init

        return cls(init(path).folder)

    def _job(self, name: str, *arguments: Any, module: str | None = None) -> Any:
        # Imported on use, so that ingesting a file does not wait for the miner's libraries.
        job = getattr(import_module(f"rcm.jobs.{module or name}"), name)
        return job(open_plant(self.path), *arguments)

    def ingest(self, kind: str, *paths: Paths, **options: Any) -> "pd.DataFrame":
        """Add logs. `options` are those of `rcm ingest`, such as `columns={"asset": "Pump"}`."""
        from rcm.ingest.options import ReadOptions

        files = [f for each in paths for f in ([each] if isinstance(each, Path | str) else each)]
        return self._job("ingest", kind, files, ReadOptions(**options))

    def status(self) -> "pd.DataFrame":
        """One row: what is stored, how fresh it is, and what is missing."""
        import pandas as pd

        return pd.DataFrame([vars(self._job("status"))])

    def ledger(self) -> "pd.DataFrame":
        return self._job("ledger")

    def rejected(self, number: int | None = None) -> "pd.DataFrame":
        return self._job("rejected", number, module="ledger")

    def undo(self, number: int) -> "pd.DataFrame":
        return self._job("undo", number, module="ledger")

    def orders(self, unmapped: bool = False) -> "pd.DataFrame":
        return self._job("orders", unmapped)

    def mine(
        self,
        mode: Modes = None,
        horizon: "Span | None" = None,
        step: "Span | None" = None,
        until: "Time | None" = None,
    ) -> "pd.DataFrame":
        return self._job("mine", mode, horizon, step, until)

    def rules(self, leads: bool = False) -> "pd.DataFrame":
        return self._job("rules", leads, module="models")

    def models(self, use: int | None = None) -> "pd.DataFrame":
        return self._job("models", use)

    def predict(self, at: "Time | None" = None, since: "Time | None" = None) -> "pd.DataFrame":
        return self._job("predict", at, since)

    def backtest(self) -> "pd.DataFrame":
        return self._job("backtest")

    def life(self, mode: Modes = None) -> "pd.DataFrame":
        return self._job("life", mode or ())

    def strategy(self, mode: Modes = None) -> "pd.DataFrame":
        return self._job("strategy", mode or ())

    def compare(
        self, mode: Modes = None, learners: Sequence[str] | None = None, robustness: bool = False
    ) -> "pd.DataFrame":
        from rcm.jobs.compare import standings_of

        return standings_of(self._job("compare", mode, learners, robustness))

    def report(self, output: Path | str | None = None) -> Path:
        return self._job("report", output)

    def export(self, what: str, output: Path | str | None = None) -> "Exported":
        return self._job("export", what, output)

    def worksheet(self, path: Path | str, write: bool = False) -> "Worksheet":
        return self._job("worksheet", path, write)

    def run(self) -> "Run":
        return self._job("run")

    def runs(self) -> "pd.DataFrame":
        return self._job("runs", module="run")

    def schedule(
        self, scheduler: str | None = None, every: timedelta = timedelta(hours=1)
    ) -> "Schedule":
        return self._job("schedule", scheduler, every)

    def cases(self, closed: bool = False) -> "pd.DataFrame":
        return self._job("cases", closed, module="verdicts")

    def verdict(self, case: str, verdict: str, note: str = "") -> "pd.DataFrame":
        return self._job("record_verdict", case, verdict, note, module="verdicts")

    def live(self) -> "pd.DataFrame":
        return self._job("live")
