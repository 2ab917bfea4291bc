"""A block of readings as a few bytes each, with every value unchanged.

Before zstd, a block is a header, then the steps between its times and those between its values, then its
doubts. Steps are counted from the least of them, and laid out in planes of bytes, as many as the largest
needs: a steady clock needs none, and the weather seldom more than one.
"""

import struct
import threading

import numpy as np
from numpy.typing import NDArray
from zstandard import ZstdCompressor, ZstdDecompressor

from farm.readings import ROW, Series
from farm.weather import Floats

AS_BITS = 255  # in place of the decimals, for values that are no short decimal fraction
_DECIMALS = np.array([0, 1, 2, 3, 4, 6])
_SCALES = 10.0 ** _DECIMALS[:, None]
_HEADER = struct.Struct("<IB")  # the number of readings, and their decimals
_COLUMN = struct.Struct("<qqB")  # the first number, the least step, and the number of planes

Numbers = NDArray[np.int64]


class _Zstd(threading.local):
    """Making these takes longer than a block does, and threads cannot share them."""

    def __init__(self) -> None:
        compressor = ZstdCompressor(1, write_checksum=True)  # or a bit that a card has flipped is a reading
        self.compress, self.decompress = compressor.compress, ZstdDecompressor().decompress


zstd = _Zstd()


def encode(series: Series) -> bytes:
    values = series["value"].copy()
    decimals, numbers = _whole_numbers(values)
    parts = _HEADER.pack(len(series), decimals), _pack(series["time"]), _pack(numbers)
    return zstd.compress(b"".join((*parts, series["doubt"].tobytes())))


def decode(block: bytes) -> Series:
    plain = zstd.decompress(block)
    count, decimals = _HEADER.unpack_from(plain)
    series = np.empty(count, ROW)
    series["time"], offset = _unpack(plain, _HEADER.size, count)
    numbers, offset = _unpack(plain, offset, count)
    series["value"] = numbers.view("<f8") if decimals == AS_BITS else numbers / 10.0**decimals
    series["doubt"] = np.frombuffer(plain, np.uint8, count, offset)
    return series


def _pack(numbers: Numbers) -> bytes:
    """A step may overflow, and then overflows back when it is added up."""
    steps = numbers[1:] - numbers[:-1]
    least, most = (int(steps.min()), int(steps.max())) if len(steps) else (0, 0)
    planes = ((most - least).bit_length() + 7) // 8
    steps -= least
    return _COLUMN.pack(numbers[0], least, planes) + steps.view(np.uint8).reshape(-1, 8).T[:planes].tobytes()


def _unpack(plain: bytes, offset: int, count: int) -> tuple[Numbers, int]:
    """The numbers, and the offset of what follows them."""
    first, least, planes = _COLUMN.unpack_from(plain, offset)
    offset += _COLUMN.size
    if not planes:
        return np.arange(count) * least + first, offset
    numbers = np.zeros(count, "<i8")
    for plane in range(planes):
        numbers.view(np.uint8)[8 + plane :: 8] = np.frombuffer(plain, np.uint8, count - 1, offset)
        offset += count - 1
    numbers += least
    numbers[0] = first
    return numbers.cumsum(), offset


def _whole_numbers(values: Floats) -> tuple[int, Numbers]:
    """The fewest decimals that lose nothing, and the values in that unit."""
    if np.abs(values).max() < 1e9:  # false with a NaN too
        sample = values[:: len(values) // 32 + 1]
        for decimals in _DECIMALS[(np.rint(sample * _SCALES) / _SCALES == sample).all(axis=1)].tolist():
            whole = np.rint(values * 10.0**decimals)
            if (whole / 10.0**decimals == values).all():
                return decimals, whole.astype(np.int64)
    return AS_BITS, values.view("<i8")
