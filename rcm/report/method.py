"""The settings and data that would reproduce a report."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import tomlkit

from rcm.report.modes import ModeView
from rcm.settings import Settings


@dataclass(frozen=True)
class Batch:
    """Modes that were mined by one release from the same files."""

    version: str
    ingests: str
    modes: list[ModeView]
    differences: list[str]  # how the settings then differed from today's


def settings_text(settings: Settings) -> str:
    return tomlkit.dumps(_shown(settings)).strip()


def batches(modes: Sequence[ModeView], settings: Settings) -> list[Batch]:
    grouped: dict[tuple[str, tuple[int, ...], str], list[ModeView]] = defaultdict(list)
    for view in modes:
        if view.model:
            source = view.model.provenance
            grouped[source.version, source.ingests, source.settings].append(view)
    today = _shown(settings)
    return [
        Batch(version, _ranges(ingests), views, list(_differences(json.loads(then), today)))
        for (version, ingests, then), views in grouped.items()
    ]


def _shown(settings: Settings) -> dict[str, Any]:
    """Without the addresses, which may hold passwords, and without what is left at its default."""
    unshown: Any = {"run": True, "mining": {"scheduler"}, "site": {"database"}}
    tables = settings.model_dump(mode="json", exclude_defaults=True, exclude=unshown)
    return {name: table for name, table in tables.items() if table}


def _differences(then: Mapping[str, Any], today: Mapping[str, Any], at: str = "") -> Iterator[str]:
    for key in sorted({*then, *today}):
        old, new = then.get(key), today.get(key)
        if all(isinstance(each, dict | None) for each in (old, new)):
            yield from _differences(old or {}, new or {}, f"{at}{key}.")
        elif old != new:
            was = "not set" if old is None else json.dumps(old, ensure_ascii=False)
            yield f"{at}{key} was {was}"


def _ranges(numbers: Sequence[int]) -> str:
    runs = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in spans)
