"""Text to tune on, and material for models that have never seen it."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiero.evaluate.objectives import canonical
from hiero.evaluate.references import pooled
from hiero.experiment.copies import Numbers, find_copies, sentence_keys
from hiero.experiment.material import Material, Preparation
from hiero.experiment.parallel_text import ParallelText
from hiero.experiment.steps import Sentences
from hiero.lm.estimate import estimate
from hiero.lm.model import LanguageModel
from hiero.lm.scorer import knows_whole
from hiero.text.corpus import Corpus

_HELD_OUT_SHARE = 0.1
_USUAL_LENGTH = 15  # fewer are held out of longer sentences, since tuning keeps every word's rules in memory
_LEAST_HELD_OUT = 20  # weights tuned on fewer pairs are worse than the defaults
_MOST_SKIPPED_SHARE = 0.15  # of a given text; skipping what training has too spares making every model twice
_MOST_REMOVED_SHARE = 0.25  # of the training pairs; models of much less text would want other weights
_MOST_KNOWN_SHARE = 0.25  # of the references, to the user's own language model
_MOST_REFERENCES = 4  # that repeats of a source sentence add up to
_LEAST_NEW_WORDS, _MOST_WORDS = 100, 1500  # to tune a model of characters on

logger = logging.getLogger(__name__)

Copies = tuple[Numbers, Numbers]  # for each copy, the tuning sentence and the training line


class Development(NamedTuple):
    text: ParallelText
    source: Sentences
    references: list[Corpus]
    material: Material  # without any copy of the text
    seen_share: float = 0.0  # of the user's own development sentences, those that training has too


def find_development(preparation: Preparation) -> Development | None:
    """The user's development text, or else pairs that are held out; None if there is too little."""
    given, everything = preparation.inputs.dev, preparation.everything
    text = _merged(given, given.filled()) if given else _held_out(preparation)
    if not text.source:
        return None
    if preparation.system.spells:
        if given and (new := _new_words(text, preparation)):
            return new
        text = _at_most(text, _MOST_WORDS)
    whole = _tokenised(text, preparation, everything)
    in_pairs, in_text = _copies(whole, inside_lines=not preparation.system.spells)
    seen = np.union1d(in_pairs[0], in_text[0])
    seen_share = len(seen) / len(text.source) if given else 0.0
    if given and seen_share <= _MOST_SKIPPED_SHARE:
        skipped, material = seen, everything
    else:
        skipped = _too_common(in_pairs, len(text.source), int(_MOST_REMOVED_SHARE * len(everything.pairs)))
        material = everything.without(*(lines[~np.isin(of, skipped)] for of, lines in (in_pairs, in_text)))
    if material.lm and _has_read(material.lm, whole.references[0], material.text):
        logger.info("your language model has read the text to tune on, so tuning uses one that has not")
        material = material._replace(lm=None, purpose=" for tuning")
    if not len(skipped):
        return whole._replace(material=material, seen_share=seen_share)
    rest = np.delete(np.arange(len(text.source)), skipped)
    if material.pairs is not everything.pairs and len(rest) < min(_LEAST_HELD_OUT, len(text.source) / 2):
        logger.info("training has nearly all of the text to tune on, so the weights stay as they are")
        return None
    logger.info("not tuning on %d sentences that training has too", len(skipped))
    return _tokenised(text.select(rest), preparation, material)._replace(seen_share=seen_share)


def _new_words(text: ParallelText, preparation: Preparation) -> Development | None:
    """The words that training lacks, if there are enough; those that it has are looked up.

    Training may have their answers, as it has for many a new spelling.
    """
    known = set(map(canonical, preparation.inputs.train.source))
    new = [number for number, word in enumerate(text.source) if canonical(word) not in known]
    if len(new) < min(_LEAST_NEW_WORDS, len(text.source)):
        return None
    development = _tokenised(_at_most(text.select(new), _MOST_WORDS), preparation, preparation.everything)
    return development._replace(seen_share=1 - len(new) / len(text.source))


def _at_most(text: ParallelText, count: int) -> ParallelText:
    lines = len(text.source)
    return text if lines <= count else text.select((np.arange(count) * lines // count).tolist())


def _has_read(model: LanguageModel, references: Corpus, unseen_by: Corpus) -> bool:
    """Whether it has every n-gram of far more sentences than a model of other text has by chance."""

    def share_known(model: LanguageModel) -> float:
        return float(np.mean([knows_whole(model, sentence) for sentence in references]))

    if (share := share_known(model)) <= _MOST_KNOWN_SHARE:
        return False
    return share - share_known(LanguageModel.from_tables(estimate(unseen_by, model.order))) > _MOST_KNOWN_SHARE


def _held_out(preparation: Preparation) -> ParallelText:
    kept, system, train = preparation.kept, preparation.system, preparation.inputs.train
    share = int(len(kept) * _HELD_OUT_SHARE)
    length = max(preparation.everything.pairs.source.lengths.mean(), _USUAL_LENGTH)
    count = min(math.ceil(system.held_out * _USUAL_LENGTH / length), share if share >= _LEAST_HELD_OUT else 0)
    if count:
        logger.info("holding out %d pairs to tune on; the final model has them too", count)
    else:
        logger.info("no pairs are held out to tune on, so the weights stay as they are")
    sources = {train.source[n] for n in np.random.default_rng(system.seed).choice(kept, count, replace=False)}
    return _merged(train, (n for n in kept.tolist() if train.source[n] in sources))


def _merged(text: ParallelText, lines: Iterable[int]) -> ParallelText:
    """Each different source once, with its translations as references, the commonest first."""
    if not (text := text.select(list(lines))).source:
        return text
    firsts, targets = pooled(text.source, text.targets, max(len(text.targets), _MOST_REFERENCES))
    return ParallelText([text.source[line] for line in firsts], targets, text.input_format)


def _tokenised(text: ParallelText, preparation: Preparation, material: Material) -> Development:
    references = [preparation.target_processor.prepare_corpus(lines) for lines in text.targets]
    return Development(text, preparation.sentences(text.source, text.input_format), references, material)


def _copies(dev: Development, inside_lines: bool) -> tuple[Copies, Copies]:
    """Among the pairs, on either side; and in the text for the language models."""

    def found(searches: Sequence[tuple[Corpus, Corpus]]) -> Copies:
        copies = [_numbered(sentence_keys(own), *find_copies(own, text, inside_lines)) for own, text in searches]
        return np.concatenate([of for of, _ in copies]), np.concatenate([lines for _, lines in copies])

    pairs, text = dev.material.pairs, dev.material.text
    sources = [(dev.source, pairs.source)] if isinstance(dev.source, Corpus) else []
    return (
        found([*sources, *((reference, pairs.target) for reference in dev.references)]),
        found([(reference, text) for reference in dev.references]),
    )


def _numbered(own_keys: NDArray[np.uint64], keys: NDArray[np.uint64], lines: Numbers) -> Copies:
    """Several tuning sentences may have one key."""
    own = defaultdict(list)
    for sentence, key in enumerate(own_keys.tolist()):
        own[key].append(sentence)
    sentences = [own[key] for key in keys.tolist()]
    return np.array([n for each in sentences for n in each], np.intp), np.repeat(
        lines, np.fromiter(map(len, sentences), np.intp)
    )


def _too_common(copies: Copies, sentences: int, most_removed: int) -> Numbers:
    """The sentences to skip, those with most copies first, so that few enough pairs need removing."""
    counts = np.bincount(np.unique(np.column_stack(copies), axis=0)[:, 0], minlength=sentences)
    order = np.argsort(counts, kind="stable")
    return order[np.cumsum(counts[order]) > most_removed]
