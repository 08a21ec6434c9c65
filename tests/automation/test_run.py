import json
import os
import sys

import pandas as pd
import pytest

from rcm.automation import inbox
from rcm.jobs import run as running
from rcm.jobs.init import init
from rcm.jobs.run import run, runs
from rcm.jobs.verdicts import case_log, record_verdict
from tests.automation.sites import DAY, MINED, TODAY


@pytest.fixture
def no_report(monkeypatch):
    """Drawing the report is most of a small run, and is not what these tests are about."""
    monkeypatch.setattr(running, "report", lambda *_: None)


def outcomes(result):
    return {file.file: file.outcome for file in result.files}


def test_a_cycle_from_the_inbox_to_the_report_and_then_one_with_nothing_new(site, rcm, webhooks):
    [hook] = webhooks(1)
    site.deliver()
    first = rcm("-C", site.folder, "run")
    assert (first.status, first.err) == (0, "")
    assert f"readings/{TODAY:%Y-%m-%d}.csv: {len(site.rows('readings')):,} new rows" in first.out
    page = site.folder / first.out.splitlines()[-1]
    assert all(asset in page.read_text(encoding="utf-8") for asset in site.at_risk)
    assert set(hook.titles) == {
        f"water works: {asset} is at risk of bearing failure" for asset in site.at_risk
    }

    key = case_log(site.plant).key[0]
    record_verdict(site.plant, key, "confirmed", "pitted")
    second = rcm("-C", site.folder, "run", "--format", "json").json()
    assert (second["files"], second["new_cases"], second["open_cases"]) == ([], [], 2)
    assert len(hook.messages) == 2
    assert case_log(site.plant).set_index("key").note[key] == "pitted"
    log = rcm("-C", site.folder, "runs", "--format", "json").json()
    assert [(r["status"], r["files"], r["notified"]) for r in log] == [(0, 3, 2), (0, 0, 0)]
    assert len(site.plant.store.models.all()) == 1


@pytest.mark.usefixtures("no_report")
def test_only_the_new_rows_of_a_file_that_grew_are_taken(site):
    site.drop("readings/log.csv", site.rows("readings", until=TODAY - DAY))
    run(site.plant)
    path = site.drop("readings/log.csv", site.rows("readings"))
    [file] = run(site.plant).files
    assert (file.accepted, file.rejected, path.exists()) == (2 * 12, 0, True)


@pytest.mark.usefixtures("no_report")
def test_a_cut_file_waits_and_bad_ones_are_set_aside_while_the_rest_go_in(site, rcm, monkeypatch):
    monkeypatch.setattr(inbox, "SETTLE_SECONDS", 0)
    site.deliver()
    os.utime(site.drop("failures/cut.csv", f"asset,time,mode\nP-101,{TODAY},bea"))
    site.drop("failures/bad.csv", "asset,time,mode\nP-101,last Tuesday,bearing\n")
    site.drop("loose.csv", "asset,time\n")
    done = rcm("-C", site.folder, "run", "--format", "json")
    found = {file["file"]: file["outcome"] for file in json.loads(done.out)["files"]}
    assert done.status == 3
    assert [found.pop(name) for name in ("failures/cut.csv", "failures/bad.csv", "loose.csv")] == [
        *("waiting", "set-aside", "set-aside")
    ]
    assert list(found.values()) == ["ingested"] * 3
    aside = site.folder / "inbox" / "set-aside" / "failures"
    assert "last Tuesday" in (aside / "bad.csv").read_text(encoding="utf-8")
    assert "line 2" in (aside / "bad.csv.reason.txt").read_text(encoding="utf-8")
    assert "Set aside failures/bad.csv: bad.csv, line 2" in done.err
    assert set(site.plant.store.logs().failures["mode"]) == {"bearing"}
    assert run(site.plant).status == 0


@pytest.mark.usefixtures("no_report")
def test_each_outage_is_told_once_even_while_it_catches_up(site, webhooks, monkeypatch):
    [hook] = webhooks(1)

    def stale_titles():
        return [title for title in hook.titles if "stale" in title]

    assert run(site.plant).status == 3
    site.deliver(until=MINED + 9 * DAY)
    assert run(site.plant).status == 3
    assert stale_titles() == ["water works: the readings are stale"]
    site.deliver(after=MINED + 9 * DAY)
    assert run(site.plant).status == 0
    monkeypatch.setattr(running, "_now", lambda: TODAY + 3 * DAY)
    assert run(site.plant).status == 3
    assert len(stale_titles()) == 2


@pytest.mark.usefixtures("no_report")
def test_a_notification_is_tried_again_only_where_it_failed_and_leaks_no_secret(
    site, rcm, webhooks
):
    working, broken = webhooks(2)
    broken.down = True
    site.deliver()
    first = rcm("-C", site.folder, "run")
    assert (first.status, "Could not notify address 2" in first.err) == (3, True)
    broken.down = False
    assert run(site.plant).status == 0
    assert len(working.titles) == 2
    assert broken.titles == working.titles
    written = [path.read_bytes() for path in site.folder.rglob("*") if path.is_file()]
    for content in (*written, (first.out + first.err).encode()):
        assert broken.secret.encode() not in content


def test_a_report_that_fails_stops_no_notification(current, webhooks, monkeypatch):
    [hook] = webhooks(1)
    monkeypatch.setattr(running, "report", lambda *_: 1 / 0)
    result = run(current.plant)
    assert (result.status, len(hook.messages)) == (1, 2)
    assert runs(current.plant).problems[0][0].startswith("Could not write the report")


def test_an_empty_workspace_runs_and_clears_up_after_a_killed_report(tmp_path, rcm):
    (init(tmp_path).folder / "reports" / ".report.html.123.tmp").touch()
    done = rcm("-C", tmp_path, "run")
    assert (done.status, "No rule is in force" in done.out) == (0, True), done.err
    assert [path.name for path in (tmp_path / "reports").iterdir()] == ["report.html"]


@pytest.mark.parametrize("log", ["failures", "readings"])
@pytest.mark.usefixtures("no_report")
def test_an_export_with_no_rows_is_not_a_bad_file(site, log):
    site.drop(f"{log}/quiet-day.csv", pd.DataFrame(columns=site.rows(log).columns))
    assert outcomes(run(site.plant)) == {f"{log}/quiet-day.csv": "ingested"}


def test_the_schedule_names_this_workspace(site, rcm):
    shown = rcm("-C", site.folder, "schedule", "systemd", "--every", "6h")
    assert 'water works" "run"' in shown.out
    assert "systemctl --user enable --now rcm-water-works-" in shown.err


@pytest.mark.usefixtures("no_report")
def test_a_good_file_is_not_set_aside_when_the_database_is_full(site, monkeypatch):
    def full(connection, *_):
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
        connection.exec_driver_sql("CREATE TABLE filler AS SELECT zeroblob(9000000)")

    path = site.drop("failures/new.csv", site.rows("failures"))
    with monkeypatch.context() as patch:
        patch.setattr("rcm.store.files.NewFiles.enter", lambda _, *given: full(*given))
        result = run(site.plant)
    assert (result.status, path.exists()) == (1, True)
    assert "disk is full" in result.problems[0]
    assert outcomes(run(site.plant)) == {"failures/new.csv": "ingested"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.usefixtures("no_report")
def test_a_file_name_that_is_not_text_can_be_set_aside_and_listed(tmp_path, rcm):
    path = init(tmp_path).folder / "inbox" / "readings" / os.fsdecode(b"b\xe9d.csv")
    path.write_text("x,y\n1,2\n", encoding="utf-8")
    os.utime(path, (0, 0))
    assert rcm("-C", tmp_path, "run").status == 3
    assert b"Set aside readings/b" in rcm("-C", tmp_path, "runs").out.encode()
