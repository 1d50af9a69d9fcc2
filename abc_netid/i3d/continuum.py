"""The limit of large radii, where the ratio of the volumes is p = ratio ** d."""

import math

# The variance of d goes as (1 - p) / (p ln² p), which is least where ln p = 2 (p - 1).
_BEST_SHARE = 0.2031878699799799


def continuum_dimension(alpha: float, beta: float, ratio: float) -> tuple[float, float]:
    """The posterior mean and standard deviation of d, where p is Beta(alpha, beta)."""
    from scipy.special import digamma, polygamma

    scale = -math.log(ratio)
    mean = digamma(alpha + beta) - digamma(alpha)
    variance = polygamma(1, alpha) - polygamma(1, alpha + beta)
    return float(mean) / scale, math.sqrt(variance) / scale


def best_ratio(dimension: float) -> float:
    """The inner radius over the outer one that gives the least variance: about 0.2 ** (1 / d)."""
    return _BEST_SHARE ** (1 / dimension) if dimension else 0.0
