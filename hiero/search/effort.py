"""How the one dial, the pop limit, sets every beam."""

import math
from typing import NamedTuple


class Effort(NamedTuple):
    beam: float  # on the slack of nodes and edges
    pops: float  # at a node without slack; a pop is a corner tried, so there are several to a unit of the limit
    halving: float  # the slack that halves a node's pops
    margin: float  # how far the language models may lift a hypothesis above its estimate


UNLIMITED = 1e30
EXHAUSTIVE = Effort(UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED)

_OPENING = 2000  # the pop limit from which the beams open without bound


def _opened(pop_limit: int, unit: float) -> float:
    return unit * (1 + (pop_limit / _OPENING) ** 2)


def stack_effort_for(pop_limit: int, unit: float) -> Effort:
    """The beam is on the hypotheses of a stack, and a stack takes the place of a node."""
    unit = _opened(pop_limit, unit)
    beam = 1.3 + 0.8 * math.log(pop_limit)
    return Effort(beam * unit, 4 * pop_limit, 3 * unit, 1.1 * unit)


def effort_for(pop_limit: int, unit: float) -> Effort:
    unit = _opened(pop_limit, unit)
    beam = 1.3 + 1.2 * math.log(pop_limit)
    return Effort(beam * unit, 6 * pop_limit, 1.1 * unit, 1.4 * unit)
