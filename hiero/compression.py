"""Arrays under Zstandard, with their items' first bytes together, then their second, as in HDF5's shuffle filter."""

import sys

import numpy as np

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def compress(array: np.ndarray) -> bytes:
    return zstd.compress(np.frombuffer(array.tobytes(), np.uint8).reshape(-1, array.itemsize).T.tobytes())


def expand(data: bytes, dtype: str) -> np.ndarray:
    """Flat and read-only."""
    planes = np.frombuffer(zstd.decompress(data), np.uint8).reshape(np.dtype(dtype).itemsize, -1)
    array = np.stack(list(planes), axis=1).reshape(-1).view(dtype)
    array.flags.writeable = False
    return array
