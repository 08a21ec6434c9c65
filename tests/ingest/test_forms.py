"""One small table, saved in the many ways that people and systems save it. All are synthetic."""

import gzip
import io
import json
from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

from rcm import RcmError
from rcm.ingest.paths import expand
from tests.store.plants import put, rows, values

CLEAN = (
    "asset,time,flow,temp °C\n"
    "007,2024-03-05 14:00:00,1234.5,20\n"
    "007,2024-03-25 00:00:00,0.25,\n"
    "Pump B,2024-03-25 09:30:00,-3,21.5\n"
)
EXPECTED = {
    ("007", "flow", "2024-03-05T14:00:00"): 1234.5,
    ("007", "temp °C", "2024-03-05T14:00:00"): 20,
    ("007", "flow", "2024-03-25T00:00:00"): 0.25,
    ("Pump B", "flow", "2024-03-25T09:30:00"): -3,
    ("Pump B", "temp °C", "2024-03-25T09:30:00"): 21.5,
}
HEADER, *LINES = CLEAN.splitlines(keepends=True)
FRAME = pd.read_csv(io.StringIO(CLEAN), dtype={"asset": str}, parse_dates=["time"])
LONG = FRAME.melt(["asset", "time"], var_name="Tag", value_name="Value").dropna()
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        for name, lines in sheets.items():
            sheet = book.add_worksheet(name)
            for number, line in enumerate(lines):
                sheet.write_row(number, 1, [None if cell != cell else cell for cell in line])
    return content.getvalue()


CELLS = [list(FRAME), *FRAME.itertuples(index=False)]
FORMS = {
    "clean": CLEAN,
    "no final newline": CLEAN.rstrip(),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "cp1252": CLEAN.encode("cp1252"),
    "UTF-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "decimal commas": EUROPEAN,
    "thousands": EUROPEAN.replace("1234,5", "1.234,5").replace("-3", "3-"),
    "quoted thousands": CLEAN.replace("1234.5", '"1,234.50"'),
    "sep line": "sep=;\n" + EUROPEAN,
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "spaces": CLEAN.replace(",", " , "),
    "case": CLEAN.replace("asset,time", "ASSET,Time Stamp")
    + LINES[2].replace("Pump B", " pump  b"),
    "title and footer": f"Pump log, north\nDate:,2024-04-01\n\n{CLEAN}\nTotal,,1231.75,\n3 rows\n",
    "padded title": f"Pump log,,,\n,,,\n{CLEAN},,,\n",
    "units": HEADER + ",UTC,m3/h,[°C]\n" + "".join(LINES),
    "remarks": FRAME.assign(Remarks="checked").to_csv(index=False),
    "empty rows": CLEAN.replace("\n", "\n\n"),
    "repeated header": HEADER.join(["", *LINES]),
    "trailing separators": HEADER + "".join(line.replace("\n", ",\n") for line in LINES),
    "blanks left off": CLEAN.replace("0.25,", "0.25"),
    "index column": FRAME.to_csv(),
    "framed": "-" * 30
    + "\n"
    + "".join(f"|{line.replace(',', '|')}|\n" for line in CLEAN.splitlines()),
    "split date and time": CLEAN.replace("time", "Date,Time").replace("5 ", "5,"),
    "long": LONG.to_csv(index=False),
    "JSON Lines": "".join(
        json.dumps({k: v for k, v in row.items() if v == v}, default=str) + "\n"
        for row in FRAME.to_dict("records")
    ),
    "Parquet": FRAME.to_parquet(),
    "Parquet, indexed and zoned": FRAME.set_index("time")
    .tz_localize("UTC")
    .tz_convert("Asia/Tokyo")
    .to_parquet(),
    "Parquet, long": LONG.astype({"Tag": "category", "Value": "float32"}).to_parquet(),
    "XLSX": workbook(Data=CELLS),
    "XLSX with extras": workbook(
        Notes=[["Read me"]], Data=[["Log"], [], *CELLS, [], ["Total", None, 9]]
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_readings(plant, form):
    assert put(plant, "readings", FORMS[form], name="export.dat")[3] == 0
    assert values(plant) == EXPECTED


@pytest.mark.parametrize(
    "form", ["CRLF", "thousands", "title and footer", "repeated header", "long"]
)
def test_blocks_make_no_difference(plant, small_blocks, form):
    assert put(plant, "readings", FORMS[form])[3] == 0
    assert values(plant) == EXPECTED


def test_an_xls_workbook_is_read(plant):
    path = Path(__file__).with_name("pumps.xls")
    assert put(plant, "readings", path) == (3, 3, 0, 0)
    assert values(plant) == EXPECTED


def test_a_workbook_with_two_tables_needs_its_sheet_named(plant):
    content = workbook(North=CELLS, South=[CELLS[0], ["P9", datetime(2024, 1, 1, 6), 1, 2]])
    with pytest.raises(RcmError, match="--sheet one of: North, South"):
        put(plant, "readings", content)
    assert put(plant, "readings", content, sheet="north") == (3, 3, 0, 0)
    assert put(plant, "readings", content, sheet="South") == (1, 1, 0, 0)
    next_month = workbook(North=CELLS, South=[CELLS[0], ["P9", datetime(2024, 2, 1, 6), 1, 2]])
    assert put(plant, "readings", next_month) == (1, 1, 0, 0)


def test_rejected_rows_keep_their_lines_past_quoted_newlines(plant, small_blocks):
    text = (
        "asset,time,text\n"
        'P1,2024-01-01,"a text that runs on for longer than one block of the file,\n'
        '\nand ""ends"""\n'
        "P1,soon,bad time\n"
        'P1,2024-01-02,"never closed\n'
        'P1,2024-01-03,12" pipe\n'
        "P1,2024-01-04,one,too many\n"
        'P1,2024-01-05,"fine"\n'
        "P1,2024-01-06,fine too\n"
    )
    assert put(plant, "work-orders", text) == (7, 4, 0, 3)
    assert rows(plant.store.rejected(), "line", "text") == [
        (5, "P1,soon,bad time"),
        (6, 'P1,2024-01-02,"never closed'),
        (8, "P1,2024-01-04,one,too many"),
    ]
    assert plant.store.logs().work_orders["columns"][0]["text"].endswith('file,\n\nand "ends"')


def test_ditto_marks_swallow_no_rows(plant):
    texts = ["seal", '"', "belt", '"', "fan"]
    lines = [f"P1,2024-01-0{day},{text}" for day, text in enumerate(texts, 1)]
    assert put(plant, "work-orders", "\n".join(["asset,time,text", *lines])) == (5, 3, 0, 2)


def test_codes_that_were_saved_as_numbers_do_not_split_an_asset(plant):
    for kind, asset in (("failures", "12"), ("maintenance", "12.0")):
        put(plant, kind, f"asset,time,mode\n{asset},2024-01-01,seal\n")
    assert list(plant.store.logs().maintenance["asset"]) == ["12"]


def test_a_row_cut_short_by_the_end_of_the_file_is_not_taken(plant):
    assert put(plant, "readings", CLEAN + "007,2024-03-26 00:00:00,12") == (4, 3, 0, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("".join(LINES), "looks like data"),
        (gzip.compress(CLEAN.encode())[:-12], "unfinished gzip"),
        (FORMS["XLSX"][:900], "not a workbook"),
        (FORMS["Parquet"][:-20], "as Parquet"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "--encoding"),
        ('asset,time,"flow\n' + "".join(LINES), "line 1: a quote is opened"),
        (CLEAN.replace("flow", ""), "column 3 has numbers and no name"),
        ("<html><table>", "save it as XLSX"),
        ('[{"asset": 1}]', "JSON Lines"),
        (HEADER + "x" * 2_100_000, "over 2 MB"),
        (",".join(f"c{n}" for n in range(20_001)), "limit is 20,000"),
        (CLEAN.replace("2024", "year", 2), "line 2: its time, 'year-03-05 14:00:00', is not"),
        (CLEAN.replace("asset", "thing"), "--column asset=NAME"),
        ("asset;time;flow\nP1;2024-01-01;1.234\n", "--decimal"),
        ('asset,time,flow\nP1,2024-01-01,"1,234"\n', "--decimal"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_a_file_that_cannot_be_read_is_refused_whole(plant, content, message):
    with pytest.raises(RcmError, match=rf"log\.csv.*{message}"):
        put(plant, "readings", content)
    assert plant.store.ledger().empty
    assert not list(plant.store.folder.glob("*"))


@pytest.mark.parametrize(
    ("limit", "kind", "content"),
    [
        ("rcm.ingest.formats.MAX_BYTES", "readings", CLEAN),
        ("rcm.ingest.stream.MAX_BYTES", "readings", FORMS["gzip"]),
        ("rcm.ingest.workbook.MAX_WORKBOOK_BYTES", "readings", FORMS["XLSX"]),
        ("rcm.ingest.workbook.MAX_CELLS", "readings", FORMS["XLSX"]),
        ("rcm.jobs.ingest_rows.MAX_LOG_ROWS", "work-orders", CLEAN),
    ],
    ids=["file", "unpacked", "workbook", "cells", "rows"],
)
def test_limits_on_size(plant, monkeypatch, limit, kind, content):
    monkeypatch.setattr(limit, 2)
    with pytest.raises(RcmError, match="the limit"):
        put(plant, kind, content)


def test_the_decimal_mark_is_settled_by_a_late_row(plant, small_blocks):
    early = "".join(f"P1;2024-01-{day:02};1.234\n" for day in range(1, 20))
    put(plant, "readings", f"asset;time;count\n{early}P1;2024-01-20;0,5\n")
    assert set(values(plant).values()) == {1234, 0.5}


def test_options_settle_what_the_file_cannot(plant):
    text = "a b c\nasset time поток\nP1 2024-01-01 1,234\n".encode("cp1251")
    put(
        plant,
        "readings",
        text,
        separator="space",
        encoding="cp1251",
        header_line=2,
        decimal="comma",
    )
    assert values(plant) == {("P1", "поток", "2024-01-01T00:00:00"): 1.234}


def test_folders_and_patterns_give_tables_in_order(tmp_path):
    for name in (
        "b.csv",
        "a.csv.gz",
        "old/c.XLSX",
        "~$c.xlsx",
        ".hidden.csv",
        "notes.md",
        "[1].csv",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [p.name for p in expand([tmp_path])] == ["[1].csv", "a.csv.gz", "b.csv", "c.XLSX"]
    assert [p.name for p in expand([tmp_path / "[1].csv", tmp_path / "*.csv"])] == [
        "[1].csv",
        "b.csv",
    ]
    with pytest.raises(RcmError, match="no file"):
        expand([tmp_path / "*.tsv"])


def test_a_merged_cell_serves_each_row_but_a_cost_is_paid_once(plant):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B1:E1", "Orders")
        sheet.write_row("B2", ["asset", "time", "text", "cost"])
        sheet.merge_range("B3:B5", "P1")
        sheet.merge_range("C3:C4", "2024-03-05")
        sheet.merge_range("E3:E4", "90")
        sheet.write_column("D3", ["seal", "shaft"])
        sheet.write_row("B6", [None, "2024-03-06", "nobody's"])
    assert put(plant, "work-orders", content.getvalue()) == (3, 2, 0, 1)
    assert sorted(rows(plant.store.logs().work_orders, "text", "asset", "time", "cost")) == [
        ("seal", "P1", "2024-03-05T00:00:00", 90),
        ("shaft", "P1", "2024-03-05T00:00:00", None),
    ]
