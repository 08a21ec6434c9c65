"""How often mining finds what was planted, and how often it finds what was not.

python -m tests.benchmarks.validity
"""

from concurrent.futures import ProcessPoolExecutor

from tests import plants
from tests.memory import MemoryPlant

# Not the seeds that the tests use.
CHANCE_SEEDS, PLANTED_SEEDS = range(1_000, 1_100), range(1_000, 1_030)


def any_rule(seed):
    return bool(MemoryPlant.of(plants.chance_plant(seed)).mine().finding.rules)


def recovered(seed):
    """Both sensors are used, and no condition is on anything else."""
    rules = MemoryPlant.of(plants.two_sensor_plant(seed)).mine().finding.rules
    used = {signal.source for rule in rules for signal in rule.signals}
    return used == {"vibration", "temperature"}


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        found = sum(pool.map(recovered, PLANTED_SEEDS))
        print(f"two-sensor symptom recovered exactly: {found} of {len(PLANTED_SEEDS)}", flush=True)
        found = sum(pool.map(any_rule, CHANCE_SEEDS))
        print(f"a rule in force on chance failures: {found} of {len(CHANCE_SEEDS)}")
