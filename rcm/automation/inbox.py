"""The inbox: which files are new, which are still being copied, and setting one aside.

A file that has been taken stays where it is, since whatever wrote it may add to it.
"""

import gzip
import itertools
import os
import shutil
import time
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rcm.settings.section import keyword

SET_ASIDE = "set-aside"
SETTLE_SECONDS = 2.0  # a file that changes within this time is being written
STALL_SECONDS = 300.0  # a file that ends abruptly is given this long for its copy to resume

_WORKING_PREFIXES = (".", "~$")
_WORKING_ENDINGS = (".part", ".partial", ".filepart", ".tmp", ".crdownload", "~")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Arrival:
    path: Path
    name: str  # within the inbox, with forward slashes
    size: int
    modified_ns: int

    @property
    def kind(self) -> str:
        """The folder that it was put in; empty if it lies loose in the inbox."""
        folder, slash, _ = self.name.partition("/")
        return str(keyword(folder)) if slash else ""

    @property
    def stamp(self) -> str:
        """Changes whenever the file does."""
        return f"{self.size}:{self.modified_ns}"

    def age_seconds(self) -> float:
        # A file server's clock may run ahead of ours.
        return abs(time.time() - self.modified_ns / 1e9)

    def has_changed(self) -> bool:
        return _arrival(self.path, self.name) != self


def list_inbox(inbox: Path) -> list[Arrival]:
    """The users' files, oldest first, so that a later export corrects an earlier one."""
    found = []
    for folder, folders, files in os.walk(inbox, followlinks=True):
        folders[:] = [name for name in folders if name != SET_ASIDE and not _is_working(name)]
        paths = (Path(folder, name) for name in files if not _is_working(name))
        found += [_arrival(path, valid_text(path.relative_to(inbox).as_posix())) for path in paths]
    return sorted(filter(None, found), key=lambda arrival: (arrival.modified_ns, arrival.name))


def sort_arrivals(
    arrivals: Sequence[Arrival], taken: Mapping[str, str]
) -> tuple[list[Arrival], list[Arrival]]:
    """Of the files whose stamp is not in `taken`: those ready, and those still being copied."""
    new = [arrival for arrival in arrivals if taken.get(arrival.name) != arrival.stamp]
    if any(arrival.age_seconds() < SETTLE_SECONDS for arrival in new):
        time.sleep(SETTLE_SECONDS)
    ready: list[Arrival] = []
    copying: list[Arrival] = []
    for arrival in new:
        stalled = arrival.age_seconds() < STALL_SECONDS and _ends_abruptly(arrival.path)
        (copying if stalled or arrival.has_changed() else ready).append(arrival)
    return ready, copying


def set_aside(inbox: Path, arrival: Arrival, reason: str) -> Path:
    """Move the file under set-aside/, with the reason beside it, and replace nothing there."""
    wanted = inbox / SET_ASIDE / arrival.path.relative_to(inbox)
    wanted.parent.mkdir(parents=True, exist_ok=True)
    # A second file of one name goes in a folder of its own: its name may name its asset.
    numbered = (wanted.parent / str(number) / wanted.name for number in itertools.count(2))
    place = next(path for path in itertools.chain([wanted], numbered) if not path.exists())
    place.parent.mkdir(exist_ok=True)
    note = place.with_name(f"{place.name}.reason.txt")
    note.write_text(f"{reason}\n", encoding="utf-8")
    shutil.move(arrival.path, place)
    return place


def valid_text(text: str) -> str:
    """A file's name need not be valid text, which whatever is printed or logged must be."""
    return text.encode(errors="backslashreplace").decode()


def _is_working(name: str) -> bool:
    """Whether it is a program's own file, or a download that has not got its real name yet."""
    name = name.lower()
    return name.startswith(_WORKING_PREFIXES) or name.endswith(_WORKING_ENDINGS + _SYSTEM_FILES)


def _arrival(path: Path, name: str) -> Arrival | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return Arrival(path, name, status.st_size, status.st_mtime_ns)


def _ends_abruptly(path: Path) -> bool:
    """Whether the file lacks the ending that its format gives a whole one."""
    try:
        with path.open("rb") as file:
            head = file.read(512)
            file.seek(max(0, file.seek(0, os.SEEK_END) - 4))
            tail = file.read()
    except OSError:
        return True  # Windows locks a file that is being copied
    if head.startswith(b"PK\x03\x04"):
        return not zipfile.is_zipfile(path)
    if head.startswith(b"PAR1"):
        return tail != b"PAR1"
    if head.startswith(b"\x1f\x8b"):
        return _gzip_is_cut(path)
    is_text = b"\0" not in head or head.startswith((b"\xff\xfe", b"\xfe\xff"))
    return is_text and not tail.endswith((b"\n", b"\r", b"\n\0"))


def _gzip_is_cut(path: Path) -> bool:
    try:
        with gzip.open(path) as file:
            file.seek(0, os.SEEK_END)
    except (EOFError, OSError, zlib.error) as error:
        return isinstance(error, EOFError)
    return False
