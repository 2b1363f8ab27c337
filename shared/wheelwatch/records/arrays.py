"""Array types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
Float32Array = NDArray[np.float32]
Samples = NDArray[np.floating[Any]]
"""A whole channel, which single precision holds in half the memory."""
IntArray = NDArray[np.int64]
BoolArray = NDArray[np.bool_]
