"""The calls that only POSIX systems have. A port to another system starts here."""

import fcntl
import mmap
import os
import stat
import sys
from pathlib import Path
from typing import IO

_M_MMAP_THRESHOLD = -3


def try_lock(file: IO[bytes]) -> bool:
    """Take sole use of a file until it is closed or the process dies, unless another has it."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def read_at(file: IO[bytes], size: int, offset: int) -> bytes:
    """Read without moving the file's position, so that threads can share it."""
    return os.pread(file.fileno(), size, offset)


def read_into(file: IO[bytes], buffer: memoryview, offset: int) -> None:
    """`read_at` without a copy."""
    os.preadv(file.fileno(), [buffer], offset)


def drop_pages(mapping: mmap.mmap) -> None:
    mapping.madvise(mmap.MADV_DONTNEED)


def return_freed_blocks(least_size: int) -> None:
    """Or glibc keeps freed blocks of up to 32 MB for itself."""
    _ask_glibc("mallopt", _M_MMAP_THRESHOLD, least_size)


def return_free_pages() -> None:
    """Or what one thread has freed stays resident while another asks for more."""
    _ask_glibc("malloc_trim", 0)


def _ask_glibc(name: str, *arguments: int) -> None:
    import ctypes

    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def group_of_new_files(folder: Path) -> int:
    status = folder.stat()
    return status.st_gid if status.st_mode & stat.S_ISGID or sys.platform != "linux" else os.getegid()
