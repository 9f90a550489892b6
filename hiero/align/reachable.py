"""Which alignments an inversion transduction grammar can make."""

import logging

import numpy as np
from numpy.typing import NDArray

from hiero.align._reachable import check_pairs
from hiero.align.links import Alignment

logger = logging.getLogger(__name__)


def itg_reachable(alignment: Alignment) -> NDArray[np.bool_]:
    """For each pair, whether straight and inverted joins can build it from its units.

    A unit is the words that links connect: two words if the links are one to one. Words without links never matter.
    """
    reachable = check_pairs(alignment.links, alignment.offsets)
    logger.info("%d of %d pairs are ITG-reachable", reachable.sum(), len(reachable))
    return reachable
