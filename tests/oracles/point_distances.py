"""Every pair's distance, and the I3D estimate, by the definitions."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import binom


def manhattan(points, periods=None):
    gaps = np.abs(points[:, None, :] - points[None, :, :])
    for axis, period in enumerate(periods or []):
        if period:
            gaps[..., axis] = np.minimum(gaps[..., axis] % period, -gaps[..., axis] % period)
    return gaps.sum(axis=2)


def hamming(rows):
    cells = np.array([list(row) for row in rows])
    return np.array([(cells != row).sum(axis=1) for row in cells])


def levenshtein(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (x != y)))
    return row[-1]


def within(distances, radius, repeats=False):
    """Each point's neighbours."""
    near = distances <= radius
    return near.sum(axis=1) - 1 if repeats else (near & (distances > 0)).sum(axis=1)


def share(dimension, inner, outer, repeats=False):
    def volume(radius):
        steps = range(0 if repeats else 1, radius + 1)
        return sum(2**i * binom(dimension, i) * binom(radius, i) for i in steps)

    return volume(inner) / volume(outer)


def invert(p, inner, outer, repeats=False):
    return brentq(lambda d: share(d, inner, outer, repeats) - p, 1e-6, 200)
