"""The one way in which hot loops are compiled."""

import os
from collections.abc import Callable
from functools import partial
from typing import TypeVar, cast

import numba

from wheelwatch.dsp.portable import keep_kernels_in

Function = TypeVar("Function", bound=Callable[..., object])

_jit = partial(
    numba.njit, nogil=True, fastmath={"reassoc", "contract", "nsz", "arcp"}, error_model="numpy"
)
_cached = _jit(cache=True)
if _folder := os.environ.get("WHEELWATCH_KERNELS"):
    _cached = keep_kernels_in(_folder, _cached)


def compiled(function: Function) -> Function:
    """Compile on first use and cache on disk. The kernel releases the GIL.

    Sums may be reordered so that they vectorise. NaN and infinity keep their meaning.
    """
    return cast(Function, _cached(function))


def inlined(function: Function) -> Function:
    """Compile into the calling kernel, which spares a hot loop the cost of passing arrays."""
    return cast(Function, _jit(forceinline=True)(function))
