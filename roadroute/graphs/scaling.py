"""Users' weights as the integers that the searches add and compare."""

import math

import numpy as np

from roadroute.arrays import Array, frozen
from roadroute.errors import RoadrouteError

# No path passes this many bits, so one stays well below `INFINITE` even when reweighted.
_BITS = 58
# Fractions that should cancel round a cycle miss zero by float noise. Rounding them up on a
# coarser scale keeps such a cycle from passing for a negative one.
_BITS_FOR_SIGNED_FRACTIONS = 48
_LARGEST_RELATIVE_ERROR = 1e-6
_LEAST_EXPONENT = -1074


def scaled(tail: Array, weight: Array) -> tuple[Array, float]:
    """Each weight as a count of the precision, rounded up, and that precision: a power of two.

    A path leaves each vertex once, so none outweighs the sum of every vertex's heaviest arc.
    """
    size, is_whole = np.abs(weight), weight == np.floor(weight)
    if not size.any():
        return frozen(weight, np.int64), 1.0
    exponent = math.frexp(size.max())[1]
    heaviest = np.zeros(tail.max() + 1)
    np.maximum.at(heaviest, tail, np.ldexp(size, -exponent))  # scaled, so that the sum is finite
    bits = _BITS if is_whole.all() or weight.min() >= 0 else _BITS_FOR_SIGNED_FRACTIONS
    exponent += math.frexp(heaviest.sum())[1] - bits
    precision = math.ldexp(1, max(exponent, _LEAST_EXPONENT))
    counts = np.ceil(weight / precision)
    error = counts * precision - weight
    is_coarse = error.max() > _LARGEST_RELATIVE_ERROR * np.median(size[size > 0])
    if is_coarse or error[is_whole & (size < 2**53)].any():
        raise RoadrouteError(
            f"Weights from {size[size > 0].min():g} to {size.max():g} are too far apart to add "
            "up accurately: block an edge with infinity, not with a huge number."
        )
    return frozen(counts, np.int64), precision
