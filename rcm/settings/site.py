"""The [site] table."""

from datetime import date, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, field_validator

from rcm.settings.section import Section


class SiteSettings(Section):
    name: str | None = None
    timezone: str = "UTC"
    observed_from: datetime | date | None = None
    # A PostgreSQL URL. It may hold a password, so no dump or message repeats it.
    database: str | None = Field(default=None, exclude=True, repr=False)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(
                f"{name!r} is not a time zone. Use an IANA name, such as Europe/Madrid or UTC."
            ) from None
        return name

    @field_validator("database")
    @classmethod
    def _postgresql(cls, url: str | None) -> str | None:
        if url is not None and not url.startswith(("postgresql:", "postgres:", "postgresql+")):
            raise ValueError("Write postgresql://USER@HOST/NAME, or leave it out to use rcm.db.")
        return url
