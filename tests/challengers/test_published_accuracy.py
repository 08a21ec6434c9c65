import pytest

from tests.benchmarks.challengers import PUBLISHED, READABLE, trials


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cba", "ripper", "tree, gain-ratio"])
def test_mean_accuracy_is_within_two_points_of_arcbench(public_data, name):
    figures = trials({name: READABLE[name]}, public_data / "tables" / "uci", seeds=1)
    assert len(figures) == 5
    assert figures["accuracy"].mean() == pytest.approx(PUBLISHED[name], abs=2)
