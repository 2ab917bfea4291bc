"""A block of readings as a few bytes each, with every value unchanged.

Before zstd, a block is one byte that counts its decimals, then the steps between its times and between its
values, as eight planes of bytes each, then its doubts. Small steps leave most planes zero.
"""

import numpy as np
import zstandard
from numpy.typing import NDArray

from farm.readings import ROW, Series
from farm.weather import Floats

AS_BITS = 255  # in place of the decimals, for values that are no short decimal fraction


def encode(series: Series) -> bytes:
    times, values = series["time"], np.ascontiguousarray(series["value"])
    decimals = _decimals(values)
    columns = np.empty((2, len(series)), "<i8")
    columns[0] = _steps(times)
    if decimals == AS_BITS:
        columns[1] = values.view("<i8")
    else:
        steps = _steps(np.rint(values * 10.0**decimals).astype(np.int64))
        columns[1] = (steps << 1) ^ (steps >> 63)  # the sign goes to the lowest bit
    planes = columns.view(np.uint8).reshape(2, -1, 8).transpose(0, 2, 1)
    return zstandard.compress(bytes([decimals]) + planes.tobytes() + series["doubt"].tobytes(), 1)


def decode(block: bytes) -> Series:
    plain = np.frombuffer(zstandard.decompress(block), np.uint8)
    decimals, count = int(plain[0]), len(plain) // ROW.itemsize
    columns = np.empty((2, count, 8), np.uint8)
    for plane, part in enumerate(plain[1:-count].reshape(16, count)):
        columns[plane // 8, :, plane % 8] = part
    steps, codes = columns.view("<i8").reshape(2, count)
    series = np.empty(count, ROW)
    series["time"], series["doubt"] = steps.cumsum(), plain[-count:]
    if decimals == AS_BITS:
        series["value"] = codes.view("<f8")
    else:
        series["value"] = ((codes >> 1) ^ -(codes & 1)).cumsum() / 10.0**decimals
    return series


def _steps(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """As `np.diff` from zero, which takes several times as long on arrays this small."""
    steps = numbers.copy()
    steps[1:] -= numbers[:-1]
    return steps


def _decimals(values: Floats) -> int:
    if np.abs(values).max() < 1e9:  # false with a NaN too
        for decimals in (0, 1, 2, 3, 4, 6):
            scale = 10.0**decimals
            if all((np.rint(part * scale) / scale == part).all() for part in (values[:32], values)):
                return decimals
    return AS_BITS
