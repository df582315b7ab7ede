import numpy as np
import pytest
from scipy.stats import linregress, t

from transportnn.study.fit import fit_polylog, fit_rate

EPS = np.geomspace(1e-1, 1e-4, 7)


def test_the_theorems_own_law_gives_its_exponent():
    sizes = 7 * EPS**-1.5 * (np.log(1 / EPS) + 1)
    fit = fit_rate(EPS, sizes)
    assert (fit.slope, *fit.interval, fit.intercept) == pytest.approx((1.5, 1.5, 1.5, np.log(7)))
    assert fit_rate(EPS, sizes, with_log=False).slope > 1.6


def test_the_interval_is_students():
    sizes = EPS**-2 * np.random.default_rng(0).lognormal(0, 0.3, len(EPS))
    line = linregress(np.log(1 / EPS), np.log(sizes))
    half = t.ppf(0.975, len(EPS) - 2) * line.stderr
    assert fit_rate(EPS, sizes, with_log=False).interval == pytest.approx(
        (line.slope - half, line.slope + half)
    )


def test_a_polylogarithmic_law_gives_its_power_and_leaves_out_tolerances_from_one_up():
    assert fit_polylog([1.0, *EPS], [5, *(30 * np.log(1 / EPS) ** 2.5)]).slope == pytest.approx(2.5)


def test_sizes_may_pass_64_bits():
    assert fit_rate([1e-1, 1e-2, 1e-3], [10**20, 10**26, 10**32], with_log=False).slope == pytest.approx(6)


@pytest.mark.parametrize("eps", [[], [0.1, 0.01], [0.1, 0.1, 0.01]])
def test_fewer_than_three_tolerances_give_no_fit(eps):
    assert fit_rate(eps, [10] * len(eps)) is None
    assert fit_polylog(eps, [10] * len(eps)) is None
