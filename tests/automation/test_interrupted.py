"""Whatever stops a run, one more leaves the workspace as an undisturbed run would have.

RCM_KILLS sets how many runs are killed.
"""

import multiprocessing
import os
import random
import sys
import time

import pytest

from rcm.jobs.run import run, runs
from rcm.jobs.verdicts import case_log
from tests.automation.sites import DAY, MINED, mined_site

pytestmark = pytest.mark.slow

CHILD = """
import contextlib, io, sys
from rcm.cli.app import main
if most_bytes is not None:
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
sys.argv, sys.stdout, sys.stderr = ["rcm", "-C", folder, "run"], io.StringIO(), io.StringIO()
import rcm.jobs.run
ready.send(None)
try:
    main()
except SystemExit:
    ready.send(sys.stderr.getvalue())
    raise
"""


@pytest.fixture(scope="module")
def start():
    """Start `rcm run` in another process, and return once it has loaded its libraries."""
    context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
    if sys.platform != "win32":
        context.set_forkserver_preload(["rcm.jobs.run", "rcm.cli.app"])

    def started(site, most_bytes=None):
        ours, theirs = context.Pipe()
        names = {"folder": str(site.folder), "most_bytes": most_bytes, "ready": theirs}
        process = context.Process(target=exec, args=(CHILD, names))
        process.start()
        assert ours.poll(120)
        ours.recv()
        process.said = ours
        return process

    return started


@pytest.fixture(scope="module")
def waiting(tmp_path_factory):
    """A site with overlapping exports and a bad file in its inbox."""
    site = mined_site(tmp_path_factory.getbasetemp()).copy(tmp_path_factory.mktemp("w") / "site")
    site.deliver(until=MINED + 100 * DAY)
    site.deliver(after=MINED + 80 * DAY)
    site.drop("events/bad.csv", "asset,time,code\nP-101,never,TRIP\n")
    return site


@pytest.fixture(scope="module")
def undisturbed(waiting, start, tmp_path_factory):
    """The state that one run leaves, and the seconds that it takes."""
    site = waiting.copy(tmp_path_factory.mktemp("u") / "site")
    process, began = start(site), time.monotonic()
    process.join()
    assert process.exitcode == 3
    return state(site), time.monotonic() - began


def state(site):
    store = site.plant.store
    logs = store.logs()
    traces = store.readings().read(list(site.truth.assets.asset), ["flow", "vibration"])
    files = {
        path.relative_to(site.folder).as_posix(): path.name.endswith(".csv") and path.read_bytes()
        for folder in ("inbox", "reports")
        for path in (site.folder / folder).rglob("*")
    }
    return {
        "logs": [getattr(logs, log).to_csv() for log in ("events", "failures", "coverage")],
        "readings": [(t.times.tobytes(), t.values.tobytes()) for t in traces.values()],
        "ledger": store.ledger()[["number", "content_hash", "rows", "accepted"]].to_csv(),
        "cases": case_log(site.plant).to_csv(),
        "models": [(model.in_force, model.body) for model in store.models.all()],
        "files": files,
    }


def finish(site):
    """Check that no report is half written, and run once more."""
    for page in (site.folder / "reports").glob("*.html"):
        assert page.read_text(encoding="utf-8").rstrip().endswith("</html>")
    assert run(site.plant).status in (0, 3)
    return state(site)


def test_a_run_killed_at_any_moment(waiting, undisturbed, start, tmp_path):
    expected, seconds = undisturbed
    count, chance, killed = int(os.environ.get("RCM_KILLS", 3)), random.Random(0), 0
    for number in range(count):
        site = waiting.copy(tmp_path / str(number))
        process = start(site)
        process.join(seconds * (number + chance.random()) / count)
        process.kill()
        process.join()
        killed += process.exitcode != 3
        assert finish(site) == expected, f"kill {number}"
    print(f"{killed} of {count} runs were killed before they finished")
    assert killed


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("most_bytes", [0, 20_000])
def test_a_full_disk(waiting, undisturbed, start, tmp_path, most_bytes):
    site = waiting.copy(tmp_path / "site")
    process = start(site, most_bytes)
    process.join()
    assert process.exitcode == 1
    assert process.said.poll()
    assert "free space" in process.said.recv()
    assert finish(site) == undisturbed[0]


def test_two_runs_at_once(waiting, undisturbed, start, tmp_path):
    site = waiting.copy(tmp_path / "site")
    with site.plant.lock():
        both = [start(site), start(site)]
    for process in both:
        process.join()
    assert sorted(process.exitcode for process in both) == [0, 3]
    assert state(site) == undisturbed[0]
    assert [len(keys) for keys in runs(site.plant).new_cases] == [2, 0]
