"""Showing how files would be read, without storing them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from rcm.errors import RcmError
from rcm.ingest.export import Export
from rcm.ingest.options import ReadOptions
from rcm.ingest.paths import expand
from rcm.jobs.ingest import open_export
from rcm.jobs.ingest_rows import Tally, take
from rcm.jobs.plant import Plant
from rcm.progress import progress


def preview(
    plant: Plant, kind: str, paths: Iterable[Path | str], options: ReadOptions | None = None
) -> pd.DataFrame:
    """A row for each file, taken as if it were the only one. `refused` says why it would be."""
    rows = []
    with plant.lock(), progress("Reading") as show:
        for path in expand(paths):
            export, tally, refused = open_export(plant, kind, path, options), Tally(), ""
            with plant.store.intake(kind) as intake:
                try:
                    take(export, intake, tally, show)
                except RcmError as error:
                    refused = str(error)
            states = [intake.names.sensors.names[sensor] for sensor in intake.names.states]
            reasons = [f"line {row.line}: {row.reason}" for row in tally.rejections[:3]]
            found = {"state_sensors": states if kind == "readings" else [], "reasons": reasons}
            found["gaps"] = [
                f"{intake.names.sensors.names[sensor]}: {count:,} x {token}"
                for (sensor, token), count in intake.gaps.most_common(5)
            ]
            rows.append(_how(export) | tally.counts() | found | {"refused": refused})
    return pd.DataFrame(rows, dtype=object)


def _how(export: Export) -> dict[str, Any]:
    sheet, layout = export.sheet, export.layout

    def name(place: int) -> str:
        own = sheet.header[place] or f"column {place + 1}"
        return f"{own} + {name(layout.clocks[place])}" if place in layout.clocks else own

    used = {*layout.others, *layout.clocks.values(), *layout.own_times.values()}
    used.update(*layout.roles.values())
    unused = [own for place, own in enumerate(sheet.header) if own and place not in used]
    return {
        "file": str(sheet.path),
        "format": sheet.form,
        **sheet.details,
        "preset": layout.preset,
        "columns": {role: " or ".join(map(name, at)) for role, at in layout.roles.items()},
        "asset": export.asset,
        "sensors" if export.kind == "readings" else "attributes": list(map(name, layout.others)),
        "also_kept" if export.kind == "work-orders" else "left_out": unused,
        "date_order": export.conventions.date_order,
        "decimal_mark": export.conventions.decimal and repr(export.conventions.decimal),
        "timezone": export.timezone,
    }
