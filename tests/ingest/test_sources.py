"""Synthetic files laid out as known systems lay theirs out, and the public ones as they came."""

import pytest

from rcm import RcmError
from rcm.jobs.ledger import undo
from rcm.jobs.status import status
from tests.store.plants import new_plant, put, rows, values

T0, T1 = "2024-03-05T14:00:00", "2024-03-05T15:00:00"


def test_sap_notifications(plant):
    text = (
        "Notification;Notifictn Type;Notif.Date;Description;Equipment;Description;Functional Loc.;"
        "Malfunct. start;Start Malfn (T);Breakdown;Breakdown dur.;System status\n"
        "100;M2;15.04.2024;Seal leaks;000123;Feed pump;A-1;13.04.2024;24:00:00;X;1,50;NOCO\n"
        "101;M1;16.04.2024;Paint;;Hall;A-2;00.00.0000;00:00:00;;0,00;OSNO\n"
    )
    put(plant, "work-orders", text)
    orders = plant.store.logs().work_orders
    assert rows(orders, "key", "asset", "time", "date_only", "type", "text", "downtime") == [
        ("100", "000123", "2024-04-14T00:00:00", False, "M2", "Seal leaks", 1.5),
        ("101", "A-2", "2024-04-16T00:00:00", True, "M1", "Paint", 0),
    ]
    assert (
        orders["columns"][0].items() >= {"Description (2)": "Feed pump", "Breakdown": "X"}.items()
    )


def test_sap_orders_take_actual_dates_before_plans(plant):
    text = (
        "Order\tOrder Type\tEquipment\tBas. start date\tActual start\t"
        "Total act.costs\tTotalPlnndCosts\n"
        "1\tPM01\tP1\t13.04.2024\t20.04.2024\t1.234,56\t9\n2\tPM02\tP1\t25.04.2024\t\t12,50-\t9\n"
    )
    put(plant, "work-orders", text)
    assert rows(plant.store.logs().work_orders, "time", "cost") == [
        ("2024-04-20T00:00:00", 1234.56),
        ("2024-04-25T00:00:00", -12.5),
    ]


def test_sap_measurements(plant):
    head = "MeasDocument,Measuring point,Date,Meas/TotCountrRdg   _,MeasPosition,Equipment\n"
    put(plant, "readings", head + "1,77,13.04.2024,4.5,DE bearing,P1\n")
    assert values(plant) == {("P1", "DE bearing", "2024-04-13T00:00:00"): 4.5}


def test_maximo_orders_are_keyed_by_site_and_number(plant):
    head = "WONUM,DESCRIPTION,SITEID,WORKTYPE,STATUS,REPORTDATE,FAILURECODE,ASSETNUM\n"
    line = "1001,Leak,{},CM,COMP,2024-03-05T09:00:00-05:00,PUMPS,P1\n"
    put(plant, "work-orders", head + line.format("N") + line.format("S"))
    assert rows(plant.store.logs().work_orders, "key", "id", "time", "mode") == [
        ("N/1001", "1001", T0, ""),
        ("S/1001", "1001", T0, ""),
    ]


@pytest.mark.parametrize(
    "head",
    [
        "Work Order,Work Type,Reported Date,Asset,Location",
        "Meldung,Typ,Meldungsdatum,Equipment,Techn. Platz",
    ],
)
def test_an_order_with_no_asset_is_about_its_location(plant, head):
    put(plant, "work-orders", f"{head}\n1,CM,2024-03-05,P1,Hall\n2,CM,2024-03-05,,Yard\n")
    assert rows(plant.store.logs().work_orders, "key", "asset") == [("1", "P1"), ("2", "Yard")]


def test_sap_notifications_in_spanish(plant):
    head = "Aviso;Equipo;Inicio avería;Hora in-avería;Duración parada\n"
    put(plant, "work-orders", head + "1;P1;13.04.2024;14:30:00;2,5\n")
    assert rows(plant.store.logs().work_orders, "time", "downtime") == [
        ("2024-04-13T14:30:00", 2.5)
    ]


def test_ignitions_own_table_has_a_column_for_each_type_and_a_code_for_quality(plant):
    text = (
        "tagid,intvalue,floatvalue,stringvalue,datevalue,dataintegrity,t_stamp\n"
        "1,,4.5,,,192,1709647200000\n2,7,,,,192,1709647200000\n1,,0,,,0,1709650800000\n"
    )
    put(plant, "readings", text, asset="P1")
    assert values(plant) == {("P1", "1", T0): 4.5, ("P1", "2", T0): 7, ("P1", "1", T1): None}


def test_a_quality_of_zero_is_no_gap_in_other_systems(plant):
    put(plant, "readings", f"asset,time,sensor,value,quality\nP1,{T0},flow,3,0\n")
    assert values(plant) == {("P1", "flow", T0): 3}


def test_a_failure_log_need_not_name_modes(plant):
    text = "asset,date\nP1,2024-03-05\n"
    with pytest.raises(RcmError, match="if the log has none, add --column mode="):
        put(plant, "failures", text)
    put(plant, "failures", text, columns={"mode": ""})
    assert rows(plant.store.logs().failures, "mode") == [("unspecified",)]


@pytest.mark.parametrize(("last", "date_only"), [("00:00", True), ("09:30", False)])
def test_a_log_of_nothing_but_midnights_gives_dates(plant, last, date_only):
    stamps = ["2024-03-05 00:00", "2024-03-09 00:00", f"2024-04-01 {last}"]
    put(plant, "work-orders", "asset,time\n" + "".join(f"P1,{stamp}:00\n" for stamp in stamps))
    assert list(plant.store.logs().work_orders["date_only"]) == [date_only] * 3


def test_orders_without_numbers_may_truly_repeat_and_keep_their_keys(plant):
    head, line = "Asset,Date,Short text,Cost\n", "A,2024-01-01,change tooth,{}\n"
    assert put(plant, "work-orders", head + line.format(5) * 2) == (2, 2, 0, 0)
    keys = list(plant.store.logs().work_orders["key"])
    assert put(plant, "work-orders", head + line.format(5) + line.format(6) * 2) == (3, 2, 1, 0)
    orders = plant.store.logs().work_orders
    assert (list(orders["key"][:2]), list(orders["cost"])) == (keys, [5, 6, 6])


def test_rows_of_one_order_are_versions_unless_they_are_about_different_things(plant):
    lines = ["7,P1,2024-01-01,seal,open", "7,P2,2024-01-01,seal,open", "7,P1,2024-01-01,seal,done"]
    assert put(plant, "work-orders", "\n".join(["id,asset,time,text,status", *lines])) == (
        3,
        2,
        1,
        0,
    )
    assert rows(plant.store.logs().work_orders, "key", "status") == [("7", "done"), ("7#2", "open")]


def test_pi_tags_with_system_states_are_counted_gaps(plant):
    text = (
        "Tag,Timestamp,Value\n"
        "P1.Flow.PV,05-Mar-24 14:00:00,3\nP1.Flow.PV,05-Mar-24 15:00:00,Shutdown\n"
        "P2.FLOW.PV,05-Mar-24 14:00:00,[-11059] No Good Data\nsinusoid,05-Mar-24 14:00:00,1\n"
    )
    with pytest.raises(RcmError, match="--tag-pattern or --tag-map"):
        put(plant, "readings", text)
    assert put(plant, "readings", text, tag_pattern="{asset}.{sensor}.*") == (4, 3, 0, 1)
    assert put(plant, "readings", text + "P2.Flow.PV,05-Mar-24 15:00:00,Shutdown\n") == (5, 1, 3, 1)
    assert values(plant) == {("P1", "Flow", T0): 3} | dict.fromkeys(
        [("P1", "Flow", T1), ("P2", "Flow", T0), ("P2", "Flow", T1)]
    )
    assert rows(plant.store.gaps()) == [
        ("Flow", "Shutdown", 2),
        ("Flow", "[-11059] No Good Data", 1),
    ]


def test_pi_pairs_of_time_and_value_with_a_tag_map(plant):
    tags = plant.folder / "tags.csv"
    tags.write_text("tag,asset,sensor\nFT101,P1,flow\nFT201,P2,flow\n", encoding="utf-8")
    text = f"Timestamp,FT101,Timestamp,ft201\n{T0},1,{T1},7\n{T1},2,,\n"
    assert put(plant, "readings", text, tag_map=tags) == (2, 2, 0, 0)
    assert values(plant) == {("P1", "flow", T0): 1, ("P1", "flow", T1): 2, ("P2", "flow", T1): 7}
    with pytest.raises(RcmError, match="'FT301' is in neither"):
        put(plant, "readings", f"time,FT301\n{T0},1\n", tag_map=tags)


def test_ignition_epoch_times_ignore_the_time_zone(tmp_path):
    plant = new_plant(tmp_path, timezone="America/Chicago")
    put(
        plant,
        "readings",
        "t_stamp,line/P1/amps\n1709647200000,4\n",
        tag_pattern="line/{asset}/{sensor}",
    )
    assert values(plant) == {("P1", "amps", T0): 4}


def test_greenbyte_names_its_turbine_and_zone_above_a_header_that_starts_with_a_hash(tmp_path):
    plant = new_plant(tmp_path, timezone="Europe/Madrid")
    top = "# Exported, with care.\n#\n# Turbine: Hill 1\n# Turbine type: X\n# Time zone: UTC\n#\n"
    put(plant, "readings", f"{top}# Date and time,Wind speed (m/s),Oil (°C)\n{T0},5.5,NaN\n")
    assert values(plant) == {
        ("Hill 1", "Wind speed (m/s)", T0): 5.5,
        ("Hill 1", "Oil (°C)", T0): None,
    }
    head = "Timestamp start,Timestamp end,Duration,Status,Code,Message\n"
    put(
        plant, "events", f"{top}{head}{T0},{T1},01:00:00,Stop,10,Low wind\n{T1},-,-,Stop,20,Icing\n"
    )
    assert rows(plant.store.logs().events, "asset", "time", "code", "end") == [
        ("Hill 1", T0, "Low wind", T1),
        ("Hill 1", T1, "Icing", None),
    ]


def test_the_asset_from_an_option_or_the_name_of_the_file(plant):
    text = f"time,flow\n{T0},1\n"
    put(plant, "readings", text, asset="P1")
    with pytest.raises(RcmError, match="--asset"):
        put(plant, "readings", text)
    put(plant, "readings", text, name="P2_march.csv", asset_from_name="{asset}_*")
    put(plant, "readings", text, name="P3_april.csv")
    assert [asset for asset, _, _ in values(plant)] == ["P1", "P2", "P3"]
    with pytest.raises(RcmError, match="names its own assets"):
        put(plant, "readings", f"asset,time,flow\nP4,{T0},1\n", asset="P1")


def test_columns_are_remembered_until_their_ingest_is_undone(plant):
    text = "Pomp,Moment,debiet,noot\nP1,{},1,x\n"
    put(plant, "readings", text.format(T0), columns={"asset": "pomp"}, ignore=("noot",))
    put(plant, "readings", text.format(T1))
    assert values(plant) == {("P1", "debiet", T0): 1, ("P1", "debiet", T1): 1}
    undo(plant, 2)
    undo(plant, 1)
    with pytest.raises(RcmError, match="no column for the asset"):
        put(plant, "readings", text.format(T0))


def test_states_are_told_from_text_among_numbers(plant):
    head = "asset,time,state,flow,dead\n"
    put(plant, "readings", f"{head}P1,{T0},Running,oops,Bad Input\nP2,{T0},Shutdown,1,Bad Input\n")
    put(plant, "readings", f"{head}P1,{T1}, RUNNING,oops,2\nP2,{T1},I/O Timeout,oops,3\n")
    assert list(values(plant).values()) == [
        *("Running", "Running", "Shutdown", None),
        *(None, None, 1, None),
        *(None, 2, None, 3),
    ]
    assert set(plant.store.logs().coverage.query("is_state")["sensor"]) == {"state"}


def test_numbers_with_units_are_not_taken_for_states(plant):
    lines = "".join(f"P{n},{T0},{n}.5 bar\n" for n in range(5))
    with pytest.raises(RcmError, match=r"'4\.5 bar'"):
        put(plant, "readings", "asset,time,pressure\n" + lines)


def test_a_bad_quality_is_a_gap_and_a_unit_is_no_asset(plant):
    text = f"time,tag,value,unit,quality\n{T0},p,2,bar,Good\n{T1},p,0,bar,Bad_NoComm\n"
    put(plant, "readings", text, asset="P1")
    assert list(values(plant).values()) == [2, None]


def test_of_two_values_for_one_moment_the_earlier_line_is_kept_as_rejected(plant):
    lines = [
        f"P1,{T0},1",
        f"P1,{T0},2",
        f"P1,{T1},3",
        f"P1,{T1},3",
        f"P1,{T1},Bad Input",
        f"P2,{T1},",
    ]
    assert put(plant, "readings", "\n".join(["asset,time,flow", *lines])) == (6, 2, 2, 2)
    assert list(values(plant).values()) == [2, 3]
    assert list(plant.store.rejected()["line"]) == [2, 7]


def test_downtime_is_stored_in_hours(plant):
    cells = ["90", "1:30", "1.5 h", "", "-1", "long"]
    lines = "".join(f"P{n},{T0},seal,{cell}\n" for n, cell in enumerate(cells))
    assert put(plant, "failures", "asset,time,mode,Downtime (min)\n" + lines) == (6, 4, 0, 2)
    assert rows(plant.store.logs().failures, "downtime") == [(1.5,), (1.5,), (1.5,), (None,)]


def test_a_column_of_flags_is_no_mode(plant):
    with pytest.raises(RcmError, match="no column for the mode"):
        put(plant, "failures", f"asset,time,failure\nP1,{T0},0\nP1,{T1},1\n")


def test_a_register_with_years_and_open_ends(plant):
    text = "Equipment,Class,Installed,Retired\nP1,Pump,2015,31.12.9999\nP2,pump,,\nTotal: 2\n"
    put(plant, "assets", text)
    assert rows(plant.store.logs().assets) == [
        ("P1", "Pump", "2015-01-01T00:00:00", None),
        ("P2", "Pump", None, None),
    ]


def test_the_public_exports_need_no_option(plant, public_data):
    exports = {
        "azure_hourly/PdM_telemetry.csv": ("readings", 43_200, 0),
        "azure_hourly/PdM_errors.csv": ("events", 211, 0),
        "azure_hourly/PdM_failures.csv": ("failures", 42, 0),
        "azure_hourly/PdM_maint.csv": ("maintenance", 208, 0),
        "azure_hourly/PdM_machines.csv": ("assets", 20, 0),
        "excavators.csv": ("work-orders", 5484, 1),
        "chillers/alert_events.csv": ("events", 1466, 0),
        "chillers/all_wo_with_code_component_events.csv": ("work-orders", 4249, 0),
    }
    for name, (kind, accepted, rejected) in exports.items():
        assert put(plant, kind, public_data / "exports" / name)[1:] == (accepted, 0, rejected)
    assert list(plant.store.rejected()["line"]) == [3454]
    assert status(plant).readings == 43_200 * 4
