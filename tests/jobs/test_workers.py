import threading
import time

import pandas as pd
import pytest

from rcm.prediction import study

pytestmark = pytest.mark.slow


def test_a_cluster_gives_the_same_rules_even_when_a_worker_is_killed(plant, monkeypatch):
    distributed = pytest.importorskip("distributed")
    rules, cases = plant.rules(), plant.predict()
    monkeypatch.setattr(study, "_VALUES_A_BATCH", 30_000)
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.LocalCluster(**options) as cluster:
        settings = f'[mining]\nscheduler = "{cluster.scheduler_address}"\n'
        (plant.path / "rcm.toml").write_text(settings, encoding="utf-8")
        killed = []

        def kill_a_busy_worker():
            deadline = time.monotonic() + 60
            while not killed and time.monotonic() < deadline:
                for nanny in list(cluster.workers.values()):
                    state = cluster.scheduler.workers.get(nanny.worker_address)
                    if state and state.processing and not killed:
                        nanny.process.process._process.kill()
                        killed.append(nanny.worker_address)
                time.sleep(0.01)

        killer = threading.Thread(target=kill_a_busy_worker)
        killer.start()
        plant.mine(horizon="14d", step="12h")
        killer.join()
        assert killed
        pd.testing.assert_frame_equal(plant.rules(), rules)
        pd.testing.assert_frame_equal(plant.predict(), cases)
