"""A trained model that gives up a little quality for speed. Its guarantees stay."""

from dataclasses import replace
from typing import NamedTuple

from hiero.extract.index import Index
from hiero.translator.model import TrainedModel


class Haste(NamedTuple):
    """Upper limits, but for the share."""

    pop_limit: int
    list_length: int
    rules: dict[str, int]
    least_share: float


_FOR_WORDS = Haste(
    3, 4, {"max_gaps": 1, "max_symbols": 4, "max_targets": 5, "gap_targets": 1, "sample": 40, "gap_sample": 8}, 0.05
)
_FOR_LIKE_ORDERS = Haste(4, 1, {"max_gaps": 1, "max_targets": 4, "gap_targets": 1, "sample": 30, "gap_sample": 10}, 0.1)
_FOR_LETTERS = Haste(6, 6, {"max_targets": 10, "sample": 50}, 0.0)


def hurried(model: TrainedModel) -> TrainedModel:
    haste = _haste_for(model)
    index = model.index and _with_fewer_rules(model.index, haste)
    sources = [index if index and rules is model.index else rules for rules in model.decoder.grammars]
    pop_limit = min(model.decoder.settings.pop_limit, haste.pop_limit)
    decoder = model.decoder.hurried().with_grammars(sources, {}, pop_limit=pop_limit)
    selector = model.selector.hurried(haste.list_length)
    if model.source.tokenizer.spells and model.target.tokenizer.spells:
        from hiero.translator.speller import with_beam_search

        selector = with_beam_search(selector, model.selector)
    return replace(model, decoder=decoder, selector=selector, index=index)


def _haste_for(model: TrainedModel) -> Haste:
    if model.source.tokenizer.spells or model.target.tokenizer.spells:
        return _FOR_LETTERS
    # Training limits the inner gaps where there is much text and words seldom move far.
    is_lean = model.index and model.index.settings.inner_gaps < model.index.settings.max_gaps
    return _FOR_LIKE_ORDERS if is_lean else _FOR_WORDS


def _with_fewer_rules(index: Index, haste: Haste) -> Index:
    settings = index.settings.within(**haste.rules)
    return replace(index, settings=replace(settings, least_share=max(settings.least_share, haste.least_share)))
