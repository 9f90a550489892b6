"""A k-best list with its source and its word links, as k-best features read it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero.align.links import AlignedCorpus, Alignment
from hiero.forest.nbest import NBest
from hiero.text.clean import select
from hiero.text.corpus import Corpus
from hiero.text.lattice import EPSILON

# Where a line is translated word by word: the tokens of the word before and of the word after, if there is one.
Neighbours = tuple[Sequence[str], Sequence[str]]
NO_NEIGHBOURS: Neighbours = ((), ())


@dataclass(frozen=True, eq=False)
class Candidates:
    """Translations of one input, best first."""

    source: Sequence[str]  # its tokens; for a lattice, the words of all its arcs, "" for an empty one
    nbest: NBest
    target: Corpus  # a sentence for each candidate
    alignment: Alignment  # each candidate's links, from the rules of its own derivation
    neighbours: Neighbours = NO_NEIGHBOURS

    def __len__(self) -> int:
        return len(self.nbest)

    @property
    def texts(self) -> Sequence[str]:
        return self.nbest.texts

    @cached_property
    def pairs(self) -> AlignedCorpus:
        """Each candidate with the source."""
        source = Corpus.from_lines([" ".join(word or EPSILON for word in self.source)])
        return AlignedCorpus(select(source, np.zeros(len(self), np.intp)), self.target, self.alignment)

    def take(self, rows: Sequence[int] | NDArray[np.intp]) -> Self:
        """These candidates, in this order."""
        rows, nbest = np.asarray(rows, np.intp), self.nbest
        texts = [nbest.texts[row] for row in rows.tolist()]
        nbest = replace(nbest, texts=texts, features=nbest.features[rows], scores=nbest.scores[rows])
        return replace(self, nbest=nbest, target=select(self.target, rows), alignment=self.alignment.select(rows))
