"""Extracting a whole grammar, or the part of it that some text can use (Chiang 2007).

The rules are split by their first source word into tasks that share nothing. One pass over the tasks takes a
census of the target sides, which is all that a rule's features need from other tasks; another writes the rules.
"""

import logging
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from hiero import memory
from hiero.align.links import AlignedCorpus
from hiero.cluster import spread
from hiero.extract._batch import Batch
from hiero.extract._building import RuleWriter
from hiero.extract._counts import Counts
from hiero.extract._growth import grow_rules
from hiero.extract._guide import Guide
from hiero.extract._output import Formatter
from hiero.extract._scoring import HIGHEST_COUNT, Scorer
from hiero.extract._text import sort_suffixes
from hiero.extract.bitext import Bitext, Integers, log_summary
from hiero.extract.census import Rules, SpilledCensus
from hiero.extract.settings import Settings
from hiero.extract.trees import Trees
from hiero.features.builtin import EXTRACTED
from hiero.grammar.builtin import LABELS, PHRASE_LABEL, gathering_rule
from hiero.grammar.grammar import Grammar, GrammarBuilder
from hiero.parallel import ordered_map, progress
from hiero.store import Parts
from hiero.text.corpus import Corpus
from hiero.text.files import FilePath, write_bytes
from hiero.text.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

Result = TypeVar("Result")
Counted = tuple[NDArray[np.uint64], Integers, NDArray[np.int64]]
Slots = NDArray[np.uint64] | None  # a task's own part of the census, if that is on disk
Text = tuple[list[NDArray[np.uint8]], int]  # pieces of a grammar file, and the number of their lines

_WORK, _SCORING = "extracting rules", "scoring rules"
_TASK_WORDS = 4_000
# Each shard of a word reads all of the word's occurrences, so shards are large and few.
_SHARD_WORDS = 40_000
_MOST_SHARDS = 16
# What a task takes, as measured under the default settings, with some to spare:
_BYTES_PER_WORD = 4_000
_BYTES_PER_OCCURRENCE = 200
_BYTES_PER_RULE = 200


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
    with ExitStack() as files:
        extraction = _Extraction(corpus, settings or Settings(), filter_text, threads, trees, files)
        builder = GrammarBuilder(
            Vocabulary(extraction.scoring.labels), Vocabulary([*EXTRACTED, *[LABELS] * bool(trees)])
        )
        writer = RuleWriter(corpus.source.vocabulary, corpus.target.vocabulary)
        for rule in extraction.unary_rules:
            builder.add(rule)
        for batch, scorer in progress(extraction.map_batches(lambda *both: both), _SCORING, len(extraction.tasks)):
            writer.add_batch(builder, batch, scorer)
            memory.require(0, "keeping the grammar in memory")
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
    with write_bytes(path) as output, ExitStack() as files:
        extraction = _Extraction(corpus, settings or Settings(), filter_text, threads, trees, files)
        output.writelines(f"{rule}\n".encode() for rule in extraction.unary_rules)
        rules = len(extraction.unary_rules)
        for pieces, lines in progress(extraction.texts(), _SCORING, len(extraction.tasks)):
            output.writelines(part for piece in pieces for part in memory.pieces(piece))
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


def take_census(bitext: Bitext, settings: Settings, tasks: Sequence[Task], threads: int | None) -> Iterable[Counted]:
    """For each task, its rules' target keys and counts, and how many of the rules have each count."""
    counted = spread(partial(_counter, settings), [bitext], tasks, threads, ahead=_ahead())
    return progress(counted, "counting rules", len(tasks))


def _counter(settings: Settings, bitext: Bitext) -> Callable[[Task], Counted]:
    def count(task: Task) -> Counted:
        keys, counts = grow_rules(bitext, settings, None, *task, True).census()
        return keys, counts, np.bincount(np.minimum(counts, HIGHEST_COUNT), minlength=HIGHEST_COUNT + 1)

    return count


def _ahead() -> int:
    """A task's result is large, so when memory is short none waits for its turn."""
    return 1 if memory.is_limited() else 4


@dataclass(frozen=True, eq=False)
class _Scoring:
    """What the tasks' batches are scored and spelt by."""

    source_words: Vocabulary
    target_words: Vocabulary
    labels: Vocabulary
    targets: Counts  # empty if the census is on disk
    rules_by_count: list[int]
    words: int

    def scorer(self, settings: Settings, slots: Slots) -> Scorer:
        targets = self.targets if slots is None else Counts.from_slots(slots)
        return Scorer(settings, self.rules_by_count, self.words, targets)

    def writer(self) -> Callable[[Batch, Scorer], Text]:
        formatter = Formatter(self.source_words, self.target_words, self.labels)

        def write(batch: Batch, scorer: Scorer) -> Text:
            counts = []

            def pieces() -> Iterator[NDArray[np.uint8]]:
                for piece, lines in formatter.format(batch, scorer):
                    counts.append(lines)
                    yield piece

            return [memory.spill_joined(pieces(), np.uint8)] if memory.is_limited() else list(pieces()), sum(counts)

        return write

    def to_parts(self) -> Parts:
        return {name: part.to_parts() if hasattr(part, "to_parts") else part for name, part in vars(self).items()}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        source, target, labels = (
            Vocabulary.from_parts(parts[name]) for name in ("source_words", "target_words", "labels")
        )
        return cls(source, target, labels, Counts.from_parts(parts["targets"]), parts["rules_by_count"], parts["words"])


def _task_writer(settings: Settings, bitext: Bitext, scoring: _Scoring) -> Callable[[tuple[Task, Slots]], Text]:
    write = scoring.writer()
    return lambda job: write(grow_rules(bitext, settings, None, *job[0], False), scoring.scorer(settings, job[1]))


class _Extraction:
    def __init__(
        self,
        corpus: AlignedCorpus,
        settings: Settings,
        text: Corpus | None,
        threads: int | None,
        trees: Trees | None,
        files: ExitStack,
    ) -> None:
        log_summary(corpus)
        task_memory = _task_memory(corpus) if memory.is_limited() else 0
        memory.require(Bitext.memory_needed(corpus, task_memory), _WORK)
        self._bitext = Bitext.build(trees.parsed_part(corpus) if trees else corpus, settings.max_span)
        labels = Vocabulary([PHRASE_LABEL])
        if trees:
            span_labels, labels = trees.span_labels(self._bitext.target_starts, settings.max_span)
            self._bitext = replace(self._bitext, span_labels=span_labels)
        self.unary_rules = [gathering_rule(label) for label in labels if label != PHRASE_LABEL]
        self._settings = settings
        self._guide = None if text is None else _guide(text, corpus.source.vocabulary, settings)
        suffixes = sort_suffixes(self._bitext.source, 1)
        self.tasks = split_tasks(self._bitext, suffixes)
        self._threads = memory.threads_that_fit(task_memory, threads, _WORK)
        self._filtered: list[Batch] | None = None
        self._slots: Iterable[Slots] = repeat(None)
        targets, rules_by_count, most_rules = Counts(), np.zeros(HIGHEST_COUNT + 1, np.int64), 0

        def census() -> Iterator[Rules]:
            nonlocal rules_by_count, most_rules
            for keys, counts, histogram in take_census(self._bitext, settings, self.tasks, self._threads):
                rules_by_count, most_rules = rules_by_count + histogram, max(most_rules, len(keys))
                yield keys, counts

        if memory.is_limited():
            self._slots = SpilledCensus(census(), files.enter_context(memory.temporary_file()))
            self._threads = memory.threads_that_fit(_BYTES_PER_RULE * most_rules, threads, _WORK)
        else:
            if text is not None:  # a filtered grammar is found first, so that the census keeps only its target sides
                found = ordered_map(self._grow, self.tasks, threads)
                self._filtered = list(progress(found, "finding rules", len(self.tasks)))
                for batch in self._filtered:
                    targets.add(batch.targets(), 0)
            for rules in census():
                targets.add(*rules, new_keys=text is None)
        vocabularies = corpus.source.vocabulary, corpus.target.vocabulary, labels
        self.scoring = _Scoring(*vocabularies, targets, rules_by_count.tolist(), len(suffixes))

    def map_batches(self, use: Callable[[Batch, Scorer], Result]) -> Iterator[Result]:
        """On this machine."""

        def work(job: tuple[int, Slots]) -> Result:
            number, slots = job
            batch = self._filtered[number] if self._filtered else self._grow(self.tasks[number])
            return use(batch, self.scoring.scorer(self._settings, slots))

        return ordered_map(work, zip(range(len(self.tasks)), self._slots, strict=False), self._threads, _ahead())

    def texts(self) -> Iterator[Text]:
        if self._guide is not None:  # a filtered grammar is too small to be worth a cluster
            return self.map_batches(self.scoring.writer())
        prepare, jobs = partial(_task_writer, self._settings), zip(self.tasks, self._slots, strict=False)
        return spread(prepare, [self._bitext, self.scoring], jobs, self._threads, ahead=_ahead())

    def _grow(self, task: Task) -> Batch:
        return grow_rules(self._bitext, self._settings, self._guide, *task, False)


def _task_memory(corpus: AlignedCorpus) -> int:
    """What the largest task will take, roughly."""
    counts = np.zeros(len(corpus.source.vocabulary) + 1, np.int64)
    np.add.at(counts, corpus.source.words, 1)
    words = counts // np.clip(counts // _SHARD_WORDS, 1, _MOST_SHARDS) + min(len(corpus.source.words), _TASK_WORDS)
    return int((_BYTES_PER_WORD * words + _BYTES_PER_OCCURRENCE * counts).max())


def _guide(text: Corpus, vocabulary: Vocabulary, settings: Settings) -> Guide:
    """The sentences as chains of arcs, with no arc from one to the next."""
    starts = np.arange(len(text.words)) + np.repeat(np.arange(len(text)), text.lengths)
    words = text.vocabulary.numbers_in(vocabulary)[text.words]
    return Guide(starts.tolist(), (starts + 1).tolist(), words.tolist(), settings)
