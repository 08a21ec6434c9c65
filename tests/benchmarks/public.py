"""Where the public data sets and their yardsticks are."""

import os
import sys
from pathlib import Path

DATA = Path(os.environ.get("RCM_DATA", Path(__file__).parents[3] / "shared" / "data"))


def tool(name):
    """The path of a script that comes with the data."""
    path = DATA.parent / "tools" / name
    if not path.is_file():
        sys.exit(f"{path} is absent. Set RCM_DATA to the folder of the public data sets.")
    return path
