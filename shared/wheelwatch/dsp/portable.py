"""Kernels that are compiled once, into an image, and then run on any machine of its kind."""

import logging
import os
from collections.abc import Callable
from typing import Any

import numba
from numba.core.caching import UserProvidedCacheLocator
from numba.core.codegen import get_host_cpu_features

log = logging.getLogger(__name__)

Decorator = Callable[[Any], Any]

_X86_64_V3 = {"+avx", "+avx2", "+bmi", "+bmi2", "+f16c", "+fma", "+lzcnt", "+movbe", "+xsave"}


class ReadOnlyLocator(UserProvidedCacheLocator):  # type: ignore[misc]
    def ensure_cache_path(self) -> None:
        """Numba's own would refuse a folder that it cannot write."""


def keep_kernels_in(folder: str, cached: Decorator) -> Decorator:
    """Return `cached` for that folder, which may be read-only. Call it before any compilation."""
    # The cache's key holds the processor's model and features, so name a whole family instead.
    numba.config.CPU_NAME = processor_family(get_host_cpu_features())
    numba.config.CPU_FEATURES = ""
    numba.config.CACHE_DIR = folder
    if os.access(folder, os.W_OK):
        return cached
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{ReadOnlyLocator.__name__}"

    def loaded(function: Any) -> Any:
        kernel = cached(function)
        name = f"{function.__module__}.{function.__name__}"
        kernel._cache.save_overload = lambda *_: log.warning(
            "compiled the kernel %s, which %s lacks for this processor or these types", name, folder
        )
        return kernel

    return loaded


def processor_family(features: str) -> str:
    """Return LLVM's name for the family. On arm64 the baseline already has vectors."""
    return "x86-64-v3" if set(features.split(",")) >= _X86_64_V3 else "generic"
