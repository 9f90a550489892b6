"""The steps whose results are cached. Each depends on its arguments alone."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from operator import attrgetter
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from hiero.align.aligner import Aligner
from hiero.align.formats import Gold
from hiero.align.links import AlignedCorpus, Alignment
from hiero.align.settings import Decoding, Training
from hiero.align.train import train_aligner
from hiero.cluster import spread
from hiero.decoder import SENTENCES_PER_TASK, Decoder
from hiero.experiment.config import NGramSettings
from hiero.experiment.copies import Numbers
from hiero.experiment.parallel_text import ParallelText
from hiero.extract.bitext import Bitext
from hiero.extract.index import Index
from hiero.extract.settings import Settings as ExtractSettings
from hiero.features import TrainingData, feature_to_parts, train_feature
from hiero.lm.classes import class_corpus, cluster_words
from hiero.lm.estimate import compact_model, estimate
from hiero.lm.model import LanguageModel
from hiero.memory import require
from hiero.parallel import ordered_map
from hiero.selection import Selector
from hiero.store import Parts
from hiero.text.clean import select
from hiero.text.corpus import Corpus
from hiero.text.lattice import Lattice
from hiero.text.processor import TextProcessor
from hiero.text.tokenizer import TextOptions
from hiero.translator import Translator
from hiero.translator.confidence import Evidence
from hiero.translator.counterparts import Counterparts
from hiero.translator.fitting import MOST_LINES, examine, fit_examined
from hiero.translator.model import TrainedModel
from hiero.translator.negation import Negation
from hiero.translator.training_memory import TrainingMemory
from hiero.tune.settings import TuningSettings
from hiero.tune.tuning import tune

Sentences = Corpus | list[Lattice]

_LEAST_WORDS_PER_CLASS = 5


class Tuned(TypedDict):
    weights: dict[str, float]
    metric: str
    score: float
    bleu: float
    curve: list[dict[str, float]]  # each round's `score`, `bleu` and `pool_size`


class Assessment(TypedDict):
    translations: list[str]
    confidence: Parts


def learn_text(lines: Sequence[str], tokenizer: str, options: TextOptions) -> TextProcessor:
    return TextProcessor.learn(lines, tokenizer, **vars(options))


def learn_habits(
    source: TextProcessor, target: TextProcessor, source_lines: Sequence[str], lines: Sequence[str], links: Alignment
) -> TextProcessor:
    return target.with_habits(source, source_lines, lines, links)


def tokenize(processor: TextProcessor, lines: Sequence[str]) -> Corpus:
    return processor.prepare_corpus(lines)


def aligner(
    pairs: tuple[Corpus, Corpus],
    dictionary: tuple[Corpus, Corpus],
    training: Training,
    decoding: Decoding,
    gold: Gold | None,
    *,
    threads: int | None,
) -> Aligner:
    entries = zip(*_lines(dictionary), strict=True)
    return train_aligner(*pairs, training, decoding, threads, gold=gold, dictionary=entries)


def word_model(text: Corpus, settings: NGramSettings, *, threads: int | None) -> LanguageModel:
    options: dict[str, Any] = {"smoothing": settings.smoothing, "prune": settings.prune, "threads": threads}
    return compact_model(estimate(text, settings.order, **options))


def word_classes(text: Corpus, most: int) -> NDArray[np.int32]:
    return cluster_words(text, min(most, len(text.vocabulary) // _LEAST_WORDS_PER_CLASS + 1))


def class_model(
    text: Corpus, classes: NDArray[np.int32], settings: NGramSettings, *, threads: int | None
) -> LanguageModel:
    return word_model(class_corpus(text, classes), settings, threads=threads).over_classes(text.vocabulary, classes)


def index(corpus: AlignedCorpus, settings: ExtractSettings, *, threads: int | None) -> Index:
    require(Bitext.memory_needed(corpus), "building the index")
    return Index.build(corpus, settings, threads).compacted()


def tune_weights(
    decoder: Decoder, source: Sentences, references: Sequence[Corpus], settings: TuningSettings, *, threads: int | None
) -> Tuned:
    decode = decoder.tuning_function(source, threads)
    result = tune(decode, _lines(references), decoder.weights, replace(settings, threads=threads))
    curve = [asdict(each) for each in result.curve]
    return Tuned(weights=result.weights, metric=settings.metric, score=result.score, bleu=result.bleu, curve=curve)


def feature(
    name: str, options: Mapping[str, Any], pairs: AlignedCorpus, text: Corpus, seed: int, *, threads: int | None
) -> Parts:
    return feature_to_parts(train_feature(name, TrainingData(pairs, text, seed, threads), options))


def counterparts(index: Index) -> Counterparts:
    return Counterparts.learn(index)


def negation(index: Index) -> Negation:
    return Negation.learn(index)


def selector_weights(
    selector: Selector,
    decoder: Decoder,
    source: Sentences,
    references: Sequence[Corpus],
    settings: TuningSettings,
    *,
    threads: int | None,
) -> dict[str, float]:
    tuned = selector.tuned(decoder, source, _lines(references), replace(settings, threads=threads))
    return dict(tuned.selector.weights)


def memory(source: Sequence[str], target: Sequence[str], counts: NDArray[np.float64]) -> TrainingMemory:
    return TrainingMemory.learn(source, target, counts.tolist())


def assess(translator: Translator, text: ParallelText, *, threads: int | None) -> Assessment:
    """Translate a development text, and fit the confidence on some of its lines."""
    examined = range(0, len(text.source), -(-len(text.source) // MOST_LINES))

    def work(line: int) -> tuple[str, Evidence]:
        source = text.source[line]
        return examine(translator, source) if line in examined else (translator.translate(source), {})

    found = list(ordered_map(work, range(len(text.source)), threads))
    confidence = fit_examined([found[line] for line in examined], text.select(examined).targets)
    return Assessment(translations=[translation for translation, _ in found], confidence=confidence.to_parts())


def _lines(corpora: Sequence[Corpus]) -> list[list[str]]:
    return [[" ".join(sentence) for sentence in corpus] for corpus in corpora]


def translate(translator: Translator, lines: Sequence[str], *, threads: int | None) -> list[str]:
    if translator.source.tokenizer.spells:  # its lines may be neighbours, so they cannot be dealt out
        return list(translator.translate_all(lines, threads))
    return list(spread(attrgetter("translate"), [translator], lines, threads, SENTENCES_PER_TASK))


def translate_lattices(model: TrainedModel, lattices: Sequence[Lattice], *, threads: int | None) -> list[str]:
    return list(ordered_map(lambda lattice: model.selector.choose(model.decoder.forest(lattice)), lattices, threads))


def select_pairs(corpus: AlignedCorpus, pairs: Numbers) -> AlignedCorpus:
    source, target = select(corpus.source, pairs), select(corpus.target, pairs)
    return AlignedCorpus(source, target, corpus.alignment.select(pairs))
