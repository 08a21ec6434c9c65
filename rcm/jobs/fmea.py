"""From the rows of an FMEA to modes: merged cells, repeated rows, and a name for each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rcm.errors import RcmError
from rcm.history.results import History
from rcm.ingest.vocabulary import name_key
from rcm.jobs.fmea_cells import QUESTIONS, Cell, Entry, Fmea
from rcm.settings.section import fold

Cells = dict[str, Cell]

_PROSE = ("function", "effect", "task")


@dataclass(frozen=True)
class _Subject:
    """What a row is about."""

    mode: str
    part: str  # the items that the register does not know
    owner: str  # the type or asset that it does
    attribute: str  # "type" or "asset", for the owner


def modes_of(fmea: Fmea, history: History, known: Sequence[str], path: Path) -> dict[str, Cells]:
    """Each mode's cells, under the name in `known` where it has one."""
    merged_cells = "functional_failure" in fmea.keys or any(e.items for e in fmea.entries)
    entries = list(_filled_down(fmea.entries) if merged_cells and fmea.entries else fmea.entries)
    for entry in entries:
        if entry.cells and not entry.mode and not merged_cells:
            raise RcmError(f"{path}, line {entry.line}: it has no failure mode. Give it a name.")
    entries = [entry for entry in entries if entry.mode]
    if not entries:
        raise RcmError(f"{path} names no failure mode. Give each a row beneath the headings.")
    assets = {fold(name): name for name in history.assets.index}
    types = {_singular(name): name for name in history.assets["type"].unique() if name}
    subjects = [_subject(entry, assets, types) for entry in entries]
    spelling = {fold(name): name for name in known}
    modes: dict[str, Cells] = {}
    for entry, subject, name in zip(entries, subjects, _names(subjects, history), strict=True):
        is_new = fold(name) not in spelling
        cells = modes.setdefault(spelling.setdefault(fold(name), name), {})
        implied = _scope(subject, name, f"{path}, line {entry.line}") if is_new else {}
        for key, cell in (implied | _with_consequence(entry.cells)).items():
            cells[key] = _joined(key, cells[key], cell) if key in cells else cell
    return modes


def _filled_down(entries: Sequence[Entry]) -> Iterator[Entry]:
    """A merged cell is blank below its first row. It ends where a cell to its left changes."""
    above = entries[0]
    for entry in entries:
        items, same = [], True
        for item, earlier in zip(entry.items, above.items, strict=True):
            items.append(item or (earlier if same else ""))
            same = same and fold(items[-1]) == fold(earlier)
        cells = dict(entry.cells)
        if same and "function" in above.cells:
            cells.setdefault("function", above.cells["function"])
        same = same and _text(cells, "function") == _text(above.cells, "function")
        mode = entry.mode or (above.mode if same else "")
        yield (above := replace(entry, mode=mode, items=tuple(items), cells=cells))


def _text(cells: Cells, key: str) -> str:
    return cells[key].text if key in cells else ""


def _singular(name: str) -> str:
    return name_key(name).removesuffix("s") or fold(name)


def _subject(entry: Entry, assets: dict[str, str], types: dict[str, str]) -> _Subject:
    owner, parts = ("", ""), []
    for item in filter(None, entry.items):
        if fold(item) in assets:
            owner = assets[fold(item)], "asset"
        elif _singular(item) not in types:
            parts.append(item)
        elif owner[1] != "asset":
            owner = types[_singular(item)], "type"
    return _Subject(entry.mode, " ".join(parts), *owner)


def _names(subjects: Sequence[_Subject], history: History) -> Iterator[str]:
    """A mode's own name where that is enough; else `Seal wear`, `pump/wear` or `pump/Seal wear`."""
    parts: dict[tuple[str, str], set[str]] = defaultdict(set)
    owners: dict[str, set[str]] = defaultdict(set)
    for subject in subjects:
        parts[subject.owner, fold(subject.mode)].add(fold(subject.part))
        owners[fold(subject.mode)].add(subject.owner)
    modes = {fold(name): mode for name, mode in history.modes.items()}
    register = history.assets.assign(asset=history.assets.index)
    for subject in subjects:
        name, owner = subject.mode, subject.owner
        if len(parts[owner, fold(name)]) > 1:
            name = f"{subject.part} {name}".strip()
        shared = len(owners[fold(subject.mode)]) > 1 or fold(f"{owner}/{name}") in modes
        if owner and fold(name) in modes:
            covered = register.loc[modes[fold(name)].observed["asset"], subject.attribute]
            # The mode that has the name keeps it, unless it covers other assets too.
            shared = bool((covered != owner).any())
        yield f"{owner}/{name}" if owner and shared else name


def _scope(subject: _Subject, name: str, place: str) -> Cells:
    """What the item says of a mode that is new to the workspace."""
    if not subject.owner:
        return {}
    values: dict[str, Any] = {"applies_to": {subject.attribute: subject.owner}}
    if subject.attribute == "asset" and name.startswith(f"{subject.owner}/"):
        values["logged_as"] = [name.removeprefix(f"{subject.owner}/")]
    return {key: Cell(subject.owner, value, place) for key, value in values.items()}


def _with_consequence(cells: Cells) -> Cells:
    """The cells with the yes-or-no questions turned into a consequence, where they settle one."""
    answers = {key: cells[key].value for key in QUESTIONS if key in cells}
    kept = {key: cell for key, cell in cells.items() if key not in answers}
    if not answers:
        return kept
    named = cells["consequence"].value if "consequence" in cells else None
    harmless = answers.get("safety") is False and not answers.get("environmental")
    if answers.get("safety") or answers.get("environmental"):
        named = named if named == "hidden-safety" else next(filter(answers.get, QUESTIONS[2:]))
    elif named is None and (answers.get("operational") or (harmless and "operational" in answers)):
        named = "operational" if answers["operational"] else "non-operational"
    if (answers.get("hidden") or answers.get("evident") is False) and (named or harmless):
        harmful = named in ("safety", "environmental", "hidden-safety")
        named = "hidden-safety" if harmful else "hidden-economic"
    place = cells[next(iter(answers))].place
    return kept | ({"consequence": Cell(named, named, place)} if named else {})


def _joined(key: str, first: Cell, second: Cell) -> Cell:
    """One mode may have several rows, as it does when each cause has its own."""
    if key in _PROSE:
        if f"; {fold(second.text)}; " in f"; {fold(first.text)}; ":
            return first
        text = f"{first.text}; {second.text}"
        return Cell(text, text, first.place)
    if isinstance(first.value, list):
        return replace(first, value=list(dict.fromkeys(first.value + second.value)))
    if first.value != second.value:
        raise RcmError(
            f"{second.place}: {second.text!r} differs from {first.text!r}, given for the same mode "
            f"in {first.place}. Make them agree, or give the two modes different names."
        )
    return first
