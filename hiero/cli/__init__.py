"""The command line. Each command is a module here with a `command` in it, imported only when it is run."""

import importlib
import logging
import os
import pkgutil
import signal
import sys
from types import FrameType
from typing import NoReturn

import click

from hiero.errors import HieroError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in self.list_commands(ctx) else None


def _command(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"{__name__}.{name}").command
    return command


@click.group(cls=_Commands)
@click.version_option(package_name="hiero-mt")
def _hiero() -> None:
    """Hierarchical phrase-based translation."""


def _unwind(number: int, _frame: FrameType | None) -> NoReturn:
    sys.exit(128 + number)


def _run(name: str | None) -> None:
    # BLAS would start a spinning thread on every core, for work too small to share.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, _unwind)  # so that partial files are removed
    logger = logging.getLogger("hiero")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    try:
        (_command(name) if name else _hiero).main(help_option_names=["-h", "--help"], show_default=True)
    except (HieroError, OSError) as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit("error: out of memory")


def main() -> None:
    _run(None)


def extract_main() -> None:
    _run("extract")


def decode_main() -> None:
    _run("decode")
