import math

import numpy as np
import pytest

from rcm.mining.fisher import Table
from rcm.prediction.confirm import stratified_log_p


def windows(table, stratum):
    sizes = list(vars(table).values())
    hit, failing = np.repeat([1, 1, 0, 0], sizes) > 0, np.repeat([1, 0, 1, 0], sizes) > 0
    return np.array([hit, failing, np.full(len(hit), stratum)])


def log_p(*tables):
    hit, failing, stratum = np.hstack([windows(table, n) for n, table in enumerate(tables)])
    return stratified_log_p(hit > 0, failing > 0, stratum)


def test_one_stratum_is_fishers_test():
    assert log_p(Table(7, 30, 3, 12)) == pytest.approx(Table(7, 30, 3, 12).log_p)
    assert log_p(Table(9, 2, 1, 300)) == pytest.approx(Table(9, 2, 1, 300).log_p)


def test_evidence_adds_up_across_strata():
    assert log_p(*[Table(1, 0, 0, 9)] * 4) == pytest.approx(4 * math.log(0.1))


def test_a_difference_between_strata_is_no_evidence():
    assert Table(21, 39, 2, 958).log_p < -40
    assert log_p(Table(20, 20, 1, 1), Table(1, 19, 1, 957)) > -4
