"""From a user's raw text to the aligned pairs and target text that the models are made from."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from hiero.align.aligner import Aligner
from hiero.align.formats import Gold
from hiero.align.links import AlignedCorpus, Alignment
from hiero.experiment import steps
from hiero.experiment.cache import Cache
from hiero.experiment.config import System
from hiero.experiment.copies import Numbers
from hiero.experiment.inputs import Inputs
from hiero.experiment.preordering import orders
from hiero.experiment.screening import misaligned, untranslated
from hiero.experiment.steps import Sentences
from hiero.experiment.training_text import TrainingText
from hiero.experiment.weighting import SUITED, Floats, mismatch, pair_weights
from hiero.extract.trees import Trees
from hiero.lm.model import LanguageModel
from hiero.preorder.permutations import Permutations
from hiero.preorder.preorderer import Preorderer
from hiero.text.clean import clean, select
from hiero.text.corpus import Corpus
from hiero.text.lattice import parse_lattices
from hiero.text.processor import TextProcessor

UNTRANSLATED = "a target that copies the source"
MISALIGNED = "a target that seems to translate something else"
UNSUITED = "being unlike the development text"

_MOST_UNKNOWN_SHARE = 0.05  # of the target text, to the user's own language model

logger = logging.getLogger(__name__)


class Material(NamedTuple):
    """What rules, language models and features are made from."""

    pairs: AlignedCorpus
    text: Corpus
    whole_text: Corpus  # with what is held out; word classes tell nothing of one sentence
    trees: Trees | None
    lm: LanguageModel | None  # the user's own
    weights: Floats | None = None  # of the pairs, by how well they suit the development text
    purpose: str = ""  # for the steps' labels

    def without(self, pairs: Numbers, lines: Numbers) -> Self:
        rest = np.delete(np.arange(len(self.pairs)), pairs)
        return self._replace(
            pairs=steps.select_pairs(self.pairs, rest),
            text=select(self.text, np.delete(np.arange(len(self.text)), lines)),
            trees=self.trees and self.trees.select(rest),
            weights=None if self.weights is None else self.weights[rest],
            purpose=" for tuning",
        )


@dataclass(frozen=True, eq=False)
class Preparation:
    """The steps on one system's training text, each run when its result is first needed."""

    system: System
    inputs: Inputs
    cache: Cache
    threads: int | None = None
    learned: Preorderer | None = None

    @cached_property
    def text(self) -> TrainingText:
        return TrainingText(self.system, self.inputs, self.cache)

    @property
    def target_processor(self) -> TextProcessor:
        return self.text.target_processor

    def sentences(self, lines: list[str], input_format: str = "text") -> Sentences:
        """Source text as the decoder gets it."""
        if input_format != "text":
            return parse_lattices(lines, input_format)
        text = self.text.source_processor.prepare_corpus(lines)
        return self.preorderer.orders(text, self.threads).corpus(text) if self.preorderer else text

    @cached_property
    def writer(self) -> TextProcessor:
        links = self.everything.pairs.alignment
        if self._orders:
            links = self._orders.select(np.concatenate([self.kept, self.text.entries])).inverse().links(links)
        return self.text.target_with_habits(self.kept, links)

    # Which pairs to learn from

    @cached_property
    def _own_sides(self) -> list[Corpus]:
        return [side.head(len(self.inputs.train.source)) for side in (self.text.source, self.text.target)]

    @cached_property
    def _development_sides(self) -> list[Corpus]:
        """None if there is no development text for pairs to suit."""
        if not (dev := self.inputs.dev) or dev.input_format != "text" or self.system.spells:
            return []
        return [
            self.text.source_processor.prepare_corpus(dev.source),
            self.text.target_processor.prepare_corpus(dev.targets[0]),
        ]

    @property
    def mismatch(self) -> float:
        """How unlike the training pairs the development text is."""
        return max(map(mismatch, self._own_sides, self._development_sides), default=0.0)

    @cached_property
    def weights(self) -> Floats | None:
        """Of the user's pairs; None if all count alike."""
        if self.system.weighting == "equal" or not self._development_sides:
            return None
        corpora = np.repeat(np.arange(len(self.inputs.corpora)), [size for _, size in self.inputs.corpora])
        return pair_weights(self._own_sides, self._development_sides, corpora)

    @cached_property
    def _dropped_before_aligning(self) -> dict[str, Numbers]:
        text = self.system.text
        source, target = self._own_sides
        cleaning = clean(source.lengths, target.lengths, text.max_length, text.max_ratio)
        dropped, kept = dict(cleaning.dropped), cleaning.kept
        faults = {UNTRANSLATED: untranslated(source, target)} if self.text.screens else {}
        if self.system.weighting == "selected" and self.weights is not None:
            faults[UNSUITED] = self.weights < SUITED
        for reason, is_faulty in faults.items():
            if not is_faulty[kept].all():
                dropped[reason], kept = kept[is_faulty[kept]], kept[~is_faulty[kept]]
        return dropped

    @cached_property
    def _to_align(self) -> Numbers:
        dropped = np.concatenate([np.zeros(0, np.intp), *self._dropped_before_aligning.values()])
        return np.setdiff1d(self.text.distinct, dropped, assume_unique=True)

    @cached_property
    def _misaligned(self) -> Numbers:
        if self.learned:  # the same pairs are kept, and so held out, as when it was learned
            return replace(self, learned=None)._misaligned
        if not (self.text.screens and self.aligner):
            return np.zeros(0, np.intp)
        return self._to_align[self.cache.run("find misaligned pairs", misaligned, self._aligned)]

    @property
    def dropped(self) -> dict[str, Numbers]:
        """The user's pairs, by the reason for which each was dropped."""
        dropped = self._dropped_before_aligning | {MISALIGNED: self._misaligned}
        return {reason: pairs for reason, pairs in dropped.items() if len(pairs)}

    @cached_property
    def kept(self) -> Numbers:
        """Which of the user's pairs the first of `everything` are. The dictionary's entries follow them."""
        return np.setdiff1d(self._to_align, self._misaligned, assume_unique=True)

    # The order of the source

    @property
    def preorderer(self) -> Preorderer | None:
        return self.learned or self.inputs.rules

    @cached_property
    def _orders(self) -> Permutations | None:
        if not self.preorderer:
            return None
        return self.cache.run("reorder the source", orders, self.preorderer, self.text.source, threads=self.threads)

    def _reordered(self, given: Alignment) -> Alignment:
        return self._orders.links(given) if self._orders else given

    # Links

    def _sides(self, lines: Numbers) -> tuple[Corpus, Corpus]:
        source = select(self.text.source, lines)
        return self._orders.select(lines).corpus(source) if self._orders else source, select(self.text.target, lines)

    @cached_property
    def aligner(self) -> Aligner | None:
        if self.inputs.alignment is not None:
            return None
        if gold := self.inputs.gold:
            gold = Gold(self._reordered(gold.sure), self._reordered(gold.possible)).select(self._to_align.tolist())
        task = self._sides(self._to_align), self._sides(self.text.entries), self.system.align, self.system.links, gold
        aligner = self.cache.run("train the aligner", steps.aligner, *task, threads=self.threads)
        return replace(aligner, decoding=self.system.links)

    @cached_property
    def _aligned(self) -> AlignedCorpus:
        sides = self._sides(self._to_align)
        if self.aligner:
            return AlignedCorpus(
                *sides, self.cache.run("align", Aligner.align, self.aligner, *sides, threads=self.threads)
            )
        assert self.inputs.alignment is not None
        return AlignedCorpus(*sides, self._reordered(self.inputs.alignment).select(self._to_align))

    @cached_property
    def everything(self) -> Material:
        if self.inputs.lm:
            _warn_of_unknown_words(self.inputs.lm, self.text.target)
        pairs, entries = self._aligned, self._sides(self.text.entries)
        if len(self._misaligned) or len(self.text.entries):
            links = pairs.alignment.select(np.searchsorted(self._to_align, self.kept))
            if len(self.text.entries):
                both = links, _as_units(*entries)
                links = Alignment.from_blocks((each.links, np.diff(each.offsets)) for each in both)
            pairs = AlignedCorpus(*self._sides(np.concatenate([self.kept, self.text.entries])), links)
        trees = self.inputs.trees and self.inputs.trees.select(self.kept)
        weights = None
        if self.system.weighting == "weighted" and self.weights is not None:
            weights = np.concatenate([self.weights[self.kept], np.full(len(self.text.entries), SUITED)])
        unfit = [self._dropped_before_aligning.get(reason, ()) for reason in (UNTRANSLATED, UNSUITED)]
        text = self.text.with_monolingual(np.setdiff1d(self.text.distinct, np.concatenate(unfit)))
        return Material(pairs, text, text, trees, self.inputs.lm, weights)


def _as_units(source: Corpus, target: Corpus) -> Alignment:
    """Each word of a pair linked to each other, so that no part of a dictionary's entry becomes a rule."""
    lengths = zip(source.lengths.tolist(), target.lengths.tolist(), strict=True)
    return Alignment.from_pairs(product(range(across), range(down)) for across, down in lengths)


def _warn_of_unknown_words(model: LanguageModel, text: Corpus) -> None:
    share = np.mean(model.word_numbers(text.vocabulary)[text.words] == 0)
    if share > _MOST_UNKNOWN_SHARE:
        advice = "it must be of text that is cut and cased as 'hiero tokenize' does, unless tokenize is none"
        logger.warning("warning: the language model lacks %.0f%% of the target's tokens; %s", 100 * share, advice)
