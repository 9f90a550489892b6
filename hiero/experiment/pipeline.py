"""Which steps make a translator, and what each is given."""

from dataclasses import dataclass, replace
from functools import cached_property

from hiero import memory
from hiero.decoder import Decoder
from hiero.evaluate.metrics import score
from hiero.evaluate.objectives import METRICS
from hiero.experiment import steps
from hiero.experiment.cache import Cache
from hiero.experiment.config import System
from hiero.experiment.development import Development, find_development
from hiero.experiment.inputs import Inputs
from hiero.experiment.learned_order import with_learned_order
from hiero.experiment.material import Material, Preparation
from hiero.experiment.models import Models
from hiero.experiment.parallel_text import ParallelText
from hiero.experiment.steps import Assessment, Sentences, Tuned
from hiero.features import FEATURES
from hiero.selection import Selector
from hiero.text.corpus import Corpus
from hiero.text.tokenizer import TOKENIZERS
from hiero.translator import Translator
from hiero.translator.confidence import Confidence
from hiero.translator.model import TrainedModel
from hiero.tune.settings import TuningSettings

# What training takes under the default settings, as measured:
_LEAST_BYTES = 400 << 20
_BYTES_PER_WORD = 45
_LONGEST_USUAL_WORD = 8  # characters; for text without spaces


@dataclass(frozen=True, eq=False)
class Pipeline:
    """One system's steps, each run when its result is first needed."""

    system: System
    inputs: Inputs
    cache: Cache
    threads: int | None = None
    choices: tuple[str, ...] = ()  # what trials settled, in plain words

    def translator(self) -> Translator:
        """The tuned model, which translates any text."""
        model, dev = self._final_model(None, ""), self.development
        if dev and dev.text.input_format == "text":
            model = replace(model, confidence=Confidence.from_parts(self._assessment["confidence"]))
        return Translator(replace(model, preorderer=model.preorderer and model.preorderer.for_new_text))

    def translate(self, test: str) -> list[str]:
        text = self.inputs.tests[test]
        preorderer = self._final.preorderer  # no rules are left out for one, since it reorders each sentence alone
        model = self._final_model(None if preorderer else self._final.sentences(text.source, text.input_format), test)
        return self._output(model, text, test)

    def _output(self, model: TrainedModel, text: ParallelText, name: str) -> list[str]:
        label, run, threads = f"translate {name}", self._cache_of_own_code.run, self.threads
        if text.input_format == "text":
            return run(label, steps.translate, Translator(model), text.source, threads=threads)
        lattices = self.preparation.sentences(text.source, text.input_format)
        assert not isinstance(lattices, Corpus)
        return run(label, steps.translate_lattices, model, lattices, threads=threads)

    @cached_property
    def _cache_of_own_code(self) -> Cache:
        system = self.system
        metrics = map(METRICS.find, (system.tune.metric, system.mbr.metric))
        return self.cache.running(
            *map(FEATURES.find, system.features), *map(TOKENIZERS.find, system.tokenizers), *metrics
        )

    @cached_property
    def preparation(self) -> Preparation:
        cache = self.cache.running(*map(TOKENIZERS.find, self.system.tokenizers))
        preparation = Preparation(self.system, self.inputs, cache, self.threads)
        return with_learned_order(preparation) if self.system.preorder == "learned" else preparation

    def _models(self, preparation: Preparation, material: Material) -> Models:
        words = len(self.preparation.everything.pairs.source.words)
        return Models(self.system, preparation.text, material, words, self.cache, self.threads)

    def _model(self, preparation: Preparation, models: Models, decoder: Decoder, selector: Selector) -> TrainedModel:
        processors = preparation.text.source_processor, preparation.writer
        languages, index = (self.system.source_lang, self.system.target_lang), models.index
        model = TrainedModel(
            *processors, decoder, selector, *languages, preparation.aligner, index, preorderer=preparation.preorderer
        )
        return (
            model if self.system.spells else replace(model, counterparts=models.counterparts, negation=models.negation)
        )

    # Tuning, with models that lack the development text

    @cached_property
    def development(self) -> Development | None:
        return find_development(self.preparation)

    @cached_property
    def tuning(self) -> Tuned | None:
        """None if there is nothing to tune on."""
        if not (dev := self.development):
            return None
        task = self._untuned_decoder, dev.source, dev.references, self._tuning_settings
        return self._cache_of_own_code.run("tune", steps.tune_weights, *task, threads=self.threads)

    @cached_property
    def development_output(self) -> list[str]:
        assert self.development
        if self.development.text.input_format == "text":
            return self._assessment["translations"]
        return self._output(self._development_model, self.development.text, "the development text")

    @cached_property
    def _assessment(self) -> Assessment:
        assert self.development
        task = Translator(self._development_model), self.development.text
        return self._cache_of_own_code.run("translate the development text", steps.assess, *task, threads=self.threads)

    def development_score(self, text: ParallelText) -> float:
        """Of raw text that is among the development text."""
        output = self._output(self._development_model, text, "the development text")
        return score(output, text.targets, [self.system.tune.metric], language=self.system.target_lang)[0].score

    @cached_property
    def _tuning_models(self) -> Models:
        return self._models(
            self.preparation, (self.development.material if self.development else self.preparation.everything)
        )

    @cached_property
    def _untuned_decoder(self) -> Decoder:
        return self._tuning_models.decoder(self.development.source if self.development else None, "tuning")

    def _tuned(self, decoder: Decoder) -> Decoder:
        return decoder.with_weights(self.tuning["weights"]) if self.tuning else decoder

    @property
    def _tuning_settings(self) -> TuningSettings:
        return replace(self.system.tune, seed=self.system.seed)

    @cached_property
    def _development_model(self) -> TrainedModel:
        system, dev, models = self.system, self.development, self._tuning_models
        names = [name for name in models.kbest_names if dev or name in system.features]
        # Before tuning, since networks give their memory back and its charts do not.
        features = list(map(models.kbest_feature, names))
        weights = {name: system.weights[name] for each in features for name in each.names if name in system.weights}
        selector, decoder = Selector(system.mbr, features, weights), self._tuned(self._untuned_decoder)
        if dev and features:
            task = selector, decoder, dev.source, dev.references, self._tuning_settings
            run = self._cache_of_own_code.run
            weights = run("tune the k-best features", steps.selector_weights, *task, threads=self.threads)
        return self._model(self.preparation, models, decoder, replace(selector, weights=weights))

    # The final model

    @cached_property
    def _final(self) -> Preparation:
        if not (self.system.train_on_dev and self.inputs.dev):
            return self.preparation
        return replace(self.preparation, inputs=self.inputs.with_dev_as_training())

    @cached_property
    def _final_models(self) -> Models:
        tuning = self._tuning_models
        return (
            tuning if tuning.material is self._final.everything else self._models(self._final, self._final.everything)
        )

    def _final_model(self, text: Sentences | None, text_name: str) -> TrainedModel:
        selector, models, train = self._development_model.selector, self._final_models, self._final.inputs.train
        # The held-out pairs are too few to be worth a long training.
        kept = [each for each in selector.features if each.is_slow_to_train and self._final is self.preparation]
        features = [each if each in kept else models.kbest_feature(each.name) for each in selector.features]
        decoder = self._tuned(models.decoder(text, text_name))
        model = self._model(self._final, models, decoder, replace(selector, features=features))
        if self.system.for_sharing:
            return replace(model, index=None)
        if not self.system.recall:
            return model
        return replace(
            model,
            memory=self.cache.run(
                "store the sentences", steps.memory, train.source, train.targets[0], self._final.inputs.counts
            ),
        )


def require_memory(inputs: Inputs) -> None:
    """Refuse a limit that would be too small for the largest steps, before the long ones that precede them."""
    texts = inputs.train.source, inputs.train.targets[0], inputs.monolingual
    if memory.is_limited():
        words = sum(max(line.count(" ") + 1, len(line) // _LONGEST_USUAL_WORD) for text in texts for line in text)
        memory.require(_LEAST_BYTES + _BYTES_PER_WORD * words, "training")
