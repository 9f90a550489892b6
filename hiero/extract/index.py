"""Rules on demand: a corpus with a suffix array, from which each sentence's rules are sampled."""

import itertools
import threading
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from hiero import store
from hiero.align.links import AlignedCorpus, Alignment
from hiero.extract._counts import Counts
from hiero.extract._guide import Guide
from hiero.extract._lookup import Lookup, RuleCache
from hiero.extract._scoring import HIGHEST_COUNT, Scorer
from hiero.extract._text import sort_suffixes
from hiero.extract.bitext import Bitext, Integers, log_summary
from hiero.extract.settings import Settings
from hiero.features.builtin import ADDED, EXTRACTED, RECALLED
from hiero.grammar.builtin import PHRASE_LABEL
from hiero.grammar.grammar import Grammar, GrammarBuilder
from hiero.grammar.rule import Gap, Rule
from hiero.parallel import ordered_map
from hiero.store import Parts
from hiero.text.corpus import Corpus, offsets_of
from hiero.text.files import FilePath
from hiero.text.lattice import Lattice
from hiero.text.vocabulary import Vocabulary

KIND = "index"

_LABELS, _FEATURES = Vocabulary([PHRASE_LABEL]), Vocabulary([*EXTRACTED, *ADDED])
_CENSUS_TASKS = 20  # enough to estimate the smoothing's discounts
_RECALL_PER_WORD = 100.0  # more than all other features can make up
_NO_PAIRS = AlignedCorpus(Corpus.from_lines([]), Corpus.from_lines([]), Alignment.from_pairs([]))


@dataclass(frozen=True, eq=False)
class Segment:
    """Sentence pairs that can be searched."""

    source_words: Vocabulary
    target_words: Vocabulary
    bitext: Bitext
    suffixes: Integers

    def to_parts(self) -> Parts:
        return {name: part if name == "suffixes" else part.to_parts() for name, part in vars(self).items()}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        source_words, target_words = (Vocabulary.from_parts(parts[name]) for name in ("source_words", "target_words"))
        bitext = Bitext.from_parts(parts["bitext"])
        words = int(bitext.source_starts[-1] - bitext.source_starts[0]) - len(bitext)
        store.check_array("suffixes", parts["suffixes"], np.int32, words)
        return cls(source_words, target_words, bitext, parts["suffixes"])


@dataclass(frozen=True, eq=False)
class Index:
    """It never changes, and any number of threads may share it."""

    settings: Settings
    trained: Segment
    target_runs: Counts
    rules_by_count: list[int]
    added: AlignedCorpus = _NO_PAIRS  # the pairs given to `with_pairs`, in order

    @classmethod
    def build(cls, corpus: AlignedCorpus, settings: Settings | None = None, threads: int | None = None) -> Self:
        from hiero.extract.offline import split_tasks, take_census  # translating needs none of what it imports

        settings = settings or Settings()
        log_summary(corpus)
        bitext, target_runs = Bitext.build(corpus, settings.max_span), Counts()
        sides = (bitext.source, settings.max_symbols, None), (bitext.target, settings.max_span, target_runs)
        suffixes, _ = ordered_map(lambda side: sort_suffixes(*side), sides, threads)
        tasks = split_tasks(bitext, suffixes)
        census = take_census(bitext, settings, tasks[:: len(tasks) // _CENSUS_TASKS + 1], threads)
        rules_by_count = sum((histogram for _, _, histogram in census), np.zeros(HIGHEST_COUNT + 1, np.int64))
        trained = Segment(corpus.source.vocabulary, corpus.target.vocabulary, bitext, suffixes)
        return cls(settings, trained, target_runs, rules_by_count.tolist())

    def compacted(self) -> Self:
        """The same rules from less room. Each word's part in a lexical weight is rounded, by 0.016 at most."""
        trained = replace(self.trained, bitext=self.trained.bitext.compacted())
        return replace(self, trained=trained, target_runs=self.target_runs.compacted())

    def with_pairs(self, pairs: AlignedCorpus) -> Self:
        """An index that also has these pairs, and shares this one's arrays.

        To keep them apart from the training text, store `added`, and give it to `with_pairs` after loading.
        """
        alignment = Alignment.from_blocks(
            (each.alignment.links, np.diff(each.alignment.offsets)) for each in (self.added, pairs)
        )
        source, target = _joined(self.added.source, pairs.source), _joined(self.added.target, pairs.target)
        return replace(self, added=AlignedCorpus(source, target, alignment))

    @property
    def features(self) -> Vocabulary:
        return Vocabulary(_FEATURES)

    def rules_for(self, sentence: Lattice, max_span: int | None = None) -> Grammar:
        """The rules that match at most `max_span` words of the input; for None or 0, the index's own limit."""
        max_span = max_span or self.settings.max_span
        arcs = [arc for arc in sentence.arcs if arc.word is not None]
        starts, ends, words, _ = zip(*arcs, strict=True) if arcs else ((),) * 4
        guide = Guide(starts, ends, list(map(self._segments[1].source_words.find, words)), self.settings, max_span)
        builder = GrammarBuilder(_LABELS, _FEATURES)
        self._workspace.lookup.add_rules(builder, guide, self._cache)
        if (pair := self._added_by_source.get(words)) is not None and len(arcs) == sentence.final:
            for rule in _recall(self.added.source[pair], self.added.target[pair], self.added.alignment[pair], max_span):
                builder.add(rule)
        return builder.finish()

    def sentences_of(self, rule: Rule, limit: int) -> list[int]:
        """The first pairs, from 0, that yield the rule. Added pairs are numbered on from the training text."""
        if RECALLED in rule.features:
            pairs = sorted(self._added_by_source.values())
            found = (n for n in pairs if _holds(self.added.source[n], rule.source))
            return [len(self.trained.bitext) + n for n in found if _holds(self.added.target[n], rule.target)][:limit]
        latest = self._segments[1]
        sides = (rule.source, latest.source_words), (rule.target, latest.target_words)
        if any(isinstance(symbol, str) and symbol not in words for side, words in sides for symbol in side):
            return []
        gaps = rule.gaps
        if not len(gaps) < len(rule.source) <= self.settings.max_symbols or len(gaps) > self.settings.max_gaps:
            return []
        source = [-1 if isinstance(s, Gap) else latest.source_words.find(s) for s in rule.source]
        target = [~gaps.index(s) if isinstance(s, Gap) else latest.target_words.find(s) for s in rule.target]
        unsampled = replace(self.settings, sample=0, gap_sample=0)
        places = Lookup(self._segments, unsampled, self._scorer).places(source, target)
        numbers, first = [], 0
        for number, segment in enumerate(self._segments):
            positions = [position for where, position in places if where == number]
            numbers += (
                first + np.unique(np.searchsorted(segment.bitext.source_starts[1:], positions, "right"))
            ).tolist()
            first += len(segment.bitext)
        return numbers[:limit]

    def pair(self, number: int) -> tuple[list[str], list[str]]:
        """The words of a pair that `sentences_of` names."""
        if number >= len(self.trained.bitext):
            number -= len(self.trained.bitext)
            return self.added.source[number], self.added.target[number]
        source, target = self.trained.bitext.pair(number)
        return [self.trained.source_words[w] for w in source], [self.trained.target_words[w] for w in target]

    def links(self, number: int) -> list[tuple[int, int]]:
        """The links between the words that `pair` gives."""
        bitext = self.trained.bitext
        if number >= len(bitext):
            return self.added.alignment[number - len(bitext)]
        first, end = bitext.source_starts[number : number + 2].tolist()
        sources, targets = bitext.links_of(np.arange(first, end))
        return list(zip((sources - first).tolist(), (targets - bitext.target_starts[number]).tolist(), strict=True))

    @cached_property
    def _segments(self) -> tuple[Segment, Segment]:
        """The second is of the added pairs. Its vocabularies go on from those of the first."""
        source = _renumbered(self.added.source, self.trained.source_words)
        target = _renumbered(self.added.target, self.trained.target_words)
        added = AlignedCorpus(source, target, self.added.alignment)
        bitext = Bitext.build(added, self.settings.max_span, self.trained.bitext.lexicon)
        suffixes = sort_suffixes(bitext.source, self.settings.max_symbols)
        return self.trained, Segment(source.vocabulary, target.vocabulary, bitext, suffixes)

    @cached_property
    def _added_by_source(self) -> dict[tuple[str, ...], int]:
        return {tuple(source): number for number, source in enumerate(self.added.source) if source}

    @cached_property
    def _cache(self) -> RuleCache:
        return RuleCache()

    @cached_property
    def _workspace(self) -> "_Workspace":
        return _Workspace(self._segments, self.settings, self._scorer)

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.settings, self.rules_by_count, len(self.trained.suffixes), self.target_runs, True)

    def save(self, folder: FilePath) -> None:
        store.save(folder, KIND, self.to_parts())

    @classmethod
    def load(cls, folder: FilePath) -> Self:
        return cls.from_parts(store.load(folder, KIND)[1])

    def to_parts(self) -> Parts:
        return {
            "settings": asdict(self.settings),
            "trained": self.trained.to_parts(),
            "target_runs": self.target_runs.to_parts(),
            "rules_by_count": self.rules_by_count,
            "added": self.added.to_parts(),
        }

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        return cls(
            Settings(**parts["settings"]),
            Segment.from_parts(parts["trained"]),
            Counts.from_parts(parts["target_runs"]),
            parts["rules_by_count"],
            AlignedCorpus.from_parts(parts["added"]),
        )


class _Workspace(threading.local):
    def __init__(self, segments: Sequence[Segment], settings: Settings, scorer: Scorer) -> None:
        self.lookup = Lookup(segments, settings, scorer)


def _renumbered(corpus: Corpus, known: Vocabulary) -> Corpus:
    """The same text, in a vocabulary that starts with the known words."""
    if (corpus.vocabulary.numbers_in(known) < 0).any():
        known = Vocabulary.from_parts(known.to_parts())
        for word in corpus.vocabulary:
            known.add(word)
    return Corpus(known, corpus.vocabulary.numbers_in(known)[corpus.words], corpus.offsets)


def _joined(first: Corpus, second: Corpus) -> Corpus:
    second = _renumbered(second, first.vocabulary)
    lengths = np.concatenate([first.lengths, second.lengths])
    return Corpus(second.vocabulary, np.concatenate([first.words, second.words]), offsets_of(lengths))


def _recall(source: list[str], target: list[str], links: list[tuple[int, int]], max_span: int) -> Iterator[Rule]:
    """Rules that glue together into exactly this pair, however it is aligned: both sides cut into equal pieces."""
    pieces = -(-len(source) // max_span)
    cuts = [(len(source) * piece // pieces, len(target) * piece // pieces) for piece in range(pieces + 1)]
    for (i, j), (i_end, j_end) in itertools.pairwise(cuts):
        inside = tuple((f - i, e - j) for f, e in links if i <= f < i_end and j <= e < j_end)
        features = {RECALLED: _RECALL_PER_WORD * (i_end - i)}
        yield Rule(PHRASE_LABEL, tuple(source[i:i_end]), tuple(target[j:j_end]), features, inside)


def _holds(words: Sequence[str], run: Sequence[str | Gap]) -> bool:
    return any(tuple(words[start : start + len(run)]) == run for start in range(len(words) + 1))
