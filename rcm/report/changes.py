"""What has changed since the last report."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel

from rcm.durations import say_duration
from rcm.report.contents import Contents
from rcm.report.words import listed
from rcm.text import counted


class Digest(BaseModel):
    """What a report showed. It is stored, so any field that is added needs a default."""

    written: datetime
    end: datetime | None
    cases: dict[str, tuple[str, str]]  # by key: the asset and mode
    rules: dict[str, str]  # by id: the mode
    strategies: dict[str, str]  # by mode, with the interval
    failures: dict[str, int]  # by mode


class Reports(BaseModel):
    """The latest report, and the last one that differed from it."""

    latest: Digest
    earlier: Digest | None = None


def follow(stored: str | None, contents: Contents) -> Reports:
    """Writing the same report twice does not wipe out its news."""
    digest = _digest(contents)
    if stored is None:
        return Reports(latest=digest)
    last = Reports.model_validate_json(stored)
    same = last.latest == digest.model_copy(update={"written": last.latest.written})
    return Reports(latest=digest, earlier=last.earlier if same else last.latest)


def _digest(contents: Contents) -> Digest:
    modes, models = contents.history.modes, contents.models
    return Digest(
        written=contents.now,
        end=contents.history.end,
        cases={case.key: (case.asset, case.mode) for case in contents.assessment.cases},
        rules={r.id: name for name in modes if name in models for r in models[name].finding.rules},
        strategies={
            name: each.strategy + (f" ({say_duration(each.interval)})" if each.interval else "")
            for name, each in contents.decisions.items()
        },
        failures={name: len(mode.failures) for name, mode in modes.items()},
    )


def changes(before: Digest, now: Digest) -> Iterator[tuple[str, str]]:
    """Each kind of change: a heading, and what it touched."""
    for word, these, those in (("opened", now, before), ("closed", before, now)):
        cases = [
            f"{a} ({mode})" for key, (a, mode) in these.cases.items() if key not in those.cases
        ]
        if cases:
            yield f"{counted(len(cases), 'case')} {word}", listed(cases)
    yield from _failures(before.failures, now.failures)
    for word, these, those in (("came into force", now, before), ("withdrawn", before, now)):
        if modes := [mode for rule, mode in these.rules.items() if rule not in those.rules]:
            yield f"{counted(len(modes), 'rule')} {word}", listed(dict.fromkeys(modes))
    changed = [
        f"{mode} from {before.strategies[mode]} to {strategy}"
        for mode, strategy in now.strategies.items()
        if before.strategies.get(mode, strategy) != strategy
    ]
    if changed:
        yield f"{counted(len(changed), 'decision')} changed", listed(changed, 2)
    for word, these, those in (("added", now, before), ("removed", before, now)):
        if modes := [mode for mode in these.failures if mode not in those.failures]:
            yield f"{counted(len(modes), 'mode')} {word}", listed(modes)


def _failures(before: dict[str, int], now: dict[str, int]) -> Iterator[tuple[str, str]]:
    """Besides new logs, an undone ingest or a new mapping may have moved the counts."""
    moves = Counter(now)
    moves.subtract(before)
    if moved := [f"{mode} {'−+'[n > 0]}{abs(n):,}" for mode, n in moves.most_common() if n]:
        net = moves.total()
        heading = counted(abs(net), "more failure" if net > 0 else "fewer failure")
        yield heading if net else "Failures sorted anew", listed(moved)
