from datetime import date, datetime, timedelta

import pytest

from rcm import RcmError
from rcm.jobs.history import load_history
from rcm.jobs.plant import open_plant


@pytest.fixture
def folder(rcm, tmp_path):
    rows = ["asset,time,id,type,status,text,cost"]
    for n in range(12):
        when = date(2020, 1, 1) + timedelta(days=100 * n + n * n)
        rows.append(f'T1,{when},{n},CM,CLOSE,"Replace ""main"" engine",900')
        rows.append(f"T2,{when},{n + 50},CM,CLOSE,Ladder bent,20")
    rows.append("T1,2021-06-06,99,CM,CAN,Replace engine,0")
    (tmp_path / "orders.csv").write_text("\n".join(rows), encoding="utf-8")
    rcm("init", tmp_path)
    assert rcm("-C", tmp_path, "ingest", "work-orders", tmp_path / "orders.csv").status == 0
    return tmp_path


def test_accepting_the_proposals_turns_a_guessed_mode_into_a_fitted_one(rcm, folder):
    def run(*arguments):
        return rcm("-C", folder, *arguments, "--format", "json").json()

    (guessed,) = run("life")
    assert (guessed["mode"], guessed["failures"], guessed["beta"]) == ("engine", 12, None)
    assert guessed["mtbf_days"] > 0
    assert run("life", "--by", "cost")[0]["cost"] == 12 * 900
    assert len(run("orders", "--unmapped")) == 24

    proposed = rcm("-C", folder, "orders", "--propose").out
    (folder / "rcm.toml").write_text(proposed, encoding="utf-8")
    assert run("orders", "--unmapped") == []
    assert rcm("-C", folder, "orders", "--unmapped").err == "There are no such work orders.\n"
    assert run("life", "--mode", "engine")[0]["pattern"] == "wear-out"
    assert {row["taken_as"] for row in run("orders", "--mode", "Engine")} == {"failure-renewal"}


def test_the_table_sums_up_and_points_to_the_proposals(rcm, folder):
    shown = rcm("-C", folder, "orders")
    assert "cancelled" in shown.out
    assert "25 orders" in shown.err
    assert "--propose" in shown.err


def test_no_orders(rcm, tmp_path):
    rcm("init", tmp_path)
    assert rcm("-C", tmp_path, "orders", "--format", "json").json() == []
    assert "rcm ingest work-orders" in rcm("-C", tmp_path, "orders", "--propose").err


@pytest.mark.slow
def test_few_excavator_orders_replace_the_engine(rcm, tmp_path, public_data):
    rcm("init", tmp_path)
    rcm("-C", tmp_path, "ingest", "work-orders", public_data / "exports" / "excavators.csv")
    rows = rcm("-C", tmp_path, "orders", "--mode", "engine", "--format", "json").json()
    renewals = [row for row in rows if "renewal" in row["taken_as"] and not row["same_job_as"]]
    assert 8 <= len(renewals) <= 14


@pytest.mark.slow
def test_preventive_chiller_orders_renew_nothing(rcm, tmp_path, public_data):
    rcm("init", tmp_path)
    (file,) = (public_data / "exports" / "chillers").glob("all_wo*")
    rcm("-C", tmp_path, "ingest", "work-orders", file)
    rows = rcm("-C", tmp_path, "orders", "--format", "json").json()
    assert len(rows) > 4000
    assert not [row for row in rows if row["taken_as"] == "planned-renewal"]


def test_life_says_once_what_holds_for_several_guessed_modes(rcm, folder):
    more = folder / "more.csv"
    more.write_text("asset,time,type,text\nT1,2021-01-01,CM,Hose burst\n", encoding="utf-8")
    rcm("-C", folder, "ingest", "work-orders", more)
    shown = rcm("-C", folder, "life").out
    assert "engine, hose: The mode is guessed" in shown
    assert shown.split("\n")[0].split()[-1] == "guessed"


def test_an_override_that_names_no_order_stops_the_command(rcm, folder):
    toml = '[orders.override]\n"{}" = {{ taken_as = "ignored" }}'
    (folder / "rcm.toml").write_text(toml.format(990), encoding="utf-8")
    stopped = rcm("-C", folder, "life")
    assert stopped.status == 1
    assert "'990'" in stopped.err
    with pytest.raises(RcmError, match="'990'"):
        load_history(open_plant(folder), datetime(2021, 1, 1))
    (folder / "rcm.toml").write_text(toml.format(99), encoding="utf-8")
    assert len(load_history(open_plant(folder), datetime(2021, 1, 1)).orders) == 8
