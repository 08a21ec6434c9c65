"""What the engineer says in rcm.toml."""

from rcm.settings.file import Settings, load_settings

__all__ = ["Settings", "load_settings"]
