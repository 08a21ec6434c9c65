"""Kills, a full disk and two writers: after one more try, the workspace is as if undisturbed.

RCM_TEST_KILLS sets the number of kills.
"""

import multiprocessing
import os
import random
import signal
import time
from contextlib import suppress

import pytest

from rcm import RcmError
from rcm.ingest import delimited
from rcm.jobs.ingest import ingest
from rcm.jobs.ledger import undo
from rcm.jobs.plant import open_plant
from rcm.store import compaction
from tests.store.plants import DATABASES, everything, new_plant, put, rows
from tests.store.test_readings import hourly, parquet_files

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")
PROCESSES = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
with suppress(AttributeError):
    PROCESSES.set_forkserver_preload(["rcm.jobs.ingest", "rcm.jobs.ledger", "pytest", "hypothesis"])


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    events = "".join(f"P1,2024-01-01 00:{n % 60:02},E{n}\n" for n in range(1500))
    texts = [
        ("readings", hourly(range(0, 150)) + "P1,never,1,1\n"),
        ("events", "asset,time,code\n" + events),
        ("readings", hourly(range(100, 250), ["P1", "P3"])),
    ]
    for number, (_, text) in enumerate(texts):
        (folder / f"{number}.csv").write_text(text, encoding="utf-8")
    return [(kind, folder / f"{number}.csv") for number, (kind, _) in enumerate(texts)]


def ingest_all(folder, exports):
    """In several chunks to a file, and with a merge of files on the way."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_BYTES", 5000)
        patch.setattr(compaction, "_FAN", 2)
        for kind, path in exports:
            ingest(open_plant(folder), kind, [path])


def state(folder):
    plant = open_plant(folder)
    ledger = rows(plant.store.ledger(), "number", "rows", "accepted", "duplicates", "rejected")
    return everything(plant), ledger, rows(plant.store.rejected())


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, exports):
    plant = new_plant(tmp_path_factory.mktemp("undisturbed"))
    ingest_all(plant.folder, exports)
    return state(plant.folder)


def assert_recovers(plant, exports, undisturbed):
    ledger = state(plant.folder)[1]
    assert ledger == undisturbed[1][: len(ledger)]
    ingest_all(plant.folder, exports)
    with plant.store.database.transaction() as connection:
        known = set(connection.exec_driver_sql("SELECT name FROM readingfile").scalars())
    assert {path.name for path in parquet_files(plant)} == known
    assert state(plant.folder) == undisturbed
    return len(ledger)


def work(folder, exports, started, disk_bytes=None):
    if disk_bytes:
        import resource

        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (disk_bytes, disk_bytes))
    started.wait()
    try:
        ingest_all(folder, exports)
    except (OSError, RcmError):  # Both reach the user as a message.
        os._exit(3)
    except KeyboardInterrupt:
        os._exit(4)


def start(folder, exports, count=1, **options):
    started = PROCESSES.Barrier(count + 1)
    processes = [
        PROCESSES.Process(target=work, args=(folder, exports, started), kwargs=options)
        for _ in range(count)
    ]
    for process in processes:
        process.start()
    started.wait(60)
    return processes


@pytest.mark.slow
def test_killing_an_ingest_at_any_point_loses_nothing(tmp_path, exports, undisturbed):
    (process,) = start(new_plant(tmp_path / "timed").folder, exports)
    began = time.perf_counter()
    process.join()
    duration, chance = time.perf_counter() - began, random.Random(0)
    kills, stored = int(os.environ.get("RCM_TEST_KILLS", "12")), []
    for number in range(kills):
        plant = new_plant(tmp_path / str(number), DATABASES[number % len(DATABASES)])
        (process,) = start(plant.folder, exports)
        time.sleep(duration * (number + chance.random()) / kills)
        with suppress(ProcessLookupError):
            os.kill(process.pid, signal.SIGINT if number % 5 == 4 else signal.SIGKILL)
        process.join(60)
        assert process.exitcode is not None
        stored.append(assert_recovers(plant, exports, undisturbed))
    print("kills after 0 to 3 files:", [stored.count(files) for files in range(4)])
    assert min(stored) < len(exports)


@pytest.mark.slow
@pytest.mark.parametrize("room", [1_000, 20_000, None], ids=["readings", "journal", "database"])
def test_a_full_disk_stores_nothing_by_halves(tmp_path, exports, undisturbed, room):
    plant = new_plant(tmp_path)
    room = room or (tmp_path / "rcm.db").stat().st_size + 4096
    (process,) = start(plant.folder, exports, disk_bytes=room)
    process.join(60)
    assert process.exitcode == 3
    assert assert_recovers(plant, exports, undisturbed) < len(exports)


@pytest.mark.slow
def test_two_at_once_store_each_file_once(plant, exports, undisturbed):
    for process in start(plant.folder, exports, count=2):
        process.join(60)
        assert process.exitcode == 0
    assert state(plant.folder) == undisturbed


def test_a_sweep_that_was_cut_short_is_finished_by_the_next(plant, exports, undisturbed):
    ingest_all(plant.folder, exports[:1])
    plant.store.readings()  # While there may be a reader, merged files are kept.
    ingest_all(plant.folder, exports)
    with plant.store.database.transaction() as connection:
        query = "SELECT name FROM readingfile WHERE retired IS NOT NULL"
        (plant.store.folder / connection.exec_driver_sql(query).scalars().first()).unlink()
    assert_recovers(plant, exports, undisturbed)


def test_an_undo_that_fails_changes_nothing(plant, monkeypatch):
    put(plant, "readings", hourly(range(5)))
    put(plant, "readings", hourly(range(3, 8)))
    before = state(plant.folder), set(parquet_files(plant))
    monkeypatch.setattr("rcm.store.undo._forget_unused_names", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        undo(plant, 1)
    assert (state(plant.folder), set(parquet_files(plant))) == before


def test_the_lock_can_be_taken_again_by_its_holder(plant):
    with plant.lock(), open_plant(plant.folder).lock():
        assert put(plant, "readings", hourly([0])) == (2, 2, 0, 0)
