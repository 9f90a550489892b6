"""Feature weights and their file: `Name value`, one a line."""

import logging
from collections.abc import Mapping

from hiero.errors import HieroError, InputError
from hiero.text.files import FilePath, read_lines, split_tokens, write_text

Weights = Mapping[str, float]

_LARGEST = 1e20  # scores are 32-bit floats, and must not overflow


def check_weights(weights: Weights) -> None:
    for name, value in weights.items():
        if not abs(value) <= _LARGEST:
            raise HieroError(f"the weight of {name} is {value}; it must be a finite number within ±{_LARGEST:g}")


def read_weights(path: FilePath) -> dict[str, float]:
    weights: dict[str, float] = {}
    for number, line in enumerate(read_lines(path), 1):
        fields = split_tokens(line)
        if not fields or fields[0].startswith("#"):
            continue
        try:
            name, value = fields
            if name in weights:
                raise HieroError(f"{name} has a weight already")
            weights[name] = float(value)
            check_weights({name: weights[name]})
        except ValueError:
            raise InputError(path, number, f"expected a name and a number, not '{line.strip()}'") from None
        except HieroError as error:
            raise InputError(path, number, str(error)) from None
    if not weights:
        logging.getLogger(__name__).warning("warning: %s has no weights, so every feature counts 0", path)
    return weights


def write_weights(weights: Weights, path: FilePath) -> None:
    with write_text(path) as output:
        output.writelines(f"{name} {float(value)!r}\n" for name, value in weights.items())
