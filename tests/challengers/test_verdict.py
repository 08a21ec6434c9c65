import numpy as np
import pytest
from scipy.stats import binomtest

from rcm.challengers.damage import damaged
from rcm.challengers.results import Damage, Standing
from rcm.challengers.verdict import difference_p, verdict


def judged(lucky=(), **catches):
    """Each learner catches the first so many of 40 failures, with no false alert."""
    standings = [
        Standing(name, caught, 40 - caught, 0, name not in lucky, 1, 1, 0, 0)
        for name, caught in catches.items()
    ]
    units = {
        name: np.array([(n < caught, 0) for n in range(40)]) for name, caught in catches.items()
    }
    return verdict(standings, units)


def test_the_verdict_names_the_winner_even_when_it_is_not_sparccc():
    assert judged(sparccc=40, tree=20, cba=10) == (
        "SPARCCC won: its F1 is 1.00, against 0.67 for the decision tree, the best of the others."
    )
    assert judged(sparccc=20, tree=25, boosting=40) == (
        "Gradient boosting won: its F1 is 1.00, against 0.67 for SPARCCC."
    )
    assert judged(sparccc=37, cba=40) == (
        "The difference is within noise: F1 is 0.96 for SPARCCC and 1.00 for CBA."
    )


def test_luck_wins_nothing():
    assert judged(("sparccc", "knn"), sparccc=0, knn=20).startswith("Nobody won")
    assert judged(("knn",), sparccc=10, knn=30).startswith("SPARCCC won")


def test_with_catches_alone_the_test_is_the_sign_test():
    one, other = (
        np.array([(c, 0) for c in each]) for each in ([1] * 9 + [0] * 3, [0] * 9 + [1] * 3)
    )
    assert difference_p(one, other, 12) == pytest.approx(binomtest(9, 12).pvalue, abs=0.02)


def test_equal_learners_are_seldom_told_apart():
    random = np.random.default_rng(0)

    def learner():
        catches, alerts = random.random(30) < 0.7, random.poisson(random.exponential(0.5, 30))
        return np.column_stack([np.append(catches, [0] * 30), np.append([0] * 30, alerts)])

    assert sum(difference_p(learner(), learner(), 30) < 0.05 for _ in range(200)) <= 16


def test_the_bounds_on_f1_hold_the_truth_nine_times_in_ten():
    draws = np.random.default_rng(0).poisson([20, 6, 4], (1000, 3)).tolist()
    bounds = np.array([Standing("cba", *each, True, 1, 1, 0, 0).f1_bounds for each in draws])
    assert 0.9 <= ((bounds[:, 0] <= 0.8) & (bounds[:, 1] >= 0.8)).mean() < 0.97


def test_damage_is_as_large_as_it_says():
    random = np.random.default_rng(0)
    values = random.normal(50, 5, 20_000)
    assert np.isnan(damaged(values, Damage(0.4), random, True)).mean() == pytest.approx(
        0.4, abs=0.02
    )
    assert (damaged(values, Damage(0, 0.4), random, True) - values).std() == pytest.approx(2, 0.05)
    assert (damaged(values, Damage(0, 0.4), random, False) == values).all()
