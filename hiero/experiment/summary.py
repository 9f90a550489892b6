"""What training found, in plain words."""

from collections.abc import Iterator

import numpy as np

from hiero.evaluate.metrics import score
from hiero.experiment.copies import Numbers
from hiero.experiment.development import Development
from hiero.experiment.inputs import Inputs
from hiero.experiment.material import UNSUITED
from hiero.experiment.pipeline import Pipeline
from hiero.experiment.weighting import SUITED
from hiero.text.corpus import Corpus, offsets_of
from hiero.text.subwords import as_whole_words

# Beyond these, a figure is worth acting on.
_MANY_UNKNOWN = 0.05
_MANY_DROPPED = 0.05
_MANY_SEEN = 0.3
_USUAL_LENGTH_RATIOS = 0.85, 1.15
_FEW_TO_TUNE_ON = 200

_EXAMPLES = 3
_WIDEST_GAP, _DENSE = 20, 0.8  # of the pairs in one stretch


def summary(pipeline: Pipeline) -> str:
    facts = [*_pairs(pipeline), *(f"Chosen for {note}." for note in pipeline.choices)]
    if dev := pipeline.development:
        facts = [*_development(pipeline, dev), *facts]
    return "\n".join(["", *facts, f"What would help most: {_advice(pipeline)}.", ""])


def _development(pipeline: Pipeline, dev: Development) -> Iterator[str]:
    system, text = pipeline.system, dev.text
    metrics = list(dict.fromkeys([system.tune.metric, *system.usual_metrics]))
    scored = score(pipeline.development_output, text.targets, metrics, language=system.target_lang)
    scores = [f"{each.name} {each.score:.1f}" for each in scored]
    kind = "development" if pipeline.inputs.dev else "held-out"
    yield f"On the {len(text.source):,} {kind} lines that were tuned on: {', '.join(scores)}. New text may score lower."
    ratio = _length_ratio(pipeline, dev)
    yield f"The output is {ratio:.2f} times as long as the references."
    if system.tune.metric == "chrf" and ratio > _USUAL_LENGTH_RATIOS[1]:
        yield "  chrF rewards extra words where translation is poor; --metric bleu keeps the length natural."
    tokens, lines = _unknown_shares(dev)
    yield f"Unknown source tokens: {tokens:.1%}, in {lines:.0%} of the lines."
    if pipeline.inputs.dev:
        yield f"{dev.seen_share:.1%} of the development lines are in the training text too."


def _pairs(pipeline: Pipeline) -> Iterator[str]:
    preparation, given = pipeline.preparation, len(pipeline.inputs.train.source)
    also = ", and from the development text" if pipeline.system.train_on_dev and pipeline.inputs.dev else ""
    yield f"The model learned from {len(preparation.kept):,} of {given:,} pairs{also}."
    for reason, pairs in preparation.dropped.items():
        yield f"  {len(pairs):,} dropped for {reason}: {_where(pairs, pipeline.inputs)}."
    if repeats := given - len(preparation.kept) - sum(map(len, preparation.dropped.values())):
        yield f"  {repeats:,} repeat others."
    if pipeline.system.weighting == "weighted" and preparation.weights is not None:
        light = np.flatnonzero(preparation.weights < SUITED)
        yield f"  {len(light):,} count less, for {UNSUITED}: {_where(light, pipeline.inputs)}."
    if signs := preparation.text.mended_signs:
        yield f"  Spaces round {' '.join(signs)} were closed up, as in the development text."


def _where(pairs: Numbers, inputs: Inputs) -> str:
    """The stretch that has most of the pairs if they lie close together, or else the first few."""
    edges = offsets_of(np.array([size for _, size in inputs.corpora]))
    corpus = int(np.bincount(np.searchsorted(edges, pairs, "right") - 1).argmax())
    own = pairs[(edges[corpus] <= pairs) & (pairs < edges[corpus + 1])] - edges[corpus] + 1
    name = inputs.corpora[corpus][0]
    stretch = max(np.split(own, np.flatnonzero(np.diff(own) > _WIDEST_GAP) + 1), key=len)
    if len(stretch) > max(len(pairs) / 2, _WIDEST_GAP) and len(stretch) > _DENSE * (stretch[-1] - stretch[0]):
        return f"mostly pairs {stretch[0]:,} to {stretch[-1]:,} of {name}"
    return f"pair {', '.join(map(str, own[:_EXAMPLES]))}{', ...' * (len(pairs) > _EXAMPLES)} of {name}"


def _unknown_shares(dev: Development) -> tuple[float, float]:
    """Of the source's tokens, those that training lacks; and of its lines, those that have one."""
    source, trained = dev.source, dev.material.pairs.source
    if not isinstance(source, Corpus):
        source = Corpus.from_lines(" ".join(lattice.words) for lattice in source)
    source, trained = as_whole_words(source), as_whole_words(trained)
    counts = np.append(np.bincount(trained.words, minlength=len(trained.vocabulary)), 0)
    unknown = np.flatnonzero(counts[source.vocabulary.numbers_in(trained.vocabulary)[source.words]] == 0)
    lines = np.unique(np.searchsorted(source.offsets, unknown, "right"))
    return len(unknown) / max(len(source.words), 1), len(lines) / len(source)


def _length_ratio(pipeline: Pipeline, dev: Development) -> float:
    wanted = np.mean([sum(map(len, lines)) for lines in dev.text.targets])
    return sum(map(len, pipeline.development_output)) / float(wanted)


def _advice(pipeline: Pipeline) -> str:
    dev, inputs, dropped = pipeline.development, pipeline.inputs, pipeline.preparation.dropped
    if dropped.pop(UNSUITED, None) is not None:
        return "more pairs like the development text; training on that text too (--set train_on_dev=true)"
    if sum(map(len, dropped.values())) > _MANY_DROPPED * len(inputs.train.source):
        reason = max(dropped, key=lambda reason: len(dropped[reason]))
        return f"mend the pairs that were dropped for {reason}"
    if not dev or len(dev.text.source) < _FEW_TO_TUNE_ON:
        return "more pairs, and a few hundred of them to tune on (--dev-source)"
    if pipeline.system.spells:
        return "more pairs" if inputs.word_list else "more pairs, or a list of target words (--word-list)"
    if dev.seen_share > _MANY_SEEN:
        return "development text that training lacks, like the text that you will translate"
    if _unknown_shares(dev)[0] > _MANY_UNKNOWN:
        return "more pairs like the development text, or a word list (--dictionary), since many words are unknown"
    if not _USUAL_LENGTH_RATIOS[0] < _length_ratio(pipeline, dev) < _USUAL_LENGTH_RATIOS[1]:
        return "pairs that are translated in the style of the development text, since the lengths differ"
    return "more pairs" if inputs.monolingual or inputs.lm else "more pairs, or more target text (--monolingual)"
