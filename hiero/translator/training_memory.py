"""The training text as a translation memory."""

import json
import unicodedata
import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import xxhash
from numpy.typing import NDArray

from hiero.store import Parts
from hiero.text.corpus import offsets_of

_MOST_TRANSLATIONS = 3  # of one sentence; a later one serves when those before it break a guarantee
_BLOCK = 64  # translations that are compressed together


@dataclass(frozen=True, eq=False)
class TrainingMemory:
    """Each source sentence's hash, and its translations as they were written."""

    hashes: NDArray[np.uint64]  # rising, with a sentence's commonest translation first
    places: NDArray[np.uint32]  # of each one's translation, which stays beside its neighbours in the text
    blocks: NDArray[np.uint8]
    block_starts: NDArray[np.int64]

    @classmethod
    def learn(cls, sources: Sequence[str], targets: Sequence[str], counts: Sequence[float] | None = None) -> Self:
        """From raw lines, each counted once by default. Of equally common translations, the first comes first."""
        totals = defaultdict[tuple[int, str], float](float)
        counts = [1] * len(sources) if counts is None else counts
        for source, target, count in zip(map(str.strip, sources), map(str.strip, targets), counts, strict=True):
            if source and target:
                totals[_hash(source), target] += count
        hashes = np.fromiter((key for key, _ in totals), np.uint64, len(totals))
        order = np.lexsort((-np.fromiter(totals.values(), np.float64, len(totals)), hashes))
        ranks = np.arange(len(order)) - np.searchsorted(hashes[order], hashes[order])
        order = order[ranks < _MOST_TRANSLATIONS]
        kept, translations = np.sort(order), [target for _, target in totals]
        blocks = [
            zlib.compress(json.dumps([translations[n] for n in kept[at : at + _BLOCK]], ensure_ascii=False).encode())
            for at in range(0, len(kept), _BLOCK)
        ]
        places, starts = np.searchsorted(kept, order), offsets_of(np.array([len(block) for block in blocks], np.int64))
        return cls(hashes[order], places.astype(np.uint32), np.frombuffer(b"".join(blocks), np.uint8), starts)

    def translations(self, sentence: str) -> list[str]:
        """Commonest first; none for a sentence that training did not have."""
        key, hashes = _hash(sentence.strip()), self.hashes.data
        if (first := bisect_left(hashes, key)) == len(hashes) or hashes[first] != key:
            return []
        return list(map(self._translation, self.places[first : bisect_right(hashes, key, first)].tolist()))

    def _translation(self, place: int) -> str:
        block, number = divmod(place, _BLOCK)
        start, end = self.block_starts[block : block + 2]
        return str(json.loads(zlib.decompress(self.blocks[start:end].tobytes()))[number])

    def to_parts(self) -> Parts:
        return dict(vars(self))

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        return cls(**parts)


def _hash(sentence: str) -> int:
    """Neither the kind of a space nor the composition of an accent tells two sentences apart."""
    plain = unicodedata.normalize("NFC", sentence).replace("\xa0", " ").replace("\u202f", " ")
    return xxhash.xxh3_64_intdigest(plain.encode(errors="surrogatepass"))
