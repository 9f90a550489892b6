"""The one binary format: a tree of JSON values and flat arrays in one versioned, checksummed file.

A model is a folder that holds this file. One rename replaces it, so a reader sees the old model or the new.
"""

import json
import math
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial, reduce
from operator import xor
from pathlib import Path
from typing import IO, Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from hiero import compression, memory, permissions, posix, verified
from hiero.errors import HieroError, InputError
from hiero.parallel import ordered_map
from hiero.text.files import MODEL_MAGIC, FilePath, write_bytes

# A tree of dicts and lists, whose leaves are arrays of numbers or JSON values.
Parts = dict[str, Any]

FORMAT_VERSION = 2
FILE_NAME = "model.bin"
STRANGERS_FILE = "another program's file would be overwritten; move it, or choose another output"

# Both are stored as a decoder, so that whatever takes a packed model takes a trained one.
TRAINED, PACKED = "trained", "packed"

_HEADER = struct.Struct("<8sQ")  # magic, format version
_TRAILER = struct.Struct("<QQ")  # where the JSON tree starts, checksum of everything before the checksum
_ALIGNMENT = 64
_ARRAY = "$array"
_SECTION = 32 << 20  # each has a digest of its own, so that threads can share the checking
_LARGEST_SHARED = 4 << 20  # equal arrays up to this size, such as vocabularies, are written once
# Tables of words are much of a small translator. They are compressed as long as to expand them takes about 10 ms.
_LARGEST_COMPRESSED_MODEL = 32 << 20
_COMPRESSED_SIZES = range(16 << 10, 2 << 20)
_MOST_COMPRESSED_SHARE = 0.7
_READ_SIZE = 1 << 18
_ALWAYS_CHECKED = 16 << 20  # up to this size, checking takes a few milliseconds
_DAMAGED = "the model is truncated or damaged; copy or build it again"


def save(folder: FilePath, kind: str, parts: Parts) -> None:
    check_replaceable(folder, exact_kind := _exact_kind(kind, parts))
    compresses = exact_kind == TRAINED and _size(parts) <= _LARGEST_COMPRESSED_MODEL
    with write_bytes(Path(folder) / FILE_NAME, is_model=True) as stream:
        digests, places = [], dict[tuple[str, bytes | int], list[int]]()

        def write(data: bytes | memoryview) -> None:
            while data:
                section, filled = divmod(stream.tell(), _SECTION)
                if not filled:
                    digests.append(xxhash.xxh3_64(seed=section))
                part, data = data[: _SECTION - filled], data[_SECTION - filled :]
                stream.write(part)
                digests[-1].update(part)

        def place(array: np.ndarray) -> list[int]:
            """Write it. Return where it starts, and if it is compressed, where it ends."""
            write(bytes(-stream.tell() % _ALIGNMENT))
            start = stream.tell()
            if compresses and array.nbytes in _COMPRESSED_SIZES:
                data = compression.compress(array)
                if len(data) < _MOST_COMPRESSED_SHARE * array.nbytes:
                    write(data)
                    return [start, stream.tell()]
            for piece in memory.pieces(array):
                write(piece)
            return [start]

        def write_array(array: np.ndarray) -> Parts:
            is_shared = array.nbytes <= _LARGEST_SHARED
            content = (array.dtype.str, xxhash.xxh3_128_digest(array.tobytes()) if is_shared else stream.tell())
            if content not in places:
                places[content] = place(array)
            return {_ARRAY: [array.dtype.str, array.shape, *places[content]]}

        write(_HEADER.pack(MODEL_MAGIC, FORMAT_VERSION))
        tree = json.dumps({"kind": kind, "parts": parts}, default=write_array).encode()
        write(tree + struct.pack("<Q", stream.tell()))
        stream.write(struct.pack("<Q", reduce(xor, (digest.intdigest() for digest in digests))))
        stream.flush()
        os.fsync(stream.fileno())


def _size(parts: Parts) -> int:
    sizes = []
    json.dumps(parts, default=lambda array: sizes.append(array.nbytes))
    return sum(sizes)


def load(folder: FilePath, *kinds: str, private: bool = False, is_fresh: bool = False) -> tuple[str, Parts]:
    """Map a stored model, which must be of one of the kinds. Return its kind, and its parts with read-only arrays.

    A `private` one is mapped from a temporary copy, and so outlives a file that is overwritten in place.
    A large one is checked only if it has changed since it last passed, and not if it `is_fresh` from this process.
    """
    path = Path(folder) / FILE_NAME
    if not path.is_file():
        raise InputError(folder, None, f"not a model folder: there is no {FILE_NAME} in it")
    with open(path, "rb") as original, _copy(original) if private else original as stream:
        permissions.inherit(original.fileno())
        tree_start, checksum, size = _frame(path, stream)
        check = partial(_check, path, stream, checksum, size)
        if private or size <= _ALWAYS_CHECKED:
            check()
        elif not is_fresh:
            verified.check_once(stream, checksum, check)
        mapping = memory.map_file(stream, releasable=memory.is_limited())

    @cache
    def expanded(dtype: str, start: int, end: int) -> np.ndarray:
        return compression.expand(mapping[start:end], dtype)

    def map_array(node: Parts) -> Any:
        if not isinstance(node.get(_ARRAY), list):
            return node
        dtype, shape, start, *end = node[_ARRAY]
        if end:
            return expanded(dtype, start, *end).reshape(shape)
        return np.frombuffer(mapping, dtype, math.prod(shape), start).reshape(shape)

    tree = json.loads(mapping[tree_start : -_TRAILER.size], object_hook=map_array)
    if tree["kind"] not in kinds:
        raise InputError(folder, None, f"its kind is '{tree['kind']}', but this needs '{' or '.join(kinds)}'")
    return tree["kind"], tree["parts"]


@contextmanager
def _copy(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    with memory.temporary_file() as copy:
        copy.writelines(iter(partial(stream.read, _READ_SIZE), b""))
        copy.seek(0)
        yield copy


def check_replaceable(folder: FilePath, kind: str) -> None:
    """A model may take the place only of one of its own kind, or of a damaged one."""
    path = Path(folder) / FILE_NAME
    if not path.is_file():
        return
    with open(path, "rb") as stream:
        if not MODEL_MAGIC.startswith(stream.read(len(MODEL_MAGIC))):
            raise InputError(path, None, STRANGERS_FILE)
        found = _stored_kind(stream)
    if found not in (kind, None):
        cause = f"it holds a model of another kind ('{found}', not '{kind}'); remove it, or choose another output"
        raise InputError(folder, None, cause)


def _stored_kind(stream: IO[bytes]) -> str | None:
    try:
        end = stream.seek(-_TRAILER.size, os.SEEK_END)
        start = stream.seek(_TRAILER.unpack(stream.read())[0])
        tree = json.loads(stream.read(end - start))
        return _exact_kind(tree["kind"], tree["parts"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _exact_kind(kind: str, parts: Parts) -> str:
    return kind if kind != "decoder" else TRAINED if "translator" in parts else PACKED


def check_array(name: str, array: object, dtype: type, *shape: int | None) -> None:
    """Refuse a stored array that a kernel would read beyond. None in the shape is any length."""
    if not isinstance(array, np.ndarray):
        found = "missing"
    elif not (array.dtype.isnative and np.issubdtype(array.dtype, dtype)) or array.ndim != len(shape):
        found = f"{array.dtype} in {array.ndim} dimensions, not {dtype.__name__} in {len(shape)}"
    elif any(wanted not in (None, length) for wanted, length in zip(shape, array.shape, strict=True)):
        found = f"of shape {array.shape}, not {shape}"
    else:
        return
    raise wrong_array(name, found)


def narrowest(numbers: NDArray[np.integer]) -> NDArray[np.integer]:
    """Numbers from 0 in the smallest type that holds them. Sums of them may overflow."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def wrong_array(name: str, found: str) -> HieroError:
    return HieroError(f"the model's array '{name}' is {found}; build the model again")


def identity(folder: FilePath) -> str:
    """A stored model's checksum, which tells it from any other."""
    with open(Path(folder) / FILE_NAME, "rb") as stream:
        stream.seek(-8, os.SEEK_END)
        return stream.read().hex()


def _frame(path: Path, stream: IO[bytes]) -> tuple[int, int, int]:
    """Where the file's tree starts, its checksum, and its size."""
    size = os.fstat(stream.fileno()).st_size
    if size < _HEADER.size + _TRAILER.size:
        raise InputError(path, None, _DAMAGED)
    magic, version = _HEADER.unpack(stream.read(_HEADER.size))
    if magic != MODEL_MAGIC:
        raise InputError(path, None, _DAMAGED)
    if version > FORMAT_VERSION:
        raise InputError(path, None, f"format version {version} is later than this release reads; upgrade hiero-mt")
    stream.seek(size - _TRAILER.size)
    tree_start, checksum = _TRAILER.unpack(stream.read())
    return tree_start, checksum, size


def _check(path: Path, stream: IO[bytes], checksum: int, size: int) -> None:
    """By reading the file, which leaves the mapped pages untouched."""
    starts = range(0, size - 8, _SECTION)
    digests = ordered_map(partial(_digest, stream, size - 8), starts, threads=1 if len(starts) == 1 else None)
    if reduce(xor, digests) != checksum:
        raise InputError(path, None, _DAMAGED)


def _digest(stream: IO[bytes], end: int, start: int) -> int:
    digest, end = xxhash.xxh3_64(seed=start // _SECTION), min(end, start + _SECTION)
    for at in range(start, end, _READ_SIZE):
        digest.update(posix.read_at(stream, min(_READ_SIZE, end - at), at))
    return digest.intdigest()
