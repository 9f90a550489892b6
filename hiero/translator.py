"""From raw text to raw text."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Self

from hiero import store
from hiero.align.aligner import Aligner
from hiero.decoder import KIND, Decoder
from hiero.errors import HieroError, InputError
from hiero.evaluate.risk import minimum_risk
from hiero.extract.index import Index
from hiero.forest.forest import Forest
from hiero.parallel import ordered_map
from hiero.store import Parts
from hiero.text.files import FilePath, split_tokens
from hiero.text.prepared import Prepared
from hiero.text.processor import TextProcessor

_LONGEST_LIST = 10**6


@dataclass(frozen=True)
class MinimumRisk:
    """Choosing the translation that agrees most with the other likely ones."""

    kbest: int = 0  # translations to choose among; 0 takes the one with the best score
    scale: float = 1.0  # a translation's probability is proportional to exp(scale * score)

    def __post_init__(self) -> None:
        if not 0 <= self.kbest <= _LONGEST_LIST:
            raise HieroError(f"kbest must be from 0 to {_LONGEST_LIST}, not {self.kbest}")
        if not 0 <= self.scale < math.inf:
            raise HieroError(f"scale must be a finite number, 0 or more, not {self.scale}")


@dataclass(frozen=True, eq=False, repr=False)
class Translator:
    """A decoder between two text processors. It never changes, and any number of threads may share it."""

    source: TextProcessor
    target: TextProcessor
    decoder: Decoder
    mbr: MinimumRisk = field(default_factory=MinimumRisk)
    source_language: str | None = None
    target_language: str | None = None
    aligner: Aligner | None = None  # None if the user gave the links
    index: Index | None = None  # of the training pairs, whether or not the decoder takes its rules from it

    def translate(self, line: str) -> str:
        sentence = self.prepare(line)
        return self.restore(self.choose(self.forest(sentence)), sentence)

    def translate_all(self, lines: Iterable[str], threads: int | None = None) -> Iterator[str]:
        """Yield each line's translation, in order, as soon as it is ready."""
        return ordered_map(self.translate, lines, threads)

    def prepare(self, line: str) -> Prepared:
        return self.source.prepare(line)

    def forest(self, sentence: Prepared) -> Forest:
        return self.decoder.forest(sentence.tokens)

    def choose(self, forest: Forest) -> list[str]:
        """The tokens of the translation to give; none if the forest is empty."""
        if not (self.mbr.kbest and forest):
            return split_tokens(forest.best_text() or "")
        nbest = forest.nbest(self.mbr.kbest, unique=True)
        return split_tokens(nbest.texts[minimum_risk(nbest, self.mbr.scale)])

    def restore(self, tokens: list[str], sentence: Prepared) -> str:
        return self.target.restore(tokens, sentence)

    def with_settings(self, pop_limit: int | None = None, mbr: int | None = None) -> Self:
        """The same model with another search effort, or another size of list for minimum Bayes risk."""
        return replace(
            self,
            decoder=self.decoder if pop_limit is None else self.decoder.with_settings(pop_limit=pop_limit),
            mbr=self.mbr if mbr is None else replace(self.mbr, kbest=mbr),
        )

    def save(self, folder: FilePath) -> None:
        store.save(folder, KIND, self.to_parts())

    @classmethod
    def load(cls, folder: FilePath) -> Self:
        """Map a trained model."""
        parts = store.load(folder, KIND)[1]
        if "translator" not in parts:
            raise InputError(folder, None, "a packed model translates tokens only; use 'hiero decode --model'")
        return cls.from_parts(parts)

    def to_parts(self) -> Parts:
        """A decoder's parts and one more, so that whatever takes a packed model takes a trained one."""
        own = {
            "source": self.source.to_parts(),
            "target": self.target.to_parts(),
            "mbr": asdict(self.mbr),
            "languages": [self.source_language, self.target_language],
            "aligner": self.aligner and self.aligner.to_parts(),
            "index": None if self.index is None or self.index in self.decoder.grammars else self.index.to_parts(),
        }
        return self.decoder.to_parts() | {"translator": own}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        decoder, own = Decoder.from_parts(parts), parts["translator"]
        source_language, target_language = own["languages"]
        decoders_index = next((rules for rules in decoder.grammars if isinstance(rules, Index)), None)
        return cls(
            TextProcessor.from_parts(own["source"]),
            TextProcessor.from_parts(own["target"]),
            decoder,
            MinimumRisk(**own["mbr"]),
            source_language,
            target_language,
            own["aligner"] and Aligner.from_parts(own["aligner"]),
            Index.from_parts(own["index"]) if own["index"] else decoders_index,
        )
