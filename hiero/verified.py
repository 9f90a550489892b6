"""Remembering which large files have passed their checksum, so that they are not read whole at each load.

A file is known by its inode, its size and its times. Every write moves its change time, which no program can set back.
The records are the user's own, since a model's folder may be read-only, and to lose one costs only time.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

_RECORDS = 4093  # files share this many, so that the folder stays small
# A write in the same tick of the file system's clock as the last would leave the times as they are.
_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000
_SECOND_NS = 1_000_000_000


def check_once(file: IO[bytes], checksum: int, check: Callable[[], None]) -> None:
    """Call `check`, which raises if the file is damaged, unless it has passed and the file is unchanged since."""
    now, status = time.time_ns(), os.fstat(file.fileno())
    facts = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, checksum
    stamp, record = str(facts).encode(), _folder() / str(status.st_ino % _RECORDS)
    with suppress(OSError):
        if record.read_bytes() == stamp:
            return
    check()
    tick = _TICK_NS if status.st_ctime_ns % _SECOND_NS else _COARSE_TICK_NS
    if now - status.st_ctime_ns > tick and record.is_absolute():  # it is not if the user has no home
        with suppress(OSError):
            record.parent.mkdir(0o700, parents=True, exist_ok=True)
            record.write_bytes(stamp)


def _folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "hiero-mt", "verified")
