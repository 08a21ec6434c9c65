"""Opening a workspace."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rcm.errors import RcmError
from rcm.progress import progress
from rcm.settings import Settings, load_settings
from rcm.store.schema import HEAD, revision_of, upgrade
from rcm.store.store import Store

_LONGEST_WAIT = 1800  # seconds


@dataclass(frozen=True)
class Plant:
    folder: Path
    settings: Settings
    store: Store

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Be the workspace's only writer, waiting for any other. A holder may take it again."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / ".rcm.lock", is_singleton=True)
        try:
            lock.acquire(timeout=1)
        except Timeout:
            with progress("Waiting for another rcm command to finish"), suppress(Timeout):
                lock.acquire(timeout=_LONGEST_WAIT)
        if not lock.is_locked:
            raise RcmError(
                f"Another rcm command has been changing {self.folder} for "
                f"{_LONGEST_WAIT // 60} minutes. Try again when it has finished."
            )
        try:
            yield
        finally:
            lock.release()


def open_plant(folder: Path | str) -> Plant:
    """The workspace in `folder`, upgraded after a backup if an older release wrote it."""
    folder = Path(folder).resolve()
    if not (folder / "rcm.toml").is_file():
        raise RcmError(
            f"There is no workspace in {folder}: it has no rcm.toml. Make one with `rcm init`, "
            "or name its folder with `rcm -C DIR`."
        )
    settings = load_settings(folder / "rcm.toml")
    plant = Plant(folder, settings, Store(folder, settings.site.database))
    revision = revision_of(plant.store.database)
    if revision is None:
        _refuse_lost_records(plant)
    if revision != HEAD:
        with plant.lock():
            upgrade(plant.store.database)
    return plant


def _refuse_lost_records(plant: Plant) -> None:
    if any(plant.store.folder.glob("*.parquet")):
        raise RcmError(
            f"{plant.store.folder} holds readings, but their records are not in "
            f"{plant.store.database.name}. Restore it, correct `database` in rcm.toml, or make a "
            "new workspace and ingest the files again."
        )
