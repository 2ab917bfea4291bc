"""Keeping a process small: glibc holds on to what has been freed, unless it is told not to."""

import ctypes
import gc
import sys

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8
_LIBC = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_LIBC, "malloc_trim")


def live_frugally() -> None:
    """Call this before any thread starts."""
    # A batch of messages is many small objects and no cycles, so collecting early only costs time.
    gc.set_threshold(20_000)
    # httpx loads its own command line, with 3 MB of rich and Pygments, unless that import fails. It has no
    # setting for this, and None in `sys.modules` is Python's documented way to make an import fail.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    if _IS_GLIBC:  # or each thread has a heap of its own, which stays as large as its largest job
        _LIBC.mallopt(M_ARENA_MAX, 1)


def map_large_blocks() -> None:
    """What is as large as a photo goes straight back to the system, and leaves no hole in the heap."""
    if _IS_GLIBC:
        _LIBC.mallopt(M_MMAP_THRESHOLD, 4 << 20)
        _LIBC.mallopt(M_TRIM_THRESHOLD, 32 << 20)  # or the heap would shrink between one array and the next


def give_back(*_: object) -> None:
    if _IS_GLIBC:
        _LIBC.malloc_trim(0)
