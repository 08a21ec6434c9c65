"""The [site] table."""

from datetime import date, datetime

from rcm.settings.section import Section


class SiteSettings(Section):
    name: str | None = None
    timezone: str = "UTC"
    observed_from: datetime | date | None = None
