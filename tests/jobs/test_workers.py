import os
import signal
import threading
import time

import pandas as pd
import pytest

from rcm import RcmError
from rcm.jobs.models import findings_in_force
from rcm.jobs.plant import open_plant
from rcm.jobs.workers import workers
from rcm.prediction import modelling, study
from rcm.threads import CORES

pytestmark = pytest.mark.slow
TIMING = {"horizon": "14d", "step": "12h"}


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **options) as started:
        yield started


def use(cluster, plant):
    cluster.wait_for_workers(2, timeout=60)
    settings = f'[mining]\nscheduler = "{cluster.scheduler_address}"\n'
    (plant.path / "rcm.toml").write_text(settings, encoding="utf-8")


def add_modes(plant, count):
    """More modes, each with its own part of the failures."""
    failures = open_plant(plant.path).store.logs().failures[["asset", "time"]]
    more = (failures.sample(frac=0.8, random_state=n).assign(mode=f"m{n}") for n in range(count))
    pd.concat(more).to_csv(plant.path / "more.csv", index=False)
    plant.ingest("failures", plant.path / "more.csv")


def findings(plant):
    return findings_in_force(open_plant(plant.path))


def kill_a_busy_worker(cluster, killed):
    deadline = time.monotonic() + 60
    while not killed and time.monotonic() < deadline:
        for nanny in list(cluster.workers.values()):
            state = cluster.scheduler.workers.get(nanny.worker_address)
            if state and state.processing and state.has_what and not killed:
                nanny.process.process._process.kill()
                killed.append(nanny.worker_address)
        time.sleep(0.01)


@pytest.mark.parametrize("more_modes", [0, 3])
def test_a_cluster_gives_the_same_rules_even_when_a_worker_is_killed(
    cluster, plant, monkeypatch, more_modes
):
    if more_modes:
        add_modes(plant, more_modes)
        plant.mine(**TIMING)
        # Whole modes go to the workers, so none is looked into here.
        monkeypatch.setattr(modelling, "origins_of", None)
    expected, cases = findings(plant), plant.predict()
    monkeypatch.setattr(study, "_VALUES_A_BATCH", 30_000)
    use(cluster, plant)
    killed = []
    killer = threading.Thread(target=kill_a_busy_worker, args=(cluster, killed))
    killer.start()
    plant.mine(**TIMING)
    killer.join()
    assert killed
    assert findings(plant) == expected
    pd.testing.assert_frame_equal(plant.predict(), cases)


def test_a_task_that_kills_every_worker_gets_a_message(cluster, monkeypatch):
    monkeypatch.setattr(cluster.scheduler, "allowed_failures", 0)
    cluster.wait_for_workers(2, timeout=60)
    with workers(cluster.scheduler_address) as pool, pytest.raises(RcmError, match="memory"):
        list(pool.map(os._exit, [1]))


def test_modes_mined_together_get_the_rules_that_each_gets_alone(plant):
    add_modes(plant, 2 * CORES)
    plant.mine(**TIMING)
    together = findings(plant)
    plant.mine(["m1"], **TIMING)
    assert together["m1"].rules
    assert findings(plant) == together


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="sends a POSIX signal")
def test_ctrl_c_stops_the_modes_in_hand_and_stores_nothing(plant, monkeypatch):
    add_modes(plant, 2 * CORES)
    before, first, chosen = len(plant.models()), threading.Lock(), []

    def interrupt(*arguments, trainings_of=modelling.trainings_of):
        if first.acquire(blocking=False):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.5)
        return trainings_of(*arguments)

    monkeypatch.setattr(modelling, "trainings_of", interrupt)
    monkeypatch.setattr(modelling, "choose", lambda *arguments: chosen.append(arguments))
    with pytest.raises(KeyboardInterrupt):
        plant.mine(**TIMING)
    assert (chosen, len(plant.models())) == ([], before)
