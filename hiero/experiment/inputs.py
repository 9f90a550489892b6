"""Reading and checking all of a user's files, before any long work."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiero.align.formats import Gold, read_gold
from hiero.align.links import AlignedCorpus, Alignment
from hiero.errors import InputError
from hiero.experiment.config import System, TestFiles, TrainingFiles
from hiero.experiment.parallel_text import ParallelText
from hiero.experiment.preordering import Section, read_rules
from hiero.experiment.running_text import is_running_text, word_pairs
from hiero.extract.trees import Trees
from hiero.lm.model import LanguageModel
from hiero.lm.reader import load_lm
from hiero.preorder.rules import PreorderRules
from hiero.text.corpus import Corpus, last_filled
from hiero.text.counted import read_counted_pairs, read_word_list
from hiero.text.dictionary import read_dictionary
from hiero.text.files import FilePath, common_length, read_lines, read_parallel_lines
from hiero.text.lattice import parse_lattices
from hiero.text.pairs import paired_files, read_pairs


@dataclass(frozen=True, eq=False)
class Inputs:
    train: ParallelText
    corpora: list[tuple[str, int]]  # the name and the number of pairs of each that `train` is made of
    counts: NDArray[np.float64]  # how often each of its pairs was seen
    dev: ParallelText | None
    tests: dict[str, ParallelText]
    monolingual: list[str]
    dictionary: list[tuple[str, str]]
    word_list: tuple[list[str], list[float]] | None
    alignment: Alignment | None
    gold: Gold | None
    trees: Trees | None
    lm: LanguageModel | None
    rules: PreorderRules | None = None  # for reordering the source

    def with_dev_as_training(self) -> "Inputs":
        assert self.dev
        source, target = self.dev.source * len(self.dev.targets), [line for lines in self.dev.targets for line in lines]
        train = ParallelText(self.train.source + source, [self.train.targets[0] + target])
        corpora = [*self.corpora, ("the development text", len(source))]
        return replace(self, train=train, corpora=corpora, counts=np.append(self.counts, np.ones(len(source))))

    def as_words(self) -> "Inputs":
        """A model of characters learns from pairs of words, though they be given as sentences."""
        if not is_running_text(self.train):
            return self
        train, lines = word_pairs(self.train)
        logging.getLogger(__name__).info("learning from the sentences' %d pairs of words", len(lines))
        names, sizes = zip(*self.corpora, strict=True)
        corpora = list(zip(names, np.diff(np.searchsorted(lines, np.cumsum([0, *sizes]))).tolist(), strict=True))
        dev = self.dev and word_pairs(self.dev)[0]
        return replace(
            self, train=train, corpora=corpora, counts=self.counts[lines], dev=dev if dev and dev.source else None
        )


def read_inputs(systems: Iterable[System]) -> list[Inputs]:
    """Systems that name the same files share what is read."""
    parallel, alignment, lm = cache(_read_parallel), cache(_read_alignment), cache(load_lm)
    training = cache(_read_training)
    lines = cache(lambda paths: [line for path in paths for line in read_lines(path)])

    def read(system: System) -> Inputs:
        languages = system.source_lang, system.target_lang
        train, corpora, counts = training(system.train, system.spells, *languages)
        inputs = Inputs(
            train,
            corpora,
            counts,
            parallel(system.dev, *languages) if system.dev else None,
            {name: parallel(files, *languages) for name, files in system.test.items()},
            lines(system.train.monolingual),
            [entry for path in system.train.dictionary for entry in read_dictionary(path, languages)],
            read_word_list(system.train.word_list) if system.train.word_list else None,
            alignment(system.train.alignment, system.train.source[0], train) if system.train.alignment else None,
            _read_gold(system.train.gold, train) if system.train.gold else None,
            _read_trees(system.train.trees, train) if system.train.trees else None,
            lm(system.lm.file) if system.lm.file else None,
        )
        sections: list[Section] = [("train", system.train, train.source)]
        sections += [("dev", system.dev, inputs.dev.source)] if system.dev and inputs.dev else []
        sections += [(f"test.{name}", files, inputs.tests[name].source) for name, files in system.test.items()]
        return inputs.as_words() if system.spells else replace(inputs, rules=read_rules(system, sections))

    return [read(system) for system in systems]


def _read_training(
    files: TrainingFiles, has_counts: bool, source_language: str | None, target_language: str | None
) -> tuple[ParallelText, list[tuple[str, int]], NDArray[np.float64]]:
    joined, corpora, all_counts = ParallelText([], [[]]), [], []
    paired = paired_files(files.source, files.target)
    has_tables = any(target is None for _, target in paired)
    for path, target_path in paired:
        options: dict[str, Any] = {"source_language": source_language, "target_language": target_language}
        options["columns"] = None if target_path and has_tables else files.columns
        if has_counts:
            source, target, counts = read_counted_pairs(path, target_path, **options)
        else:
            source, target = read_pairs(path, target_path, **options)
        _require_pairs(path, ParallelText(source, [target]))
        joined.source.extend(source)
        joined.targets[0].extend(target)
        corpora.append((str(path), len(source)))
        all_counts.append(np.array(counts) if has_counts else np.ones(len(source)))
    return joined, corpora, np.concatenate(all_counts)


def _read_parallel(files: TestFiles, source_language: str | None, target_language: str | None) -> ParallelText:
    if len(files.target) > 1:
        source, *targets = read_parallel_lines([files.source, *files.target])
    else:
        source, *targets = read_pairs(
            files.source,
            files.target[0] if files.target else None,
            source_language=source_language,
            target_language=target_language,
            columns=files.columns,
        )
    if files.input_format == "plf":
        parse_lattices(source, files.input_format, files.source)
    return _require_pairs(files.source, ParallelText(source, targets, files.input_format))


def _require_pairs(path: FilePath, text: ParallelText) -> ParallelText:
    if not text.filled():
        raise InputError(path, None, "there are no sentence pairs: it is empty, or its translation is")
    return text


def _read_gold(path: Path, text: ParallelText) -> Gold:
    return read_gold(path).check(Corpus.from_lines(text.source), Corpus.from_lines(text.targets[0]), path)


def _read_trees(path: Path, text: ParallelText) -> Trees:
    trees = Trees.read(path)
    trees.check(Corpus.from_lines(text.targets[0]))
    return trees


def _read_alignment(path: Path, text_path: Path, text: ParallelText) -> Alignment:
    """With a line for each of the text's, whichever of them ends in blank lines."""
    read, pairs = Alignment.read(path), len(text.source)
    common_length([(path, len(read), last_filled(read.offsets)), (text_path, pairs, text.filled().pop() + 1)])
    alignment = Alignment(read.links, read.offsets.take(range(pairs + 1), mode="clip"))
    AlignedCorpus(Corpus.from_lines(text.source), Corpus.from_lines(text.targets[0]), alignment).check(path)
    return alignment
