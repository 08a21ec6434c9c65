"""Simulated plants with known truth, for tests and benchmarks.

Each builder returns a `Simulation`: the logs are `.readings`, `.events`, `.failures`,
`.maintenance` and `.assets`; the truth is `.defects` and `.stops`. `write_exports` writes one as
files. Every plant has the one mode `MODE`, and its logs end at `END`.
"""

from dataclasses import replace
from datetime import datetime, timedelta

from rcm.simulation.description import AssetType, FailureMode, PlantDescription, Sensor
from rcm.simulation.exports import write_exports
from rcm.simulation.plant import simulate

END = datetime(2025, 1, 1)
MODE = "bearing"

FLOW = Sensor("flow", 120, 2, spread=4, load=25, at_rest=0, decimals=1)
CURRENT = Sensor("current", 60, 1, spread=2, drift=0.5, load=10, at_rest=0, start_up=15)
PRESSURE = Sensor("pressure", 6, 0.15, spread=0.2, drift=0.1, load=-0.4, at_rest=0.5)
VIBRATION = Sensor("vibration", 3, 0.25, spread=0.2, drift=0.1, load=0.2, at_rest=0, start_up=3)
TEMPERATURE = Sensor(
    "temperature", 60, 1, spread=1, drift=0.5, season=1.5, load=1, at_rest=20, settle_hours=4
)
NUISANCE = {"LOW-LEVEL": 6.0, "COMMS": 12.0}


def _plant(seed, sensors, mode, assets, years, reading_hours=6, nuisance=NUISANCE):
    """Pumps that stop a dozen times a year, trip as they fail, and are logged up to 12 h late."""
    pumps = AssetType(
        "pump",
        assets,
        "P-",
        tuple(sensors),
        (mode,),
        attributes={"area": ("north", "south")},
        stops_per_year=12,
        nuisance_alarms=nuisance,
    )
    description = PlantDescription(
        (pumps,), 365 * years, reading_hours, logging_delay_hours=(0, 12), trip_alarm="TRIP"
    )
    return simulate(description, seed, END)


def symptom_plant(seed, assets=20, years=2, reading_hours=6, **mode_changes):
    """Vibration rises by 5 over the 6 to 12 days before each of about 40 failures.

    `mode_changes` are fields of `FailureMode`, such as `at_risk=2` or `renewal_days=200`.
    """
    mode = FailureMode(MODE, 400, beta=1.3, symptoms={"vibration": 5}, pf_days=(6, 12))
    sensors = (VIBRATION, TEMPERATURE, FLOW, CURRENT, PRESSURE)
    return _plant(seed, sensors, replace(mode, **mode_changes), assets, years, reading_hours)


def two_sensor_plant(seed):
    """Vibration and temperature rise together before about 30 failures.

    Each rises alone, as far and for as long, about four times as often, and nothing follows.
    """
    symptoms, pf_days = {"vibration": 5, "temperature": 20}, (5, 9)
    pair = [
        replace(s, excursions_per_year=3, excursion=symptoms[s.name], excursion_days=pf_days)
        for s in (VIBRATION, TEMPERATURE)
    ]
    mode = FailureMode(MODE, 520, beta=1.3, symptoms=symptoms, pf_days=pf_days)
    return _plant(seed, [*pair, FLOW, CURRENT, PRESSURE], mode, assets=20, years=2)


def faint_wear_plant(seed):
    """Three sensors each move by little more than they wander, before about 100 failures."""
    sensors = [Sensor(name, 50, 3) for name in ("heat", "noise", "yield", "idle1", "idle2")]
    symptoms = {"heat": 4, "noise": 4, "yield": -4}
    mode = FailureMode(MODE, 300, beta=3, symptoms=symptoms, pf_days=(12, 14))
    return _plant(seed, [*sensors, FLOW], mode, assets=40, years=2)


def chance_plant(seed, assets=20, years=2):
    """About 50 failures that nothing foretells, among all that tempts a learner to a false rule.

    Sensors drift, follow the seasons and differ between assets, as do the failure rates.
    """
    sensors = [
        replace(s, spread=4 * s.noise, drift=3 * s.noise, season=3 * s.noise)
        for s in (VIBRATION, TEMPERATURE, FLOW, CURRENT, PRESSURE)
    ]
    sensors[0] = replace(sensors[0], level=8, excursions_per_year=3, excursion=4)
    return _plant(seed, sensors, FailureMode(MODE, 400, rate_spread=0.8), assets, years)


def alarm_only_plant(seed):
    """No sensors. The code OIL-LOW repeats for 3 to 6 days before each of about 40 failures."""
    mode = FailureMode(MODE, 400, beta=1.3, alarm="OIL-LOW", pf_days=(3, 6))
    return _plant(seed, (), mode, assets=20, years=2, nuisance=NUISANCE | {"OIL-LOW": 0.1})


def fleet(assets=200, years=2, sensors=10, seed=0):
    """Hourly readings of `sensors` sensors, five or more. The first two give warning."""
    named = [replace(VIBRATION, excursions_per_year=1, excursion=3), TEMPERATURE]
    named += [FLOW, CURRENT, PRESSURE]
    others = [
        Sensor(f"sensor{number}", 50, 2, spread=2, drift=1, season=number % 3, load=number % 4)
        for number in range(len(named) + 1, sensors + 1)
    ]
    symptoms = {"vibration": 4, "temperature": 8}
    mode = FailureMode(MODE, 500, beta=1.5, symptoms=symptoms, pf_days=(6, 12))
    return _plant(seed, named + others, mode, assets, years, reading_hours=1)


def write_fleet(simulation, folder, horizon="7d", step="6h"):
    """Write the logs with a task.toml that holds back the last third of the time for judging."""
    files = write_exports(simulation, folder)
    split = simulation.end - timedelta(days=simulation.description.days // 3)
    task = (
        f'horizon = "{horizon}"\nstep = "{step}"\nsplit = "{split:%Y-%m-%d}"\n'
        f'end = "{simulation.end:%Y-%m-%d}"\nmodes = ["{MODE}"]\n'
    )
    (folder / "task.toml").write_text(task, encoding="utf-8")
    return files
