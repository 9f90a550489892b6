"""Settling by trials on the development text what no default suits."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from hiero.evaluate.objectives import find_metric
from hiero.experiment.config import System
from hiero.experiment.parallel_text import ParallelText
from hiero.experiment.pipeline import Pipeline
from hiero.experiment.presets import Settings

# A trial only has to rank the options.
_CHEAP: Settings = {
    "class_lm": {"classes": 0},
    "span_model": False,
    "rerank": False,
    "mbr": {"kbest": 0},
    "tune": {"rounds": 4, "kbest": 40},  # the first steps often overshoot the right length
    "train_on_dev": False,
}

logger = logging.getLogger(__name__)


class Choice(NamedTuple):
    subject: str  # in plain words, as are the names of the options
    options: Mapping[str, Settings]  # each is taken only if it beats the best of those before it
    margin: float = 0.5  # by this much, in points of the metric
    trial: Settings = _CHEAP  # laid over each option while it is tried
    sentences: int = 500  # the most that it is tried on


def settled(choice: Choice, pipeline: Pipeline) -> Pipeline:
    """With the best of the options that differ under the user's own settings, which are never overruled."""
    systems: dict[str, System] = {}
    for name, settings in choice.options.items():
        if (system := pipeline.system.with_defaults(settings)).model_dump() not in map(
            System.model_dump, systems.values()
        ):
            systems[name] = system
    text = pipeline.development.text if len(systems) > 1 and pipeline.development else None
    if not text or text.input_format != "text":
        name, system = next(iter(systems.items()))
        if system.model_dump() == pipeline.system.model_dump():
            return pipeline
        return replace(pipeline, system=system, choices=(*pipeline.choices, f"{choice.subject}: {name}"))
    text = text.select(range(0, len(text.source), -(-len(text.source) // choice.sentences)))
    scores = {name: trial_score(system.with_settings(choice.trial), pipeline, text) for name, system in systems.items()}
    best = reduce(lambda held, rival: rival if scores[rival] > scores[held] + choice.margin else held, scores)
    others = ", ".join(f"{name} {score:.1f}" for name, score in scores.items() if name != best)
    note = f"{choice.subject}: {best} ({find_metric(systems[best].tune.metric).title} {scores[best]:.1f}; {others})"
    logger.info("%s", note)
    return replace(pipeline, system=systems[best], choices=(*pipeline.choices, note))


def trial_score(system: System, pipeline: Pipeline, text: ParallelText) -> float:
    cache = replace(pipeline.cache, prefix="trial: ")
    with _only_warnings():
        return Pipeline(system, replace(pipeline.inputs, dev=text), cache, pipeline.threads).development_score(text)


@contextmanager
def _only_warnings() -> Iterator[None]:
    root = logging.getLogger("hiero")
    level = root.level
    root.setLevel(max(root.getEffectiveLevel(), logging.WARNING))
    try:
        yield
    finally:
        root.setLevel(level)
