from datetime import UTC, datetime, timedelta

import pytest

from rcm import RcmError
from rcm.jobs import ingest as job
from tests.store.plants import put

TEXT = "Pump;When;Fault\nP1;13.04.2024;seal\nP1;13.04.2024;seal\nP2;14.04.2024;seal\nP2;?;=1+1\n"
OPTIONS = ("--column", "asset=Pump", "--column", "time=When")


@pytest.fixture
def run(plant, rcm):
    return lambda *arguments: rcm("-C", plant.folder, *arguments)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "f.csv").write_text(TEXT, encoding="utf-8")
    return tmp_path / "f.csv"


def test_ingest_rejected_ledger_and_undo(run, path):
    done = run("ingest", "failures", path, *OPTIONS, "--format", "json")
    counts = {"rows": 4, "accepted": 2, "duplicates": 1, "rejected": 1, "number": 1}
    assert done.json() == [{"file": str(path)} | counts]
    assert "rcm rejected 1" in done.err
    (row,) = run("rejected", 1, "--format", "json").json()
    assert (row["line"], row["text"]) == (5, "P2;?;=1+1")
    assert run("status", "--format", "json").json().items() >= {"assets": 2, "failures": 2}.items()
    assert run("undo", 1).status == 0
    assert [row["undone"] for row in run("ledger", "--format", "json").json()] == [True]
    assert (run("undo", 1).status, run("rejected", 9).status) == (1, 1)


def test_a_dry_run_shows_the_reading_and_stores_nothing(run, path, plant):
    (shown,) = run("ingest", "failures", path, *OPTIONS, "--dry-run", "--format", "json").json()
    assert shown["columns"] == {"asset": "Pump", "time": "When", "mode": "Fault"}
    assert (shown["separator"], shown["date_order"], shown["accepted"]) == ("';'", "dmy", 2)
    assert "Fault" in run("ingest", "readings", path, *OPTIONS, "--dry-run").out
    wrong = run("ingest", "failures", path, *OPTIONS, "--date-order", "mdy", "--dry-run")
    assert (wrong.status, "time: When" in wrong.out, "cannot be read" in wrong.err) == (
        1,
        True,
        True,
    )
    assert plant.store.ledger().empty
    assert not list(plant.store.folder.glob("*"))


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--column", "Pump"], 2, "ROLE=NAME"),
        (["--column", "colour=Pump"], 1, "one of: asset, time"),
        (["--column", "asset=Fan"], 1, "one of: Pump, When, Fault"),
        ([*OPTIONS, "--timezone", "Mars"], 1, "not a time zone"),
        ([*OPTIONS, "--date-order", "dd"], 1, "dmy, mdy or ymd"),
        ([*OPTIONS, "--encoding", "klingon"], 1, "not an encoding"),
        ([*OPTIONS, "--header-line", "99"], 1, "no line 99"),
    ],
)
def test_wrong_options_name_the_choices(run, path, options, status, message):
    outcome = run("ingest", "failures", path, *options)
    assert (outcome.status, message in outcome.err) == (status, True), outcome.err


def test_a_refused_file_says_that_those_before_it_are_stored(run, path, plant):
    path.with_name("g.csv").touch()
    outcome = run("ingest", "failures", path.parent / "?.csv", *OPTIONS)
    assert (outcome.status, "before it" in outcome.err, len(plant.store.ledger())) == (1, True, 1)


def test_a_file_that_changes_while_it_is_read_is_refused(plant, path, monkeypatch):
    take = job.take
    monkeypatch.setattr(job, "take", lambda *a: (take(*a), path.write_bytes(b"more")))
    with pytest.raises(RcmError, match="changed while"):
        put(plant, "failures", path, columns={"asset": "Pump", "time": "When"})
    assert plant.store.ledger().empty


def test_status_judges_each_sensor_by_its_own_rhythm_and_gives_the_next_step(run, plant):
    assert "Next: rcm ingest failures" in run("status").out
    last = datetime.now(UTC) - timedelta(days=10)
    lines = [
        f"P1,{(last - n * step).isoformat()},{sensor},1\n"
        for sensor, step in (("online", timedelta(hours=1)), ("monthly", timedelta(days=30)))
        for n in range(3)
    ]
    put(plant, "readings", "asset,time,sensor,value\n" + "".join(lines))
    put(plant, "failures", "asset,time,mode\nPump 1,2024-01-01,seal\n")
    found = run("status", "--format", "json").json()
    assert (found["readings"], found["stale"], found["next_step"]) == (6, {"online": 1}, "rcm mine")
    assert "No readings for 1 asset with failures" in run("status").out
