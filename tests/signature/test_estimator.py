import json
import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from abc_netid import InputError
from abc_netid.i3d import Signature, dimension_error, estimate_dimension, inner_radii, volume_ratio


def exact_volume(radius, dimension):
    """The sum of 2^i C(d, i) C(R, i), in exact arithmetic, where its cancellation does no harm."""
    total, choose = Fraction(0), Fraction(1)
    for i in range(radius + 1):
        total += 2**i * choose * math.comb(radius, i)
        choose *= (Fraction(dimension) - i) / (i + 1)
    return total


@pytest.mark.parametrize("dimension", [1, 2, 3, 4])
def test_volumes_count_lattice_sites(dimension):
    distances = np.abs(list(product(range(-5, 6), repeat=dimension))).sum(axis=1)
    n, k = (distances <= 2).sum(), (distances <= 5).sum()
    assert volume_ratio(dimension, 2, 5) == pytest.approx(n / k)
    assert volume_ratio(dimension, 2, 5, centre=False) == pytest.approx((n - 1) / (k - 1))


@pytest.mark.parametrize("dimension", [2**-20, 0.375, 2.5, 41.25, 3000.5])
@pytest.mark.parametrize(("inner", "outer"), [(1, 2), (20, 41), (25, 50), (190, 200)])
@pytest.mark.parametrize("centre", [True, False])
def test_volumes_keep_their_digits_at_any_real_dimension(dimension, inner, outer, centre):
    n, k = (exact_volume(radius, dimension) - (not centre) for radius in (inner, outer))
    assert volume_ratio(dimension, inner, outer, centre) == pytest.approx(n / k, rel=1e-11, abs=0)


@given(
    exponent=st.floats(-2, 5),
    outer=st.integers(1, 400),
    gap=st.integers(1, 30),
    centre=st.booleans(),
)
def test_the_estimate_inverts_the_ratio(exponent, outer, gap, centre):
    inner = max(outer - gap, 0 if centre else 1)
    outer = max(outer, inner + 1)
    ratio = volume_ratio(10**exponent, inner, outer, centre)
    found = estimate_dimension(ratio, 1, inner, outer, centre)
    assert found == pytest.approx(10**exponent, rel=1e-9)


def test_the_solver_converges_for_every_pair_of_small_radii():
    inner, outer = (radii[:, None] for radii in np.triu_indices(21, 1))
    dimension = np.geomspace(1e-3, 1e7, 60)
    found = estimate_dimension(volume_ratio(dimension, inner, outer), 1, inner, outer)
    assert np.abs(found / dimension - 1).max() < 1e-8


def test_counts_that_do_not_grow_give_zero_and_no_neighbours_give_nan():
    assert estimate_dimension(70, 70, [0, 1, 3], [1, 2, 7]).tolist() == [0, 0, 0]
    assert estimate_dimension(99, 100, 1, 3, centre=False) == 0
    assert np.isnan(estimate_dimension([0, 0, 5], [0, 9, 9], [1, 1, 0], 2, centre=False)).all()
    assert np.isnan(dimension_error(0, 9, 1, 2))
    assert 0 < dimension_error(70, 70, 1, 2) < 1


@pytest.mark.parametrize(
    ("n", "k", "inner", "outer", "centre"),
    [(200, 1000, 0, 1, True), (5000, 40000, 2, 4, True), (80, 400, 3, 6, False)],
)
def test_the_error_is_the_spread_of_the_posterior_from_halved_counts(n, k, inner, outer, centre):
    def spread(share):
        ratios = stats.beta(1 + share * n, 1 + share * (k - n)).ppf((np.arange(4000) + 0.5) / 4000)
        return estimate_dimension(ratios, 1, inner, outer, centre).std()

    error = dimension_error(n, k, inner, outer, centre)
    assert error == pytest.approx(spread(0.5), rel=0.03)
    assert error != pytest.approx(spread(1), rel=0.2)


@pytest.mark.parametrize(
    ("ratio", "rounding", "expected"),
    [
        (0.5, "floor", [0, 1, 1, 2, 50]),
        (0.5, "ceil", [0, 1, 2, 3, 50]),
        (0.29, "floor", [0, 0, 0, 1, 29]),
        (0.07, "ceil", [0, 1, 1, 1, 7]),
        (0.9, "nearest", [0, 1, 2, 4, 90]),
    ],
)
def test_inner_radii(ratio, rounding, expected):
    assert inner_radii([1, 2, 3, 5, 100], ratio, rounding).tolist() == expected


def test_a_misspelt_rounding_gets_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'ceil'"):
        inner_radii([1], rounding="ceiling")


def test_a_signature_of_points_has_null_where_there_is_no_estimate():
    inner = inner_radii([1, 2, 3])
    found = Signature.from_counts([0, 400, 1200, 2400], inner, size={"points": 100}, centre=False)
    written = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert list(written) == ["points", "radius", "dimension", "error"]
    assert written["dimension"] == [None, pytest.approx(2), pytest.approx(2)]
    assert list(found.to_frame()) == ["radius", "dimension", "error"]
