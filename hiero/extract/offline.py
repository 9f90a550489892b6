"""Extracting a whole grammar, or the part of it that some text can use (Chiang 2007).

The rules are split by their first source word into tasks that share nothing. One pass over the tasks takes a
census of the target sides, which is all that a rule's features need from other tasks; another writes the rules.
"""

import logging
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from hiero.align.links import AlignedCorpus
from hiero.extract._batch import Batch
from hiero.extract._counts import Counts
from hiero.extract._growth import grow_rules
from hiero.extract._guide import Guide
from hiero.extract._output import LABEL, Formatter, add_rules, new_builder
from hiero.extract._scoring import HIGHEST_COUNT, Scorer
from hiero.extract._text import sort_suffixes
from hiero.extract.bitext import Bitext, Integers, log_summary
from hiero.extract.features import OFFLINE_FEATURES
from hiero.extract.settings import Settings
from hiero.extract.trees import Trees
from hiero.grammar.builtin import LABELS, gathering_rule
from hiero.grammar.grammar import Grammar
from hiero.parallel import ordered_map, progress
from hiero.text.corpus import Corpus
from hiero.text.files import FilePath, write_bytes
from hiero.text.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

Item = TypeVar("Item")
Result = TypeVar("Result")

_TASK_WORDS = 4_000
# Each shard of a word reads all of the word's occurrences, so shards are large and few.
_SHARD_WORDS = 40_000
_MOST_SHARDS = 16


class Task(NamedTuple):
    positions: Integers  # of the rules' first source words
    shard: int
    shards: int


def extract_grammar(
    corpus: AlignedCorpus,
    settings: Settings | None = None,
    filter_text: Corpus | None = None,
    threads: int | None = None,
    trees: Trees | None = None,
) -> Grammar:
    """The corpus's rules; with `filter_text`, those whose source side matches inside one of its sentences.

    `trees` of the target text label the rules, and then a unary rule makes an X of each label, for the glue to take.
    """
    extraction = _Extraction(corpus, settings or Settings(), filter_text, threads, trees)
    builder = new_builder([*OFFLINE_FEATURES, *[LABELS] * bool(trees)], extraction.labels)
    for rule in extraction.unary_rules:
        builder.add(rule)
    for batch in extraction.map_batches(lambda batch: batch):
        add_rules(builder, batch, extraction.scorer, corpus.source.vocabulary, corpus.target.vocabulary)
    grammar = builder.finish()
    logger.info("%d rules", len(grammar))
    return grammar


def extract_to_file(
    corpus: AlignedCorpus,
    path: FilePath,
    settings: Settings | None = None,
    filter_text: Corpus | None = None,
    threads: int | None = None,
    trees: Trees | None = None,
) -> int:
    """Like `extract_grammar`, but write the rules as they come. Return their number."""
    with write_bytes(path) as output:
        extraction = _Extraction(corpus, settings or Settings(), filter_text, threads, trees)
        formatter = Formatter(extraction.scorer, corpus.source.vocabulary, corpus.target.vocabulary, extraction.labels)
        output.writelines(f"{rule}\n".encode() for rule in extraction.unary_rules)
        rules = len(extraction.unary_rules)
        for text, lines in extraction.map_batches(formatter.format):
            output.write(text.data)
            rules += lines
    logger.info("%d rules", rules)
    return rules


def split_tasks(bitext: Bitext, suffixes: Integers) -> list[Task]:
    """Rare words share a task, and a frequent word is dealt among several."""
    tasks: list[Task] = []
    start = 0
    while start < len(suffixes):
        word = bitext.source[suffixes[min(start + _TASK_WORDS, len(suffixes)) - 1]]
        end = bisect_right(suffixes, word, start, key=bitext.source.__getitem__)
        shards = min(max((end - start) // _SHARD_WORDS, 1), _MOST_SHARDS)
        tasks.extend(Task(suffixes[start:end], shard, shards) for shard in range(shards))
        start = end
    return tasks


def take_census(
    bitext: Bitext, settings: Settings, tasks: Sequence[Task], threads: int | None
) -> Iterable[tuple[NDArray[np.uint64], Integers, NDArray[np.int64]]]:
    """For each task, its rules' target keys and counts, and how many of the rules have each count."""

    def count(task: Task) -> tuple[NDArray[np.uint64], Integers, NDArray[np.int64]]:
        keys, counts = grow_rules(bitext, settings, None, *task, True).census()
        return keys, counts, np.bincount(np.minimum(counts, HIGHEST_COUNT), minlength=HIGHEST_COUNT + 1)

    return progress(ordered_map(count, tasks, threads), "counting rules", len(tasks))


class _Extraction:
    def __init__(
        self, corpus: AlignedCorpus, settings: Settings, text: Corpus | None, threads: int | None, trees: Trees | None
    ) -> None:
        log_summary(corpus)
        self._bitext = Bitext.build(trees.parsed_part(corpus) if trees else corpus, settings.max_span)
        self.labels = Vocabulary([LABEL])
        if trees:
            span_labels, self.labels = trees.span_labels(self._bitext.target_starts, settings.max_span)
            self._bitext = replace(self._bitext, span_labels=span_labels)
        self.unary_rules = [gathering_rule(label) for label in self.labels if label != LABEL]
        self._settings, self._threads = settings, threads
        self._guide = None if text is None else _guide(text, corpus.source.vocabulary, settings)
        suffixes = sort_suffixes(self._bitext.source, 1)
        self._tasks = split_tasks(self._bitext, suffixes)
        self._filtered: list[Batch] | None = None
        targets = Counts()
        if text is not None:  # a filtered grammar is found first, so that the census keeps only its target sides
            self._filtered = list(self._map(self._grow, self._tasks, "finding rules"))
            for batch in self._filtered:
                targets.add(batch.targets(), 0)
        rules_by_count = np.zeros(HIGHEST_COUNT + 1, np.int64)
        for keys, counts, histogram in take_census(self._bitext, settings, self._tasks, threads):
            targets.add(keys, counts, new_keys=text is None)
            rules_by_count += histogram
        self.scorer = Scorer(settings, rules_by_count.tolist(), len(suffixes), targets)

    def map_batches(self, work: Callable[[Batch], Result]) -> Iterable[Result]:
        if self._filtered is not None:
            return self._map(work, self._filtered, "scoring rules")
        return self._map(lambda task: work(self._grow(task)), self._tasks, "scoring rules")

    def _grow(self, task: Task) -> Batch:
        return grow_rules(self._bitext, self._settings, self._guide, *task, False)

    def _map(self, work: Callable[[Item], Result], items: Sequence[Item], description: str) -> Iterable[Result]:
        return progress(ordered_map(work, items, self._threads), description, len(items))


def _guide(text: Corpus, vocabulary: Vocabulary, settings: Settings) -> Guide:
    """The sentences as chains of arcs, with no arc from one to the next."""
    starts = np.arange(len(text.words)) + np.repeat(np.arange(len(text)), text.lengths)
    words = text.vocabulary.numbers_in(vocabulary)[text.words]
    return Guide(starts.tolist(), (starts + 1).tolist(), words.tolist(), settings)
