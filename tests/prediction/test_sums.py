from datetime import timedelta

import numpy as np
import pytest

from rcm.jobs.models import read_model, write_model
from rcm.mining.sample import Column, Sample
from rcm.mining.sums import _fitted
from tests import plants
from tests.memory import MemoryPlant

SPLIT = plants.END - timedelta(days=200)


@pytest.fixture(scope="module")
def worn():
    simulation = plants.faint_wear_plant(1)
    plant = MemoryPlant.of(simulation)
    return simulation, plant, plant.mine(until=SPLIT)


def test_faint_symptoms_are_added_up_each_its_own_way_and_nothing_else(worn):
    finding = worn[2].finding
    ((check,),) = (rule.checks for rule in finding.rules)
    weights = [1, *(weight for weight, _ in check.condition.term.plus)]
    rising = {
        signal.source: weight * check.condition.sign > 0
        for signal, weight in zip(check.signals, weights, strict=True)
    }
    assert rising == {"heat": True, "noise": True, "yield": False}
    assert finding.backtest.f1 > finding.single_threshold.f1 + 0.03


def test_a_stored_sum_raises_cases_before_later_failures(worn):
    simulation, plant, model = worn
    stored = read_model(write_model(model))
    assert stored.finding.rules == model.finding.rules
    later = simulation.failures.query("time > @SPLIT")
    paired = later.merge(plant.cases(stored, SPLIT), on="asset")
    warned = (paired["time"] - paired["opened"]).between(timedelta(0), timedelta(days=14))
    assert warned.sum() >= 0.9 * len(later) > 10


def test_one_plain_symptom_is_not_given_up_for_a_sum():
    symptoms = {"vibration": 5, "temperature": 2}
    plant = MemoryPlant.of(plants.symptom_plant(0, assets=40, symptoms=symptoms))
    assert [rule.sources for rule in plant.mine().finding.rules] == [("vibration",)]


def test_a_sensor_is_not_added_to_itself():
    random, rising = np.random.default_rng(0), np.linspace(3, 0, 8)
    failing, healthy = random.normal(size=(2, 60, 8)) + rising, random.normal(size=(2, 500, 8))

    def fitted(*sources):
        columns = [Column(name, source) for name, source in zip("ab", sources, strict=True)]
        return _fitted(Sample.of(columns, failing, healthy), "ab")

    assert set(fitted("x", "y").term.columns) == {"a", "b"}
    assert fitted("x", "x") is None
