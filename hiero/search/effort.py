"""How the one dial, the pop limit, sets every beam."""

import math
from typing import NamedTuple

UNLIMITED = 1e30
_OPENING = 2000  # the pop limit from which the beams open without bound


class Effort(NamedTuple):
    beam: float  # on the slack of nodes and edges; in a stack search, on the hypotheses of a stack
    pops: float  # at a wide node or a stack without slack
    halving: float  # the slack that halves its pops
    margin: float  # how far the language models may lift a hypothesis above its estimate


class EffortCurve(NamedTuple):
    """Constants fitted for the best model score in a given time. Scores are in units of `Scoring.unit`.

    The time is spent no better with narrower beams for long spans, or with rest costs for a string's outer words.
    """

    least_beam: float  # at a pop limit of 1
    beam_growth: float  # for each unit of the pop limit's natural logarithm
    pops_per_limit: int  # a pop is a corner tried, so there are several to a unit of the limit
    halving: float
    margin: float

    def at(self, pop_limit: int, unit: float) -> Effort:
        unit *= 1 + (pop_limit / _OPENING) ** 2
        beam = self.least_beam + self.beam_growth * math.log(pop_limit)
        return Effort(beam * unit, self.pops_per_limit * pop_limit, self.halving * unit, self.margin * unit)


EXHAUSTIVE = Effort(UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED)
CHART_EFFORT = EffortCurve(least_beam=1.3, beam_growth=1.2, pops_per_limit=13, halving=0.9, margin=1.7)
STACK_EFFORT = EffortCurve(least_beam=1.3, beam_growth=0.8, pops_per_limit=4, halving=3, margin=1.1)
