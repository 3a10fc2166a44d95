"""Powers of two by bit arithmetic and a series. Unlike calls to exp, loops over these compile to SIMD."""

import math

import numpy as np

from .jit import inlined

LN_2 = math.log(2)
SERIES = tuple(LN_2**power / math.factorial(power) for power in range(12, -1, -1))
# Adding this to a whole number leaves its biased exponent in the lowest bits.
SHIFTER = 2.0**52 + 1023
MANTISSA_BITS = (1 << 52) - 1


@inlined
def power_of_two(exponent: float) -> float:
    """Exact down to 2^-500, which vanishes in any sum and yet never makes a slow subnormal."""
    clamped = exponent if exponent > -500.0 else -500.0
    return np.int64(np.float64(clamped + SHIFTER).view(np.int64) << 52).view(np.float64)


@inlined
def split(logarithm: float) -> tuple:
    """The mantissa and exponent of the number with this natural logarithm."""
    bits = logarithm * (1 / LN_2)
    exponent = np.rint(bits)
    mantissa = 0.0
    for coefficient in SERIES:
        mantissa = mantissa * (bits - exponent) + coefficient
    return (mantissa if bits > -1e300 else 0.0), exponent


@inlined
def normalised(value: float, exponent: float) -> tuple:
    """The same number with its mantissa between 1 and 2. Zero has the exponent minus infinity."""
    bits = np.float64(value).view(np.int64)
    mantissa = np.int64(bits & MANTISSA_BITS | (1023 << 52)).view(np.float64)
    gained = np.int64(bits >> 52 | (1075 << 52)).view(np.float64) - SHIFTER
    return (mantissa if value > 0 else 0.0), (exponent + gained if value > 0 else -np.inf)
