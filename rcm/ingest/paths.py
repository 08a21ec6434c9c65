"""The files that folders and patterns stand for."""

import glob
from collections.abc import Iterable
from pathlib import Path

from rcm.errors import RcmError

_SUFFIXES = {
    ".csv",
    ".tsv",
    ".txt",
    ".xlsx",
    ".xlsm",
    ".xls",
    ".ods",
    ".parquet",
    ".jsonl",
    ".ndjson",
}


def expand(paths: Iterable[Path | str]) -> list[Path]:
    """Each file once, in the order given; those of a folder or pattern in order of name."""
    return list(dict.fromkeys(file for path in paths for file in _files(Path(path))))


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if path.is_dir():
        found = [file for file in path.rglob("*") if _is_table(file.relative_to(path))]
    else:  # Windows shells leave patterns to the program, and Path.glob takes no absolute one.
        found = [Path(name) for name in glob.glob(str(path), recursive=True)]  # noqa: PTH207
    files = sorted(f for f in found if f.is_file() and not f.name.startswith("~$"))
    if not files and path.is_dir():
        raise RcmError(f"{path} holds no table ({', '.join(sorted(_SUFFIXES))}). Check its name.")
    if not files:
        raise RcmError(f"There is no file {path}. Check its name.")
    return files


def _is_table(path: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.parts)
    return not hidden and Path(path.name.lower().removesuffix(".gz")).suffix in _SUFFIXES
