import csv
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rcm.ingest.formats import open_sheet
from rcm.ingest.options import ReadOptions

CELLS = st.text('ab,;"\né', max_size=6)


@given(st.lists(st.tuples(CELLS, CELLS), max_size=12), st.integers(1, 200), st.sampled_from(",;"))
def test_what_the_csv_module_writes_is_read_back_with_its_lines(cells, block_bytes, separator):
    rows = [(f"P{number}", *row, "z") for number, row in enumerate(cells)]
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr("rcm.ingest.delimited.BLOCK_BYTES", block_bytes)
        patch.setattr("rcm.ingest.delimited._PIECE_BYTES", 30)
        path = Path(folder, "table.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=separator).writerows([("asset", "b", "c", "d"), *rows])
        chunks = list(open_sheet(path, ReadOptions(), {"asset"}).chunks())
        lines = path.read_text(encoding="utf-8").split("\n")
    assert [row for chunk in chunks for row in chunk.texts()] == rows
    starts = [lines[line - 1].split(separator)[0] for chunk in chunks for line in chunk.lines]
    assert starts == [row[0] for row in rows]
