"""Training an aligner by expectation maximisation, both directions at once."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hiero import memory
from hiero.align._pairs import PairCounts
from hiero.align.aligner import Aligner, Bitext
from hiero.align.biparse import Itg
from hiero.align.lexicon import Entries, Language, Lexicon, Smoothing
from hiero.align.links import Alignment
from hiero.align.models import MAX_LENGTH, MODELS, Model
from hiero.align.settings import DEFAULT_DECODING, DEFAULT_TRAINING, METHODS, Decoding, Training
from hiero.cluster import spread
from hiero.errors import HieroError
from hiero.parallel import progress, thread_count
from hiero.text.corpus import Corpus, read_parallel
from hiero.text.files import FilePath, write_bytes

logger = logging.getLogger(__name__)

WARM_UP_ITERATIONS = 3
BIPARSING_ITERATIONS = 2
_SAMPLE_CELLS = 16_000_000
_DEFAULT_SMOOTHING = Smoothing()
# What training takes, as measured:
_CELLS_PER_SAMPLED_PAIR = 5  # of words; the sample's are the most that are counted at once, short of a huge corpus
_BYTES_PER_WORD_PAIR = 64
_BYTES_TO_GROW = 32  # for each pair in the table, or to make a lexicon of it
_BYTES_PER_WORD = 200
_BYTES_PER_SENTENCE = 64
_BYTES_PER_THREAD = 10 << 20


@dataclass(frozen=True, eq=False)
class _Trainer:
    bitext: Bitext
    languages: list[Language]
    null_probability: float
    smoothing: Smoothing
    threads: int | None

    def start(self, model: Model, pairs: NDArray[np.int64]) -> tuple[Lexicon, Model]:
        """The first iteration. It is without agreement, as products of flat posteriors are too small to count.

        It would count nearly every pair of words that meet, so a large corpus learns from a sample which to skip.
        """
        lexicon, trainer = Lexicon.uniform(self.languages), self
        size = len(pairs) * _SAMPLE_CELLS // int(self.bitext.cells.sum())
        if size < len(pairs):
            sample = pairs[np.arange(size) * len(pairs) // size]
            lexicon, model = self.run(lexicon, model, sample, agree=False, iterations=1, description="sampling")
            trainer = replace(self, smoothing=replace(self.smoothing, cutoff=10 * self.smoothing.cutoff))
        return trainer.run(lexicon, model, pairs, agree=False, iterations=1, description="starting")

    def run(
        self, lexicon: Lexicon, model: Model, pairs: NDArray[np.int64], agree: bool, iterations: int, description: str
    ) -> tuple[Lexicon, Model]:
        shards, occurrences = self.bitext.shards(pairs), self.occurrences(pairs)
        stems, cutoff = [numbers[1] for numbers in self.bitext.numbers], self.smoothing.cutoff
        for iteration in range(1, iterations + 1):
            prepare = partial(_expectation, type(model), self.null_probability, model.weights, agree, cutoff)
            counts, events = PairCounts(), model.no_events()
            results = spread(prepare, [self.bitext, lexicon], shards, self.threads)
            for entries, more_events in progress(results, f"{description} {iteration}/{iterations}", len(shards)):
                memory.require(_BYTES_TO_GROW * len(counts), "aligning")
                counts.add(*entries)
                events += more_events
            entries = counts.entries()
            del counts
            lexicon = Lexicon.estimate(entries, occurrences, self.languages, stems, self.smoothing)
            del entries
            model = model.updated(events)
        return lexicon, model

    def occurrences(self, pairs: NDArray[np.int64]) -> list[NDArray[np.float64]]:
        """How often each word of each side occurs in the pairs, and the unknown word never."""
        chosen = np.zeros(len(self.bitext.cells), bool)
        chosen[pairs] = True
        totals = [np.zeros(len(corpus.vocabulary) + 1) for corpus in self.bitext.corpora]
        for total, corpus in zip(totals, self.bitext.corpora, strict=True):
            np.add.at(total, corpus.words[np.repeat(chosen, corpus.lengths)], 1.0)
            memory.release()
        return totals


def _expectation(
    kind: Callable[..., Model],
    null_probability: float,
    weights: NDArray[np.float32],
    agree: bool,
    cutoff: float,
    bitext: Bitext,
    lexicon: Lexicon,
) -> Callable[[NDArray[np.int64]], tuple[Entries, NDArray[np.float64]]]:
    """The E-step for a shard, from what can be sent to another machine."""
    return partial(bitext.inference(lexicon, kind(null_probability, weights)).expect, agree=agree, cutoff=cutoff)


def _memory_needed(source: Corpus, target: Corpus, threads: int | None) -> int:
    word_pairs = min(int(source.lengths @ target.lengths), _SAMPLE_CELLS) // _CELLS_PER_SAMPLED_PAIR
    counting = _BYTES_PER_WORD_PAIR * word_pairs + _BYTES_PER_THREAD * thread_count(threads)
    reading = 2 * (source.words.nbytes + target.words.nbytes)
    words = len(source.vocabulary) + len(target.vocabulary)
    return max(counting, reading) + _BYTES_PER_WORD * words + _BYTES_PER_SENTENCE * len(source)


def train_aligner(
    source: Corpus,
    target: Corpus,
    training: Training = DEFAULT_TRAINING,
    decoding: Decoding = DEFAULT_DECODING,
    threads: int | None = None,
    smoothing: Smoothing = _DEFAULT_SMOOTHING,
) -> Aligner:
    """Learn from tokenised sentence pairs. Then `align(source, target)` gives their links."""
    memory.require(_memory_needed(source, target, threads), "aligning")
    languages = [Language.of(corpus.vocabulary, training.stem_length) for corpus in (source, target)]
    bitext = Bitext.of(source, target, languages)
    pairs = np.flatnonzero(bitext.cells)
    if not len(pairs):
        raise HieroError(f"there is nothing to align: no pair has 1 to {MAX_LENGTH} words on each side")
    method = METHODS[training.method]
    trainer = _Trainer(bitext, languages, training.null_probability, smoothing, threads)
    lexicon, model = trainer.start(MODELS[method.warm_up](training.null_probability), pairs)
    lexicon, model = trainer.run(lexicon, model, pairs, method.agree, WARM_UP_ITERATIONS - 1, "warming up")
    if method.model != method.warm_up:
        model = MODELS[method.model](training.null_probability)
    lexicon, model = trainer.run(lexicon, model, pairs, method.agree, training.iterations, "aligning")
    if method.biparse:  # its posteriors are the same in both directions, so there is nothing to agree on
        lexicon, model = trainer.run(lexicon, Itg.guided_by(model), pairs, False, BIPARSING_ITERATIONS, "biparsing")
    return Aligner(training, languages, lexicon, model, decoding)


def align_files(
    source: FilePath,
    target: FilePath,
    output: FilePath,
    aligner: Aligner | Training = DEFAULT_TRAINING,
    decoding: Decoding | None = None,
    save: FilePath | None = None,
    threads: int | None = None,
) -> Alignment:
    """Align two tokenised files with a trained aligner, or with one trained on them, and perhaps save it."""
    sources, targets = read_parallel([source, target])
    if memory.is_limited():
        sources, targets = (replace(side, words=memory.spill(side.words)) for side in (sources, targets))
    with write_bytes(output) as stream:
        if isinstance(aligner, Training):
            aligner = train_aligner(sources, targets, aligner, threads=threads)
        aligner = replace(aligner, decoding=decoding or aligner.decoding)
        alignment = aligner.align(sources, targets, threads)
        if save is not None:
            aligner.save(save)
        for block in alignment.text_blocks():
            stream.write(block)
            memory.release()
    logger.info("%d links in %d pairs", len(alignment.links), len(alignment))
    empty = np.minimum(sources.lengths, targets.lengths) == 0
    long = np.maximum(sources.lengths, targets.lengths) > MAX_LENGTH
    for skipped, cause in (empty, "a side is empty"), (long & ~empty, f"a side has over {MAX_LENGTH} words"):
        if skipped.any():
            logger.warning("pairs left blank as %s: %d, first on line %d", cause, skipped.sum(), skipped.argmax() + 1)
    return alignment
