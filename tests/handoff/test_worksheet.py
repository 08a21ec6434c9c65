"""The FMEAs here are synthetic."""

import tomllib
import zipfile

import pytest
import xlsxwriter

from rcm.errors import RcmError
from rcm.ingest.options import ReadOptions
from rcm.ingest.table import read_table
from rcm.jobs.export import export
from rcm.jobs.ingest import ingest
from rcm.jobs.init import init
from rcm.jobs.plant import open_plant
from rcm.jobs.worksheet import worksheet
from rcm.report.worksheet import COLUMNS
from rcm.settings.modes import CurrentTask, ModeSettings

SETTINGS = """\
# Our site.
[modes.seal]  # the cartridge type
function = "=HYPERLINK(\\"http://example.invalid\\")"
effect = "- leaks <b>oil</b>\\nonto the floor"
cost_failure = 9000  # from finance
logged_as = ["007", "a; b"]
current_task = { strategy = "scheduled-discard", interval = "600d", statutory = true }

[site]
name = "Works"

[modes."Überdruck ventil"]
applies_to = { type = "pump", duty = ["critical", 2] }
consequence = "hidden-safety"
tolerable_unavailability = 0.015
testable = false
cost_inspection = 0
response_time = "0h"

[modes.bearing]
cost_planned = 1234.5
"""


@pytest.fixture
def folder(tmp_path):
    plant = init(tmp_path / "site")
    logs = {
        "assets": "asset,type,duty\nP-1,pump,critical\nP-2,pump,standby\nF-1,fan,critical\n",
        "failures": "asset,time,mode\nP-1,2024-01-05,bearing\nF-1,2024-02-05,bearing\n"
        "P-2,2024-03-05,seal\nF-1,2024-04-05,belt\n",
    }
    for kind, text in logs.items():
        (tmp_path / "log.csv").write_text(text, encoding="utf-8")
        ingest(plant, kind, tmp_path / "log.csv")
    (plant.folder / "rcm.toml").write_bytes(SETTINGS.encode())
    return plant.folder


def settings_text(folder):
    return (folder / "rcm.toml").read_bytes().decode()


def exported_rows(folder):
    path = export(open_plant(folder), "worksheet").path
    rows = read_table(path).astype(object).fillna("").to_dict("records")
    return {row["Failure mode"]: row for row in rows}


def book(path, *sheets):
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as workbook:
        for rows in sheets:
            sheet = workbook.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def read_csv(folder, text, write=False, **options):
    path = folder / "fmea.csv"
    path.write_text(text, encoding="utf-8")
    return worksheet(open_plant(folder), path, write, ReadOptions(**options))


def test_every_setting_has_a_column():
    keys = {f"current_task.{key}" for key in CurrentTask.model_fields}
    assert {c.key for c in COLUMNS} == keys | ModeSettings.model_fields.keys() - {"current_task"}


def test_an_unedited_worksheet_changes_nothing(folder, rcm):
    path = rcm("-C", folder, "export", "worksheet").out.strip()
    read = rcm("-C", folder, "worksheet", path, "--write")
    assert (read.err, settings_text(folder)) == ("rcm.toml says all this already.\n", SETTINGS)
    printed, before = tomllib.loads(read.out)["modes"], open_plant(folder).settings.modes
    for name in ("seal", "Überdruck ventil"):
        assert ModeSettings(**printed[name]) == before[name]


def test_the_worksheet_shows_the_decisions_and_holds_no_formula_or_link(folder):
    rows = exported_rows(folder)
    assert list(rows) == ["belt", "fan/bearing", "pump/bearing", "seal", "Überdruck ventil"]
    assert rows["seal"]["Function"] == '=HYPERLINK("http://example.invalid")'
    assert rows["seal"]["Failures logged"] == 1
    assert all(row["Recommended strategy"] and row["Reasons"] for row in rows.values())
    with zipfile.ZipFile(folder / "reports" / "worksheet.xlsx") as archive:
        cells = archive.read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in cells
    assert b"<hyperlink" not in cells


def test_a_second_export_leaves_the_first_alone(folder):
    names = [export(open_plant(folder), "worksheet").path.name for _ in range(2)]
    assert names == ["worksheet.xlsx", "worksheet-2.xlsx"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_edits_are_merged_and_all_else_is_kept(folder, newline):
    (folder / "rcm.toml").write_bytes(SETTINGS.replace("\n", newline).encode())
    rows = exported_rows(folder)
    rows["seal"] |= {"Cost of failure": 12000, "Current interval": "18 months", "Effect": ""}
    rows["fan/bearing"] |= {"Consequence": "Non operational"}
    rows["new"] = dict.fromkeys(rows["seal"], "") | {"Failure mode": "Impeller", "MTBF": "4 years"}
    edited = book(
        folder / "edited.xlsx", [list(rows["seal"]), *(r.values() for r in rows.values())]
    )

    unwritten = worksheet(open_plant(folder), edited)
    assert settings_text(folder) == SETTINGS.replace("\n", newline)
    assert unwritten.remarks == ("seal: blank here, and kept in rcm.toml: effect.",)
    worksheet(open_plant(folder), edited, write=True)
    expected = SETTINGS.replace("9000", "12000").replace("600d", "548d") + (
        '\n[modes."fan/bearing"]\nconsequence = "non-operational"\n'
        '\n[modes.Impeller]\nmtbf = "1460d"\n'
    )
    assert settings_text(folder) == expected.replace("\n", newline)
    assert worksheet(open_plant(folder), edited).changes == ()


def test_an_fmea_with_a_title_block_merged_cells_and_a_row_for_each_cause(folder):
    fmea = [
        ["Process FMEA"],
        ["Prepared", "2024"],
        [],
        [
            *("Equipment", "Component", "Function", "Potential Failure Mode"),
            *("Potential Effect(s) of Failure", "Sev", "Potential Cause(s)", "Consequence"),
            "MTBF (hours)",
        ],
        ["Pumps", "Casing", "Hold pressure", "Crack", "Spray", 9, "Frost", "S", 43800],
        ["", "", "", "", "Flooding", 7, "Hammer"],
        ["", "", "", "Wear", "Low flow", 3, "Grit", "Operational"],
        ["", "Shaft", "", "Wear", "Noise", 3, "Grit", "n/a"],
        ["Fan", "", "Move air", "BEARING", "Stops", 5, "Grease"],
        ["P-2", "", "", "Seal", "Drips", 2, "Idle"],
    ]
    ratings = [["Score", "Meaning"], [10, "Hazardous"]]
    read = worksheet(open_plant(folder), book(folder / "fmea.xlsx", ratings, fmea), write=True)
    pumps = {"applies_to": {"type": "pump"}}
    casing = pumps | {"function": "Hold pressure"}
    assert read.tables == {
        "Crack": casing | {"effect": "Spray; Flooding", "consequence": "safety", "mtbf": "1825d"},
        "Casing Wear": casing | {"effect": "Low flow", "consequence": "operational"},
        "Shaft Wear": pumps | {"effect": "Noise"},
        "fan/bearing": {"function": "Move air", "effect": "Stops"},
        "P-2/Seal": {"applies_to": {"asset": "P-2"}, "effect": "Drips", "logged_as": ["Seal"]},
    }
    assert read.remarks[0] == "Columns not read: Sev, Potential Cause(s)."
    assert open_plant(folder).settings.modes["Crack"].consequence == "safety"


def test_a_plain_list_of_modes_fills_nothing_down(folder):
    read = read_csv(folder, "mode,function,consequence\nbelt,Drive the fan,O\nrotor,,E\n")
    assert read.tables["rotor"] == {"consequence": "environmental"}


@pytest.mark.parametrize(
    ("answers", "consequence"),
    [
        ("N,Y,N,Y", "safety"),
        ("N,N,Y,Y", "environmental"),
        ("N,N,N,Y", "operational"),
        ("N,N,N,N", "non-operational"),
        ("Y,N,Y,N", "hidden-safety"),
        ("Y,N,N,Y", "hidden-economic"),
        ("Y,,,", None),
        ("N,,,N", None),
    ],
)
def test_yes_or_no_columns_give_a_consequence_only_where_they_settle_it(
    folder, answers, consequence
):
    text = f"Failure mode,Hidden?,Safety,Environment,Operational\nvalve,{answers}\n"
    assert read_csv(folder, text).tables["valve"].get("consequence") == consequence


def test_numbers_and_durations_as_people_write_them(folder):
    text = (
        "Failure Mode;Failure cost;PM cost (k€);P-F interval;Current task;PM frequency;"
        "Tolerable unavailability\nbelt;€ 20.000,50;1,5;1,5 weeks;CBM;Quarterly;2 %\n"
    )
    assert read_csv(folder, text).tables["belt"] == {
        "current_task": {"strategy": "on-condition", "interval": "91d"},
        "cost_failure": 20000.5,
        "cost_planned": 1500,
        "pf_interval": "252h",
        "tolerable_unavailability": 0.02,
    }


def test_a_column_of_scores_is_not_taken_for_consequences(folder):
    read = read_csv(folder, "Failure mode,Effect,Consequence\nbelt,Stops,4\nrotor,Shakes,2\n")
    assert read.tables["belt"] == {"effect": "Stops"}
    assert read.remarks == ("Columns not read: Consequence.",)


def test_an_interval_needs_a_strategy_from_the_sheet_or_from_before(folder):
    read = read_csv(folder, "mode,PM interval\nseal,1y\nbelt,30d\n", write=True)
    task = open_plant(folder).settings.modes["seal"].current_task
    assert (task.strategy, task.interval.days, task.statutory) == ("scheduled-discard", 365, True)
    assert read.remarks == ("belt: its interval is not read, as no current strategy is given.",)


def test_columns_can_be_named(folder, rcm):
    (folder / "a.csv").write_text("Ausfallart,Folge\nbelt,Stillstand\n", encoding="utf-8")
    command = ("-C", folder, "worksheet", folder / "a.csv")
    assert "--column mode=HEADING" in rcm(*command).err
    named = ("--column", "mode=Ausfallart", "--column", "effect=folge", "--format", "json")
    assert rcm(*command, *named).json() == [{"mode": "belt", "effect": "Stillstand"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mode,consequence\nbelt,safty\n", "line 2, column 'consequence': 'safty' is not one of"),
        ("mode,consequence\na,safety\nb,hidden\n", "line 3, .*hidden-safety, hidden-economic"),
        ("mode,mtbf\nbelt,400\n", "line 2, column 'mtbf': '400' is not a duration"),
        ("mode,horizon\nbelt,3m\n", "'3m' is not a duration"),
        ("mode,horizon\nbelt,0d\n", "line 2, column 'horizon': '0d' cannot be right"),
        ("mode,cost_failure\nbelt,high\n", "'high' is not a number"),
        ("mode,cost_failure\nbelt,-5\n", "line 2, column 'cost_failure': '-5' cannot be right"),
        ("mode,mtbf\nbelt,1y\nBelt,2y\n", "line 3, .*differs from '1y', .*line 2"),
        ("mode,effect\nbelt,Stops\n,Burns\n", "line 3: it has no failure mode"),
        ("mode,applies to\nbelt,type =\n", "names no assets"),
        ("mode,logged as\nbelt,007\n", "both logged as '007'"),
        ("mode,statutory\nbelt,yes\n", "line 2, .*a statutory task must be named"),
        ("mode,effect\n", "names no failure mode"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(folder, text, message):
    with pytest.raises(RcmError, match=message):
        read_csv(folder, text, write=True)
    assert settings_text(folder) == SETTINGS


@pytest.mark.parametrize(
    "settings",
    [
        '[modes]\nbelt.effect = "a"  # why\n',
        '[modes]\nbelt = { effect = "a" }  # why\n',
        '[modes.belt]\neffect = "a"  # why\n[modes.belt.current_task]\nstrategy = "redesign"\n',
        '\ufeff[modes.Belt]\neffect = "a"  # why',
    ],
)
def test_any_way_of_writing_a_table_is_merged_into(folder, settings):
    (folder / "rcm.toml").write_text(settings, encoding="utf-8")
    read_csv(folder, "mode,horizon,current strategy\nbelt,1w,RTF\nrotor,1d,\n", write=True)
    belt, rotor = open_plant(folder).settings.modes.values()
    assert (belt.effect, belt.horizon.days, belt.current_task.strategy) == (
        "a",
        7,
        "run-to-failure",
    )
    assert rotor.horizon.days == 1
    assert "# why" in settings_text(folder)
