"""A simulated plant as the files that a site would export."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from rcm.simulation.plant import Simulation

_PLAIN = pyarrow.csv.WriteOptions(quoting_style="none", include_header=False)


def write_exports(simulation: Simulation, folder: Path) -> dict[str, list[Path]]:
    """Write a CSV file for each log that has rows, and return the files by kind of log.

    Readings are drawn and written an asset at a time. Where several types of asset have sensors,
    each type has its own file.
    """
    folder.mkdir(parents=True, exist_ok=True)
    files: dict[str, list[Path]] = {}
    for log in ("assets", "failures", "maintenance", "events"):
        if len(rows := getattr(simulation, log)):
            files[log] = [_write_csv([rows], folder / f"{log}.csv")]
    kinds = [kind for kind in simulation.description.types if kind.sensors]
    for kind in kinds:
        name = f"readings-{kind.name}.csv" if len(kinds) > 1 else "readings.csv"
        frames = (simulation.readings_of(a) for a in simulation.members if a.kind is kind)
        files.setdefault("readings", []).append(_write_csv(frames, folder / name))
    return files


def _write_csv(frames: Iterable[pd.DataFrame], path: Path) -> Path:
    with path.open("wb") as file:
        for frame in frames:
            if not file.tell():
                file.write(f"{','.join(frame.columns)}\n".encode())
            to_the_second = dict.fromkeys(frame.select_dtypes("datetime"), "datetime64[s]")
            table = pa.Table.from_pandas(frame.astype(to_the_second), preserve_index=False)
            pyarrow.csv.write_csv(table, file, _PLAIN)
    return path
