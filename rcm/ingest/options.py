"""What a user can say about how to read a file, and the limits on any file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

KINDS = ("readings", "events", "failures", "maintenance", "work-orders", "assets")

MAX_BYTES = 100 * 10**9
MAX_WORKBOOK_BYTES = 2 * 10**9  # unpacked; a workbook is held in memory whole
MAX_CELLS = 100_000_000  # in a sheet of a workbook, the empty ones included
MAX_COLUMNS = 20_000
MAX_LINE_BYTES = 2 * 10**6
MAX_LOG_ROWS = 20_000_000  # of any kind but readings, which alone are streamed
MAX_STATES = 1_000


@dataclass(frozen=True)
class ReadOptions:
    """Each is worked out from the file unless given. They match the options of `rcm ingest`."""

    columns: Mapping[str, str] = field(default_factory=dict)  # role to column; "" for none
    ignore: tuple[str, ...] = ()
    asset: str | None = None
    asset_from_name: str | None = None  # such as "{asset}_*.csv"
    tag_pattern: str | None = None  # such as "{asset}.{sensor}"
    tag_map: Path | str | None = None  # a table of tag, asset and perhaps sensor
    date_order: str | None = None  # dmy, mdy or ymd
    decimal: str | None = None
    timezone: str | None = None
    downtime_unit: str | None = None  # s, min, h or d
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header_line: int | None = None
