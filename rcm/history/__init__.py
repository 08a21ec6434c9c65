"""Logs and mappings to modes, failures, renewals, lives and observed time."""
