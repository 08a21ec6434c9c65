import pandas as pd
import pytest

from rcm import RcmError
from rcm.ingest.table import read_table
from tests.ingest.test_forms import workbook

EXPECTED = pd.DataFrame(
    {
        "id": ["007", "008", "009"],
        "day": ["2024-01-05", "2024-01-06", None],
        "shift": ["Day", "Night", "Day"],
        "heat": [1.5, None, 1200.0],
        "failed": [0, 1, 0],
    }
)
CLEAN = EXPECTED.to_csv(index=False)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        EXPECTED.to_csv().encode(),
        f"Trial 4\n\n{CLEAN}\nTotal,,,,1\n".replace(",", ";").replace(".", ",").encode("utf-16"),
        CLEAN.replace("Night,", "Night,Bad Input").replace(",,Day", ",?, DAY ").encode(),
        EXPECTED.to_parquet(),
        EXPECTED.to_json(orient="records", lines=True).encode(),
        workbook(Data=[list(EXPECTED), *EXPECTED.itertuples(index=False)]),
    ],
    ids=["clean", "index", "European", "tokens", "Parquet", "JSON Lines", "XLSX"],
)
def test_columns_are_typed_alike_in_every_form(tmp_path, content):
    (tmp_path / "table").write_bytes(content)
    pd.testing.assert_frame_equal(read_table(tmp_path / "table"), EXPECTED)


@pytest.mark.parametrize(
    ("text", "message"),
    [("a,b\n", "no rows"), ("a,b\n1,2\n1,2,3\n1,2\n", "line 3"), ("1,5.5\n2,6\n", "header")],
)
def test_a_table_is_not_read_in_part(tmp_path, text, message):
    (tmp_path / "table").write_text(text, encoding="utf-8")
    with pytest.raises(RcmError, match=message):
        read_table(tmp_path / "table")


def test_a_stray_word_among_measurements_is_a_gap(tmp_path):
    lines = [f"{n}.5,{n % 2}" for n in range(40)]
    (tmp_path / "table").write_text("\n".join(["heat,grade", *lines, "oops,top"]), encoding="utf-8")
    table = read_table(tmp_path / "table")
    assert (table["heat"].count(), table["heat"].max()) == (40, 39.5)
    assert set(table["grade"]) == {"0", "1", "top"}
