"""The rules, language models and features that one system makes from its material."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hiero.align.links import AlignedCorpus
from hiero.decoder import Decoder
from hiero.experiment import steps
from hiero.experiment.cache import Cache
from hiero.experiment.config import NGramSettings, System
from hiero.experiment.material import Material
from hiero.experiment.steps import Sentences
from hiero.experiment.training_text import TrainingText
from hiero.experiment.weighting import SUITED
from hiero.extract.index import Index
from hiero.extract.offline import extract_grammar
from hiero.features import FEATURES, Feature, KBestFeature, feature_from_parts, starting_weights
from hiero.features.builtin import CLASS_MODEL
from hiero.features.suitability import Suitability
from hiero.forest.scoring import LANGUAGE_MODEL, WORD_PENALTY
from hiero.itg import itg_grammars
from hiero.lm.model import LanguageModel
from hiero.search.rulebook import RuleSource
from hiero.text.corpus import Corpus
from hiero.text.lattice import COST
from hiero.translator.counterparts import Counterparts
from hiero.translator.negation import Negation

NETWORKS = "networks"
SUITED_MODEL = "SuitedLanguageModel"

_MOST_WORDS_FOR_WHOLE_GRAMMAR = 10_000  # of source text; each adds about 50 rules to the model
_LEAST_WORDS_FOR_NETWORKS = 20_000  # of source text
_LEAST_WORDS_FOR_PRUNING = 100_000  # of source text
_USUAL_PRUNING = 0, 0, 0, 0, 1  # 5-grams that were seen once are a third of a model, and seldom change a translation
# Near the mean of four tuned systems, in which two language models share the work of one.
_STARTING_WEIGHTS = {LANGUAGE_MODEL: 0.75, CLASS_MODEL: 0.55, SUITED_MODEL: 0.25, WORD_PENALTY: -1.4}
_SUITED_MODEL = NGramSettings(order=3)


@dataclass(frozen=True, eq=False)
class Models:
    system: System
    text: TrainingText
    material: Material
    source_words: int  # of all the training text, so that what is tuned is of the same kind as the final model
    cache: Cache
    threads: int | None

    def decoder(self, text: Sentences | None, text_name: str) -> Decoder:
        """With the weights that tuning starts from. Given a text, it may have only the rules for that."""
        rules = self._rules(text if isinstance(text, Corpus) else None, text_name)
        grammars = itg_grammars(rules) if self.system.system == "itg" else [rules]
        decoder = Decoder(grammars, self._language_models, {}, self.system.search, features=self._search_features)
        names = [*decoder.features, COST]
        weights = starting_weights(names, decoder.scorers) | _STARTING_WEIGHTS | self.system.weights
        return decoder.with_weights({name: weights.get(name, 0.0) for name in names})

    @cached_property
    def index(self) -> Index:
        label, task = f"build the index{self.material.purpose}", (self.material.pairs, self.system.extract)
        return self.cache.run(label, steps.index, *task, threads=self.threads)

    @cached_property
    def counterparts(self) -> Counterparts:
        """As the suited pairs have them, or what the others say would be forced on a translation."""
        run, purpose, index = self.cache.run, self.material.purpose, self.index
        if self._suited:
            index = run(
                f"index the suited pairs{purpose}", steps.index, self._suited, self.system.extract, threads=self.threads
            )
        return run(f"learn which words must not vanish{purpose}", steps.counterparts, index)

    @cached_property
    def negation(self) -> Negation:
        return self.cache.run(f"learn negation{self.material.purpose}", steps.negation, self.index)

    @cached_property
    def _suited(self) -> AlignedCorpus | None:
        weights = self.material.weights
        return None if weights is None else steps.select_pairs(self.material.pairs, np.flatnonzero(weights >= SUITED))

    @cached_property
    def kbest_names(self) -> list[str]:
        return [name for name in self._options if issubclass(FEATURES.find(name), KBestFeature)]

    def kbest_feature(self, name: str) -> KBestFeature:
        feature = self._feature(name)
        assert isinstance(feature, KBestFeature)
        return feature

    @cached_property
    def _search_features(self) -> list[Feature]:
        features = [self._feature(name) for name in self._options if name not in self.kbest_names]
        if self.material.weights is not None:
            features.append(Suitability.of(self.material.pairs.target, self.material.weights))
        return features

    @cached_property
    def _options(self) -> dict[str, Mapping[str, Any]]:
        """Of every feature, by its name."""
        system = self.system
        options: dict[str, Mapping[str, Any]] = {}
        if system.span_model:
            options["spans"] = {"block_order": system.system == "itg"}
        if system.reordering and system.search.search == "stack":
            options["reordering"] = {"max_span": system.extract.max_span}
        if system.rerank and self.source_words >= _LEAST_WORDS_FOR_NETWORKS and not system.reads_lattices:
            options[NETWORKS] = {}
        if "known-words" in system.features:
            pairs = len(self.text.inputs.counts)
            sides = {"source": self.text.source.head(pairs), "target": self.text.target.head(pairs)}
            options["known-words"] = {**sides, "counts": self.text.inputs.counts}
        if word_list := self.text.inputs.word_list:
            words = self.text.target_processor.prepare_corpus(word_list[0])
            options["word-list"] = {"words": words, "counts": np.array(word_list[1])}
        return options | {name: {**options.get(name, {}), **own} for name, own in system.features.items()}

    def _feature(self, name: str) -> Feature:
        material, label = self.material, f"train the feature '{name}'{self.material.purpose}"
        task = name, self._options[name], material.pairs, material.text, self.system.seed
        cache = self.cache.running(FEATURES.find(name))
        return feature_from_parts(cache.run(label, steps.feature, *task, threads=self.threads))

    def _rules(self, text: Corpus | None, text_name: str) -> RuleSource:
        material, is_small = self.material, self.source_words <= _MOST_WORDS_FOR_WHOLE_GRAMMAR
        if self.system.grammar == "index" or (self.system.grammar == "auto" and not (is_small or material.trees)):
            return self.index
        label = "extract the whole grammar" if text is None else f"extract rules for {text_name}"
        task = material.pairs, self.system.extract, text
        return self.cache.run(label, extract_grammar, *task, trees=material.trees, threads=self.threads)

    @cached_property
    def _language_models(self) -> dict[str, LanguageModel]:
        run, material, threads = self.cache.run, self.material, self.threads
        label, text = f"estimate the language model{material.purpose}", material.text
        own = replace(self.system.lm, file=None)
        if not own.prune and own.order >= len(_USUAL_PRUNING) and self.source_words >= _LEAST_WORDS_FOR_PRUNING:
            own = replace(own, prune=_USUAL_PRUNING)
        models = {LANGUAGE_MODEL: material.lm or run(label, steps.word_model, text, own, threads=threads)}
        if (settings := self.system.class_lm).classes:
            classes = run("find word classes", steps.word_classes, material.whole_text, settings.classes)
            label = f"estimate the class language model{material.purpose}"
            models[CLASS_MODEL] = run(label, steps.class_model, text, classes, settings, threads=threads)
        if self._suited:
            label = f"estimate the language model of suited pairs{material.purpose}"
            models[SUITED_MODEL] = run(label, steps.word_model, self._suited.target, _SUITED_MODEL, threads=threads)
        return models
