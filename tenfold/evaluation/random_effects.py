"""What several sites' estimates say of sites in general.

Paule and Mandel's variance between sites, Hartung and Knapp's interval for the mean, and the
prediction interval of Higgins, Thompson and Spiegelhalter (2009).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from tenfold.core.multiplicity import LEVEL


class Pooled(NamedTuple):
    mean: float
    between: float  # the variance between sites
    margin: float  # of the mean
    new_site_margin: float  # NaN with under three sites


def pool(values: np.ndarray, variances: np.ndarray) -> Pooled:
    """Of two sites or more."""
    sites, between = len(values), 0.0
    for _ in range(200):  # Newton's steps rise to where the sites scatter as much as expected
        weights = 1 / (variances + between)
        mean = weights @ values / weights.sum()
        squares = (values - mean) ** 2
        if (excess := weights @ squares - (sites - 1)) < 1e-10:
            break
        between += excess / (weights**2 @ squares)
    variance = 1 / weights.sum()
    for_mean, for_site = stdtrit([sites - 1, sites - 2], 1 - LEVEL / 2)
    return Pooled(mean, between, for_mean * variance**0.5, for_site * (variance + between) ** 0.5)
