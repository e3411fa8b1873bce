"""Keeps freed memory for the next large array, on Linux."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # from glibc's malloc.h
_KEPT_BYTES = 2**31 - 1  # the most that mallopt takes


def reuse_freed_memory() -> None:
    """Call before JAX starts its threads. It affects the whole process, so only binaries do.

    On a CPU, XLA allocates its scratch buffer afresh for every step. glibc gives so large a
    block back to the system each time, and faulting it in again takes a third of the step.
    A long log's passing arrays lose a quarter of its time in the same way.
    """
    if platform.libc_ver()[0] != "glibc":
        return
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_ARENA_MAX, 1)  # only the main arena can hold a block above 64 MB
    mallopt(_MMAP_THRESHOLD, _KEPT_BYTES)
    mallopt(_TRIM_THRESHOLD, _KEPT_BYTES)
