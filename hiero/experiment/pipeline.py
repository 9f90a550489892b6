"""Which steps make a translator, and what each is given."""

import logging
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hiero import memory
from hiero.align.aligner import Aligner
from hiero.align.links import AlignedCorpus
from hiero.align.train import train_aligner
from hiero.context.models import ContextModel
from hiero.context.spans import join_grammars
from hiero.context.train import train_span_model
from hiero.decoder import Decoder, RuleSource
from hiero.experiment import steps
from hiero.experiment.cache import Cache
from hiero.experiment.config import CLASS_MODEL, INITIAL_WEIGHTS, System
from hiero.experiment.inputs import Inputs
from hiero.experiment.steps import Numbers, Sentences, Tuned
from hiero.extract.index import Index
from hiero.extract.offline import extract_grammar
from hiero.extract.trees import Trees
from hiero.forest.scoring import LANGUAGE_MODEL
from hiero.lm.model import LanguageModel
from hiero.reordering.model import ReorderingModel
from hiero.reordering.train import train_reordering
from hiero.rerank.reranker import Reranker
from hiero.text.clean import clean, select
from hiero.text.corpus import Corpus
from hiero.text.lattice import COST, parse_lattices
from hiero.text.processor import TextProcessor
from hiero.translator import Translator
from hiero.tune.settings import TuningSettings

_MOST_WORDS_FOR_WHOLE_GRAMMAR = 10_000  # of source text; each adds about 50 rules to the model
_LEAST_WORDS_FOR_NETWORKS = 20_000  # of source text
_HELD_OUT_SHARE = 0.1
_USUAL_LENGTH = 15  # fewer are held out of longer sentences, since tuning keeps every word's rules in memory
_LEAST_HELD_OUT = 20  # weights tuned on fewer pairs are worse than the defaults
_MOST_UNKNOWN_SHARE = 0.05  # of the target text, to the user's own language model
# What training takes under the default settings, as measured:
_LEAST_BYTES = 400 << 20
_BYTES_PER_WORD = 72
_LONGEST_USUAL_WORD = 8  # characters; for text without spaces

logger = logging.getLogger(__name__)


class Material(NamedTuple):
    """What rules and language models are made from."""

    pairs: AlignedCorpus
    text: Corpus
    trees: Trees | None
    purpose: str = ""  # for the steps' labels


class Development(NamedTuple):
    """Text to tune on, and a decoder made from material that lacks it."""

    material: Material
    decoder: Decoder
    source: Sentences
    references: list[Corpus]
    settings: TuningSettings


@dataclass(frozen=True, eq=False)
class Pipeline:
    """One system's steps, each run when its result is first needed."""

    system: System
    inputs: Inputs
    cache: Cache
    threads: int | None = None

    def translator(self) -> Translator:
        """The tuned model, which translates any text."""
        translator = self._translator(None, "")
        in_use = (rules for rules in translator.decoder.grammars if isinstance(rules, Index))
        return replace(translator, index=next(in_use, None) or self._index(self._everything))

    def translate(self, test: str) -> list[str]:
        text, label = self.inputs.tests[test], f"translate {test}"
        sentences = self._sentences(text.source, text.input_format)
        translator = self._translator(sentences, test)
        if isinstance(sentences, Corpus):
            return self.cache.run(label, steps.translate, translator, text.source, threads=self.threads)
        return self.cache.run(label, steps.translate_lattices, translator, sentences, threads=self.threads)

    def spelling_scores(self) -> list[str]:
        """Word accuracy and character error rate on the text that was tuned on, if there is any."""
        if not ((dev := self._development) and self.tuning):
            return []
        task = dev.decoder.with_weights(self.tuning["weights"]), dev.source, dev.references, self._target_processor
        return self.cache.run("score the spellings", steps.spelling_scores, *task, threads=self.threads)

    @cached_property
    def tuning(self) -> Tuned | None:
        """None if there is nothing to tune on."""
        if not (dev := self._development):
            return None
        return self.cache.run(
            "tune", steps.tune_weights, dev.decoder, dev.source, dev.references, dev.settings, threads=self.threads
        )

    @cached_property
    def _development(self) -> Development | None:
        if dev := self.inputs.dev:
            filled = np.array(dev.filled())
            material, source = self._everything, self._sentences([dev.source[n] for n in filled], dev.input_format)
            references = [select(self._target_processor.prepare_corpus(lines), filled) for lines in dev.targets]
        elif len(held := self._choose_held_out()):
            pairs = self._everything.pairs
            material, source, references = self._without(held), select(pairs.source, held), [select(pairs.target, held)]
        else:
            return None
        settings = replace(self.system.tune, seed=self.system.seed)
        return Development(material, self._decoder(material, source, "tuning"), source, references, settings)

    @cached_property
    def _reranker(self) -> Reranker | None:
        """Its networks never see the pairs that are held out."""
        system, dev, run, threads = self.system, self._development, self.cache.run, self.threads
        is_small = len(self._everything.pairs.source.words) < _LEAST_WORDS_FOR_NETWORKS
        if is_small or not (
            system.rerank and system.mbr.kbest and self._aligner and dev and isinstance(dev.source, Corpus)
        ):
            return None
        reranker = run("train the networks", steps.networks, dev.material.pairs, system.seed, threads=threads)
        assert self.tuning  # after the networks, which give their memory back; tuning's charts do not
        models = reranker, self._aligner, dev.decoder.with_weights(self.tuning["weights"])
        task = dev.source, dev.references, replace(dev.settings, kbest=system.mbr.kbest)
        return replace(
            reranker, weights=run("tune the reranker", steps.reranking_weights, *models, *task, threads=threads)
        )

    def _translator(self, text: Sentences | None, text_name: str) -> Translator:
        reranker, tuning, system = self._reranker, self.tuning, self.system
        decoder = self._decoder(self._everything, text, text_name)
        decoder = decoder.with_weights(tuning["weights"]) if tuning else decoder
        processors = self._source_processor, self._target_processor
        languages = system.source_lang, system.target_lang
        return Translator(*processors, decoder, system.mbr, *languages, self._aligner, reranker=reranker)

    def _decoder(self, material: Material, text: Sentences | None, text_name: str) -> Decoder:
        """With the weights that tuning starts from. Given a text, it may have only the rules for that."""
        rules = self._rules(material, text if isinstance(text, Corpus) else None, text_name)
        grammars = [rules, *(join_grammars() if self.system.system == "itg" else ())]
        models, contexts, reordering = self._models(material), self._contexts(material), self._reordering(material)
        decoder = Decoder(grammars, models, {}, self.system.search, contexts, reordering=reordering)
        weights = INITIAL_WEIGHTS | self.system.weights
        return decoder.with_weights({name: weights.get(name, 0.0) for name in (*decoder.features, COST)})

    # Text

    def _sentences(self, lines: list[str], input_format: str) -> Sentences:
        if input_format == "text":
            return self._source_processor.prepare_corpus(lines)
        return parse_lattices(lines, input_format)

    @cached_property
    def _source_processor(self) -> TextProcessor:
        settings = self.system.tokenize, self.system.source_lang, self.system.text.split_compounds
        return self.cache.run("learn source spelling", steps.learn_text, self.inputs.train.source, *settings)

    @cached_property
    def _target_processor(self) -> TextProcessor:
        settings = self.system.tokenize, self.system.target_lang, False
        return self.cache.run("learn target spelling", steps.learn_text, self.inputs.train.targets[0], *settings)

    @cached_property
    def _source(self) -> Corpus:
        return self.cache.run("tokenise source", steps.tokenize, self._source_processor, self.inputs.train.source)

    @cached_property
    def _target(self) -> Corpus:
        return self.cache.run("tokenise target", steps.tokenize, self._target_processor, self.inputs.train.targets[0])

    @cached_property
    def _all_target_text(self) -> Corpus:
        """The target side, line for line, and then the monolingual text."""
        if not self.inputs.monolingual:
            return self._target
        lines = self.inputs.train.targets[0] + self.inputs.monolingual
        return self.cache.run("tokenise monolingual text", steps.tokenize, self._target_processor, lines)

    @cached_property
    def _kept(self) -> Numbers:
        limits = self.system.text.max_length, self.system.text.max_ratio
        return clean(self._source.lengths, self._target.lengths, *limits).kept

    # Alignment

    @cached_property
    def _clean_sides(self) -> tuple[Corpus, Corpus]:
        return select(self._source, self._kept), select(self._target, self._kept)

    @cached_property
    def _aligner(self) -> Aligner | None:
        if self.inputs.alignment is not None:
            return None
        sides, settings = self._clean_sides, self.system.align
        aligner = self.cache.run("train the aligner", train_aligner, *sides, settings, threads=self.threads)
        return replace(aligner, decoding=self.system.links)

    @cached_property
    def _everything(self) -> Material:
        if self._aligner:
            links = self.cache.run("align", Aligner.align, self._aligner, *self._clean_sides, threads=self.threads)
        else:
            assert self.inputs.alignment is not None
            links = steps.select_links(self.inputs.alignment, self._kept)
        text = select(self._all_target_text, np.flatnonzero(self._all_target_text.lengths))
        if self.inputs.lm:
            _warn_of_unknown_words(self.inputs.lm, self._target)
        return Material(
            AlignedCorpus(*self._clean_sides, links), text, self.inputs.trees and self.inputs.trees.select(self._kept)
        )

    # Holding out

    def _choose_held_out(self) -> Numbers:
        """Numbers among the pairs that are kept."""
        share = int(len(self._kept) * _HELD_OUT_SHARE)
        length = max(self._clean_sides[0].lengths.mean(), _USUAL_LENGTH)
        count = min(math.ceil(self.system.held_out * _USUAL_LENGTH / length), share if share >= _LEAST_HELD_OUT else 0)
        if count:
            logger.info("holding out %d pairs to tune on; the final model has them too", count)
        else:
            logger.info("no pairs are held out to tune on, so the weights stay as they are")
        return np.sort(np.random.default_rng(self.system.seed).choice(len(self._kept), count, replace=False))

    def _without(self, held: Numbers) -> Material:
        rest, trees = np.delete(np.arange(len(self._kept)), held), self._everything.trees
        pairs = steps.select_pairs(self._everything.pairs, rest)
        lines = np.setdiff1d(np.flatnonzero(self._all_target_text.lengths), self._kept[held], assume_unique=True)
        return Material(pairs, select(self._all_target_text, lines), trees and trees.select(rest), " for tuning")

    # Rules and language models

    def _rules(self, material: Material, text: Corpus | None, text_name: str) -> RuleSource:
        is_small = len(self._everything.pairs.source.words) <= _MOST_WORDS_FOR_WHOLE_GRAMMAR
        if self.system.grammar == "index" or (self.system.grammar == "auto" and not (is_small or material.trees)):
            return self._index(material)
        label = "extract the whole grammar" if text is None else f"extract rules for {text_name}"
        task = material.pairs, self.system.extract, text
        return self.cache.run(label, extract_grammar, *task, trees=material.trees, threads=self.threads)

    def _index(self, material: Material) -> Index:
        label = f"build the index{material.purpose}"
        return self.cache.run(label, steps.index, material.pairs, self.system.extract, threads=self.threads)

    def _contexts(self, material: Material) -> list[ContextModel]:
        if not self.system.span_model:
            return []
        label = f"train the span model{material.purpose}"
        return [self.cache.run(label, train_span_model, material.pairs, self.system.system == "itg", self.system.seed)]

    def _reordering(self, material: Material) -> ReorderingModel | None:
        if not (self.system.reordering and self.system.search.search == "stack"):
            return None
        label, max_span = f"count phrase orientations{material.purpose}", self.system.extract.max_span
        return self.cache.run(label, train_reordering, material.pairs, max_span, threads=self.threads)

    def _models(self, material: Material) -> dict[str, LanguageModel]:
        run, text, threads = self.cache.run, material.text, self.threads
        label = f"estimate the language model{material.purpose}"
        models = {LANGUAGE_MODEL: self.inputs.lm or run(label, steps.word_model, text, self.system.lm, threads=threads)}
        if (settings := self.system.class_lm).classes:
            classes = run("find word classes", steps.word_classes, self._everything.text, settings.classes)
            label = f"estimate the class language model{material.purpose}"
            models[CLASS_MODEL] = run(label, steps.class_model, text, classes, settings, threads=threads)
        return models


def require_memory(inputs: Inputs) -> None:
    """Refuse a limit that would be too small for the largest step, which is tuning: it reads all of the models."""
    texts = inputs.train.source, inputs.train.targets[0], inputs.monolingual
    if memory.is_limited():
        words = sum(max(line.count(" ") + 1, len(line) // _LONGEST_USUAL_WORD) for text in texts for line in text)
        memory.require(_LEAST_BYTES + _BYTES_PER_WORD * words, "training")


def _warn_of_unknown_words(model: LanguageModel, text: Corpus) -> None:
    share = np.mean(model.word_numbers(text.vocabulary)[text.words] == 0)
    if share > _MOST_UNKNOWN_SHARE:
        advice = "it must be of text that is cut and cased as 'hiero tokenize' does, unless tokenize is none"
        logger.warning("warning: the language model lacks %.0f%% of the target's tokens; %s", 100 * share, advice)
