from datetime import datetime

from rcm.jobs.ledger import undo
from rcm.jobs.status import status
from tests.store.plants import everything, put, rows

FILES = {
    "assets": "asset,type,in_service,out_of_service\n"
    "P1,pump,2020-01-01,2024-03-01\nP2,fan,2024-02-20,\n",
    "events": "asset,time,code,end\n"
    "P1,2024-01-31 23:00,E1,2024-02-01 01:00\nP1,2024-02-02 00:00,E1,\n",
    "failures": "asset,time,mode,renews,downtime\n"
    "P1,2024-01-05,seal,no,2.5\nP1,2024-02-05,seal,,\n",
    "maintenance": "asset,time,mode,position\nP1,2024-02-01,seal,left\nP1,2024-02-06,seal,\n",
    "work-orders": "asset,time,id,cost\nP1,2024-01-07,7,10\nP1,2024-02-07,8,\n",
    "readings": "asset,time,flow,heat\n"
    "P1,2024-01-30,1,\nP1,2024-01-31,2,\nP1,2024-02-01,2,\nP1,2024-02-02,3,9\n",
}


def fill(plant):
    for kind, text in FILES.items():
        put(plant, kind, text)


def test_empty_logs_have_the_columns_and_types_of_full_ones(plant):
    empty = plant.store.logs()
    fill(plant)
    for name, frame in vars(plant.store.logs()).items():
        assert len(frame) == 2
        assert frame.dtypes.to_dict() == getattr(empty, name).dtypes.to_dict()


def test_nothing_later_than_until_shows(plant):
    fill(plant)
    logs = plant.store.logs(until=datetime(2024, 2, 1))
    assert rows(logs.assets) == [("P1", "pump", "2020-01-01T00:00:00", None)]
    assert rows(logs.events) == [("P1", "2024-01-31T23:00:00", False, "E1", None)]
    assert rows(logs.failures) == [("P1", "2024-01-05T00:00:00", True, "seal", "", False, 2.5)]
    assert rows(logs.maintenance) == [("P1", "2024-02-01T00:00:00", True, "seal", "left")]
    assert rows(logs.work_orders, "key", "cost") == [("7", 10.0)]
    assert rows(logs.coverage, "sensor", "last", "count") == [("flow", "2024-02-01T00:00:00", 3)]


def test_the_same_files_again_change_nothing(plant):
    fill(plant)
    before = everything(plant), rows(plant.store.ledger())
    for kind, text in FILES.items():
        count = text.count("\n") - 1
        assert put(plant, kind, text, name="copy.csv") == (count, 0, count, 0)
    assert (everything(plant), rows(plant.store.ledger())) == before


def test_a_file_that_grew_gives_only_its_new_rows(plant):
    for kind, text in FILES.items():
        count = text.count("\n") - 1
        put(plant, kind, "".join(text.splitlines(keepends=True)[:-1]))
        assert put(plant, kind, text) == (count, 1, count - 1, 0)


def test_undoing_every_ingest_leaves_an_empty_workspace(plant):
    empty = everything(plant)
    fill(plant)
    for number in (3, 6, 1, 2, 5, 4):
        undo(plant, number)
    assert everything(plant) == empty
    assert status(plant).assets == 0
    assert put(plant, "failures", FILES["failures"]) == (2, 2, 0, 0)


def test_an_order_exported_again_is_updated_in_place_until_that_is_undone(plant):
    head = "asset,time,id,status\n"
    put(plant, "work-orders", head + "P1,2024-01-07,7,open\nP1,2024-01-08,8,open\n")
    assert put(plant, "work-orders", head + "P1,2024-01-09,7,done\nP1,2024-01-08,8,open\n") == (
        2,
        1,
        1,
        0,
    )
    put(plant, "work-orders", head + "P1,2024-01-09,7,cancelled\n")

    def statuses():
        return dict(rows(plant.store.logs().work_orders, "key", "status"))

    assert statuses() == {"7": "cancelled", "8": "open"}
    undo(plant, 3)
    assert statuses() == {"7": "done", "8": "open"}
    undo(plant, 1)  # The second file held order 8 too.
    assert statuses() == {"7": "done", "8": "open"}
    undo(plant, 2)
    assert statuses() == {}


def test_a_second_register_changes_only_its_own_columns(plant):
    put(plant, "assets", "asset,type,power,line\nP1,pump,7.5,007\nP2,fan,3,008\n")
    put(plant, "assets", "Asset,Power,Duty\n p1 ,11,critical\n")
    assert rows(plant.store.logs().assets, "asset", "type", "power", "line", "Duty") == [
        ("P1", "pump", 11, "007", "critical"),
        ("P2", "fan", 3, "008", ""),
    ]
