"""How this package's kernels are compiled."""

from numba import njit

kernel = njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
# Called only by kernels, which cache it. Leaving out the Python wrapper shortens the first run.
inner = njit(error_model="numpy", no_cfunc_wrapper=True, no_cpython_wrapper=True)
