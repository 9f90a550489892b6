"""The one binary format: a tree of JSON values and flat arrays in one versioned, checksummed file.

A model is a folder that holds this file. One rename replaces it, so a reader sees the old model or the new.
"""

import json
import os
import struct
from functools import partial, reduce
from operator import xor
from pathlib import Path
from typing import IO, Any

import numpy as np
import xxhash

from hiero import memory
from hiero.errors import InputError
from hiero.parallel import ordered_map
from hiero.text.files import FilePath, write_bytes

# A tree of dicts and lists, whose leaves are arrays of numbers or JSON values.
Parts = dict[str, Any]

FORMAT_VERSION = 1
FILE_NAME = "model.bin"

_MAGIC = b"hiero-mt"
_HEADER = struct.Struct("<8sQ")  # magic, format version
_TRAILER = struct.Struct("<QQ")  # where the JSON tree starts, checksum of everything before the checksum
_ALIGNMENT = 64
_ARRAY = "$array"
_SECTION = 32 << 20  # each has a digest of its own, so that threads can share the checking
_READ_SIZE = 1 << 18


def save(folder: FilePath, kind: str, parts: Parts) -> None:
    with write_bytes(Path(folder) / FILE_NAME) as stream:
        digests = []

        def write(data: bytes | memoryview) -> None:
            while data:
                section, filled = divmod(stream.tell(), _SECTION)
                if not filled:
                    digests.append(xxhash.xxh3_64(seed=section))
                part, data = data[: _SECTION - filled], data[_SECTION - filled :]
                stream.write(part)
                digests[-1].update(part)

        def write_array(array: np.ndarray) -> Parts:
            write(bytes(-stream.tell() % _ALIGNMENT))
            place = {_ARRAY: [array.dtype.str, array.shape, stream.tell()]}
            for piece in memory.pieces(array):
                write(piece)
            return place

        write(_HEADER.pack(_MAGIC, FORMAT_VERSION))
        tree = json.dumps({"kind": kind, "parts": parts}, default=write_array).encode()
        write(tree + struct.pack("<Q", stream.tell()))
        stream.write(struct.pack("<Q", reduce(xor, (digest.intdigest() for digest in digests))))
        stream.flush()
        os.fsync(stream.fileno())


def load(folder: FilePath, *kinds: str) -> tuple[str, Parts]:
    """Map a stored model, which must be of one of the kinds. Return its kind, and its parts with read-only arrays."""
    path = Path(folder) / FILE_NAME
    if not path.is_file():
        raise InputError(folder, None, f"not a model folder: there is no {FILE_NAME} in it")
    with open(path, "rb") as stream:
        tree_start = _verify(path, stream)
        mapping = memory.map_file(stream, releasable=memory.is_limited())

    def map_array(node: Parts) -> Any:
        if not isinstance(node.get(_ARRAY), list):
            return node
        dtype, shape, start = node[_ARRAY]
        return np.frombuffer(mapping, dtype, int(np.prod(shape)), start).reshape(shape)

    tree = json.loads(mapping[tree_start : -_TRAILER.size], object_hook=map_array)
    if tree["kind"] not in kinds:
        raise InputError(folder, None, f"its kind is '{tree['kind']}', but this needs '{' or '.join(kinds)}'")
    return tree["kind"], tree["parts"]


def identity(folder: FilePath) -> str:
    """A stored model's checksum, which tells it from any other."""
    with open(Path(folder) / FILE_NAME, "rb") as stream:
        stream.seek(-8, os.SEEK_END)
        return stream.read().hex()


def _verify(path: Path, stream: IO[bytes]) -> int:
    """Check the file by reading it, which leaves the mapped pages untouched. Return where its tree starts."""
    damaged = InputError(path, None, "the model is truncated or damaged; copy or build it again")
    size = os.fstat(stream.fileno()).st_size
    if size < _HEADER.size + _TRAILER.size:
        raise damaged
    magic, version = _HEADER.unpack(stream.read(_HEADER.size))
    if magic != _MAGIC:
        raise damaged
    if version > FORMAT_VERSION:
        raise InputError(path, None, f"format version {version} is later than this release reads; upgrade hiero-mt")
    stream.seek(size - _TRAILER.size)
    tree_start, expected = _TRAILER.unpack(stream.read())
    starts = range(0, size - 8, _SECTION)
    digests = ordered_map(partial(_digest, stream, size - 8), starts, threads=1 if len(starts) == 1 else None)
    if reduce(xor, digests) != expected:
        raise damaged
    return int(tree_start)


def _digest(stream: IO[bytes], end: int, start: int) -> int:
    digest, end = xxhash.xxh3_64(seed=start // _SECTION), min(end, start + _SECTION)
    for at in range(start, end, _READ_SIZE):
        digest.update(os.pread(stream.fileno(), min(_READ_SIZE, end - at), at))
    return digest.intdigest()
