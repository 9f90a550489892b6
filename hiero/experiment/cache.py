"""Results of steps, kept under a key of the content of their arguments.

A step is a function of its arguments alone, so a key cannot miss a dependency. It returns JSON values and arrays, or
an object of its annotated class, which has `to_parts` and `from_parts`.
"""

import inspect
import json
import logging
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, is_dataclass, replace
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast, get_type_hints

import numpy as np
import xxhash
from filelock import FileLock, Timeout

from hiero import memory, permissions, posix, store
from hiero.errors import HieroError, InputError
from hiero.outputs import Folder
from hiero.text.files import remove_partial_files

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_KIND = "step"
_LINES_AT_ONCE = 2_000
_PROCESS = os.urandom(8).hex()
_OWN_NAME = re.compile(r"lock|\w+-[0-9a-f]{32}")
_RELEASE = sorted({each.version for each in distributions(name="hiero-mt")})  # a checkout may have none, or one twice

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Timing:
    step: str
    seconds: float  # when it was run
    reused: bool


@dataclass
class Cache:
    """Get one from `open_cache`."""

    folder: Path
    timings: dict[str, Timing] = field(default_factory=dict)  # by key, of the steps asked for
    prefix: str = ""  # of the steps' labels
    code: Sequence[str] = ()

    def running(self, *kinds: type) -> "Cache":
        """For steps that run these classes. A user's may be edited between runs, so its source is part of the key."""
        return replace(self, code=[_source_of(kind) for kind in kinds if kind.__module__.partition(".")[0] != "hiero"])

    def run(
        self, label: str, step: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """`step(*args, **kwargs)`, unless it has been done. The keyword `threads` changes no result, and so no key."""
        key = f"{step.__name__}-{fingerprint([_RELEASE, self.code, args, kwargs | {'threads': None}])}"
        saved = None
        with suppress(InputError):  # absent or damaged
            saved = store.load(self.folder / key, _KIND)[1]
        reused = saved is not None
        if key not in self.timings:
            logger.info("%s%s", label, " (done before)" * reused)
        if saved is None:
            posix.return_free_pages()
            memory.require(0, f"the step '{label}'")
            self._save(key, lambda: step(*args, **kwargs))
            # Mapping it back frees its memory, and makes a fresh run the same as a resumed one.
            saved = store.load(self.folder / key, _KIND, is_fresh=True)[1]
        self.timings.setdefault(key, Timing(self.prefix + label, saved["seconds"], reused))
        kind = get_type_hints(step)["return"]
        return cast(Result, kind.from_parts(saved["result"]) if hasattr(kind, "from_parts") else saved["result"])

    def _save(self, key: str, work: Callable[[], Any]) -> None:
        start = time.perf_counter()
        result = work()
        parts = result.to_parts() if hasattr(result, "to_parts") else result
        store.save(self.folder / key, _KIND, {"result": parts, "seconds": time.perf_counter() - start})


def _source_of(kind: type) -> str:
    """A digest of its module's file. If there is none, as in a notebook, no other process shares the result."""
    try:
        return xxhash.xxh3_128_hexdigest(Path(inspect.getfile(kind)).read_bytes())
    except (OSError, TypeError):
        return f"{_PROCESS}-{id(kind)}"


def steps_folder(folder: Path, is_removed: bool) -> Folder:
    """For the check of outputs. One that will be removed must hold nothing but steps."""
    return Folder(folder, ["*"] * is_removed, lambda file: bool(_OWN_NAME.fullmatch(file.name)))


@contextmanager
def open_cache(folder: Path) -> Iterator[Cache]:
    """Take sole use of a folder of steps, and of the output folder that holds it. A killed process lets go."""
    lock = FileLock(folder / "lock")
    try:
        permissions.make_folder(folder)
        lock.acquire(blocking=False)
    except Timeout:
        raise HieroError(f"another run is using {folder.parent}; wait for it, or choose another output") from None
    except OSError as error:
        raise InputError(folder.parent, None, f"cannot be written: {error.strerror}") from None
    try:
        remove_partial_files(folder.parent, *folder.iterdir())
        for path in folder.rglob("*"):  # the inputs may have been made private since
            permissions.restrict(path)
        yield Cache(folder)
    finally:
        lock.release()


def fingerprint(value: object) -> str:
    """A digest of JSON values, arrays, dataclasses and whatever has `to_parts`."""
    digest = xxhash.xxh3_128()

    def describe(part: Any) -> object:
        if isinstance(part, np.ndarray):
            for piece in memory.pieces(part):
                digest.update(piece)
            return part.dtype.str, part.shape
        return vars(part) if is_dataclass(part) and not hasattr(part, "to_parts") else part.to_parts()

    digest.update(json.dumps(_abridged(value), default=describe).encode())
    return digest.hexdigest()


def _abridged(value: object) -> object:
    """A digest in place of each long list of lines, whose JSON would take several times their memory."""
    if not isinstance(value, list | tuple):
        return value
    if len(value) <= _LINES_AT_ONCE or not isinstance(value[0], str):
        return list(map(_abridged, value))
    runs = (json.dumps(value[at : at + _LINES_AT_ONCE]) for at in range(0, len(value), _LINES_AT_ONCE))
    return {"lines": [xxhash.xxh3_128_hexdigest(run.encode()) for run in runs]}
