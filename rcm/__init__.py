"""Readable failure rules from sensor logs and work orders, each tied to an RCM strategy."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Exported lazily, so that `rcm --help` does not wait for pandas, numba or scikit-learn.
_HOMES = {
    "RcmError": "rcm.errors",
    "SparcccClassifier": "rcm.mining.classifier",
    "Workspace": "rcm.jobs.workspace",
    "mine_rules": "rcm.mining.search",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rcm' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
