"""Making a workspace."""

from pathlib import Path

from rcm.jobs.plant import Plant, open_plant
from rcm.resources import resource
from rcm.store.tables import LOG_TABLES


def init(folder: Path | str) -> Plant:
    """Make a workspace in `folder`, or complete one. Nothing that is there is changed."""
    folder = Path(folder)
    inboxes = [f"inbox/{kind}" for kind in ("readings", *LOG_TABLES)]
    for name in ("readings", "reports", *inboxes):
        (folder / name).mkdir(parents=True, exist_ok=True)
    if not (folder / "rcm.toml").exists():
        (folder / "rcm.toml").write_bytes((resource("data") / "rcm.toml").read_bytes())
    return open_plant(folder)
