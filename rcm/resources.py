"""Where the templates, data files and migrations are."""

from pathlib import Path
from typing import Literal


def resource(folder: Literal["templates", "data", "alembic"]) -> Path:
    """A wheel holds these folders inside the package; a checkout holds them beside it."""
    package = Path(__file__).parent
    inside = package / folder
    return inside if inside.is_dir() else package.parent / folder
