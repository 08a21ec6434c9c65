"""`rcm life` and `rcm strategy`, from files to printed rows."""

from datetime import date, timedelta

import pytest
from pytest import approx

from tests.reliability.test_weibull import FAILURES, SUSPENSIONS

SETTINGS = """
[site]
observed_from = 2015-01-01
[modes.seal]
consequence = "operational"
cost_failure = 10000
cost_planned = 1000
{}
[modes.trip]
consequence = "hidden-safety"
mtbf = "10y"
tolerable_unavailability = 0.01
"""


def after(days):
    return date(2015, 1, 1) + timedelta(days=days)


@pytest.fixture(scope="module")
def workspace(rcm, tmp_path_factory):
    """Each asset lives once, and runs 10 hours a day."""
    folder, ages = tmp_path_factory.mktemp("plant"), list(enumerate(FAILURES + SUSPENSIONS))
    logs = {
        "assets": [
            "asset,in_service,out_of_service",
            *(f"A{n},{after(0)},{after(a)}" for n, a in ages),
        ],
        "failures": ["asset,time,mode", *(f"A{n},{after(a)},seal" for n, a in ages[:8])],
        "readings": [
            "asset,time,Hours",
            *(f"A{n},{after(t)},{500 + 10 * t}" for n, a in ages for t in (0, a)),
        ],
    }
    rcm("init", folder)
    for kind, rows in logs.items():
        (folder / "log.csv").write_text("\n".join(rows), encoding="utf-8")
        assert rcm("-C", folder, "ingest", kind, folder / "log.csv").status == 0

    def run(*arguments, seal=""):
        (folder / "rcm.toml").write_text(SETTINGS.format(seal), encoding="utf-8")
        return rcm("-C", folder, *arguments)

    return run


def test_life(workspace):
    seal, trip = workspace("life", "--format", "json").json()
    assert (seal["failures"], seal["suspensions"], seal["pattern"]) == (8, 10, "wear-out")
    numbers = [seal[name] for name in ("beta", "beta_low", "beta_high", "eta_days", "b10_days")]
    assert numbers == approx([3.06252, 1.79731, 4.72165, 1414.756, 678.513], 1e-5)
    assert (trip["failures"], trip["beta"], trip["pattern"]) == (0, None, "too-few-failures")


def test_strategy(workspace):
    seal, trip = workspace("strategy", "--format", "json").json()
    assert (seal["strategy"], seal["interval_days"]) == ("scheduled-discard", approx(546.228, 1e-5))
    assert seal["yearly_cost"] / seal["run_to_failure_cost"] == approx(1 - 0.6540, 1e-3)
    assert (trip["strategy"], trip["interval_days"]) == ("failure-finding", approx(73))


def test_age_by_a_meter(workspace):
    meter = 'age_meter = "hours"'
    (seal,) = workspace("life", "--mode", "Seal", "--format", "json", seal=meter).json()
    assert (seal["eta"], seal["eta_days"]) == approx((14147.56, 1414.756))
    assert "5,462 of hours" in workspace("strategy", seal=meter).out
    assert "age is calendar time" in workspace("life", seal='age_meter = "km"').out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("life --by asset", "A7"),
        ("life --by cost", "80,000"),
        ("strategy", "# Add to [modes.seal]:"),
        ("strategy --options", "mtbf: 10 years (supplied)"),
    ],
)
def test_tables(workspace, arguments, words):
    assert words in workspace(*arguments.split()).out


def test_mistakes(workspace):
    typo = workspace("strategy", seal="cost_inspect = 1")
    assert (typo.status, "line 8" in typo.err, "cost_inspection" in typo.err) == (1, True, True)
    assert "seal" in workspace("life", "--mode", "seel").err


@pytest.mark.parametrize(
    "command", ["life", "life --by asset", "life --by cost", "strategy", "strategy --options"]
)
def test_an_empty_workspace_gives_a_plain_result(rcm, tmp_path, command):
    rcm("init", tmp_path)
    outcome = rcm("-C", tmp_path, *command.split(), "--format", "json")
    assert (outcome.json(), "rcm ingest failures" in outcome.err) == ([], True)
