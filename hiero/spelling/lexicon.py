"""K-best features that look whole words up. Only the words' hashes are kept."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xxhash import xxh3_64_intdigest

from hiero.features import KBestFeature, TrainingData
from hiero.forest.candidates import Candidates
from hiero.spelling.chunks import Keys, numbers_of
from hiero.text.corpus import Corpus
from hiero.weights import Weights

Floats = NDArray[np.float64]
Key = TypeVar("Key", int, Keys)

_LEAST_SHARE = 1e-4  # of an answer that a known word never had
_BIGRAM_PRIOR = 0.1  # added to a bigram's count and to its expected count
_MOST_DISTINCT_SHARE = 0.7  # of the lines of running text; in a list of words, neighbours mean nothing


class KnownWords(KBestFeature):
    """For a word that training has: how often each answer was given, and how well it goes with its neighbours.

    Tuning is on new words, for which both values are 0, so the weights stay. They let the counts decide.
    """

    name = "known-words"
    weights = {"KnownAnswer": 10.0, "Neighbours": 5.0}
    descriptions: ClassVar = {
        "KnownAnswer": ("Known answer", "How often training gave this answer for the whole word (log probability)."),
        "Neighbours": ("Neighbouring words", "How well a known answer goes with those of the words on either side."),
    }
    shapes: ClassVar = {
        name: (size,)
        for size, names in {
            "words": ("words", "word_counts", "usual_answers"),
            "pairs": ("pairs", "pair_counts"),
            "answers": ("answers", "answer_counts"),
            "bigrams": ("bigrams", "bigram_counts"),
        }.items()
        for name in names
    }

    # Each array of keys is sorted, and the counts beside it are in its order.
    words: Keys
    word_counts: Floats
    usual_answers: Keys  # of each word
    pairs: Keys
    pair_counts: Floats
    answers: Keys
    answer_counts: Floats
    bigrams: Keys  # of answers
    bigram_counts: Floats
    total: float
    across_lines: bool = False  # whether lines of one word each are neighbours

    @classmethod
    def train(
        cls,
        data: TrainingData,
        source: Corpus | None = None,
        target: Corpus | None = None,
        counts: ArrayLike | None = None,
        across_lines: bool = False,
    ) -> Self:
        """The first options are the pairs as the user gave them, in order and with all repeats.

        Of those, it learns only the words that `data` has.
        """
        if not isinstance(across_lines, bool):
            raise cls.error(f"needs true or false for across_lines, not {across_lines}")
        if source is None or target is None:
            return cls.counted(data.pairs.source, data.pairs.target, counts, is_in_order=False)
        return cls.counted(source, target, counts, data.pairs.source, across_lines=across_lines)

    @classmethod
    def counted(
        cls,
        source: Corpus,
        target: Corpus,
        counts: ArrayLike | None = None,
        only: Corpus | None = None,
        is_in_order: bool = True,
        across_lines: bool = False,
    ) -> Self:
        words, answers = _keys_of(source), _keys_of(target)
        kept = (target.lengths > 0) & (only is None or np.isin(words, _keys_of(only)))
        weights = np.ones(len(words)) if counts is None else np.asarray(counts, np.float64)
        is_running = is_in_order and len(np.unique(words)) < _MOST_DISTINCT_SHARE * len(words)
        follows = kept[:-1] & kept[1:] & is_running
        bigrams = _tally(_joined(answers[:-1], answers[1:])[follows], np.ones(np.count_nonzero(follows)))
        words, answers, weights = words[kept], answers[kept], weights[kept]
        tallies = {
            "word": _tally(words, weights),
            "pair": _tally(_joined(words, answers), weights),
            "answer": _tally(answers, np.ones(len(answers))),
            "bigram": bigrams,
        }
        order = np.lexsort((-_counts(_joined(words, answers), *tallies["pair"]), words))
        usual = answers[order][np.unique(words[order], return_index=True)[1]]
        keys = {f"{name}s": keys for name, (keys, _) in tallies.items()}
        totals = {f"{name}_counts": sums for name, (_, sums) in tallies.items()}
        return cls(**keys, **totals, usual_answers=usual, total=float(len(words)), across_lines=across_lines)

    def values(self, candidates: Candidates, /) -> Floats:
        before, after = map(" ".join, candidates.neighbours)
        return np.array(self._rows(" ".join(candidates.source), candidates.texts, before, after))

    def best(self, word: str, answers: Sequence[str], before: str, after: str, weights: Weights) -> int:
        """The place of the likeliest answer, or of the first such. All are tokens with spaces between them."""
        own, beside = (weights[name] for name in self.weights)
        scores = [own * share + beside * fit for share, fit in self._rows(word, answers, before, after)]
        return scores.index(max(scores))

    def _rows(self, word: str, answers: Sequence[str], before: str, after: str) -> list[tuple[float, float]]:
        if not (seen := _count(key := _key(word), self.words, self.word_counts)):
            return [(0.0, 0.0)] * len(answers)
        left, right, rows = self._usual_answer(before), self._usual_answer(after), []
        for answer in map(_key, answers):
            share = _count(_joined(key, answer), self.pairs, self.pair_counts) / seen
            fit = share and self._association(left, answer) + self._association(answer, right)
            rows.append((math.log10(max(share, _LEAST_SHARE)), fit))
        return rows

    def _usual_answer(self, word: str) -> int | None:
        place = _place(_key(word), self.words)
        return None if place is None else int(self.usual_answers[place])

    def _association(self, first: int | None, second: int | None) -> float:
        """Pointwise mutual information, smoothed."""
        if first is None or second is None or not len(self.bigrams):
            return 0.0
        expected = math.prod(_count(each, self.answers, self.answer_counts) for each in (first, second)) / self.total
        together = _count(_joined(first, second), self.bigrams, self.bigram_counts)
        return math.log10((together + _BIGRAM_PRIOR) / (expected + _BIGRAM_PRIOR))


class WordList(KBestFeature):
    """Whether the output is a known word of the target language, and how common a one."""

    name = "word-list"
    weights = {"Listed": 1.0, "ListedCount": 0.3}
    descriptions: ClassVar = {
        "Listed": ("In the word list", "Whether the output is a listed word of the target language."),
        "ListedCount": ("Common word", "How many times commoner it is than the list's rarest word (logarithm)."),
    }
    shapes: ClassVar = {"words": ("words",), "counts": ("words",)}

    words: Keys
    counts: Floats

    @classmethod
    def train(cls, data: TrainingData, words: Corpus | None = None, counts: ArrayLike | None = None) -> Self:
        """`words` has a word in each sentence, cut as the target is. Without it, the list is the training text's."""
        words = data.text if words is None else words
        keys, sums = _tally(_keys_of(words), np.ones(len(words)) if counts is None else np.asarray(counts, np.float64))
        return cls(words=keys, counts=sums / sums.min(initial=np.inf))

    def values(self, candidates: Candidates, /) -> Floats:
        return self._values(_counts(_keys(candidates.texts), self.words, self.counts))

    @staticmethod
    def merged(lists: Sequence["WordList"], weights: Weights) -> tuple[Keys, Floats]:
        """All their words, sorted, and what each adds to a score."""
        scores = [each._values(each.counts) @ [weights[name] for name in each.weights] for each in lists]
        if len(lists) == 1:
            return lists[0].words, scores[0]
        words = np.concatenate([np.zeros(0, np.uint64), *(each.words for each in lists)])
        return _tally(words, np.concatenate([np.zeros(0), *scores]))

    @staticmethod
    def _values(counts: Floats) -> Floats:
        return np.column_stack([counts > 0, np.log10(np.maximum(counts, 1))])


class TrainingWords(WordList):
    """The same for the words of the training text, which is apart because it may be far smaller or of another kind."""

    name = "training-words"
    weights = {"Trained": 0.0, "TrainedCount": 0.0}
    descriptions: ClassVar = {
        "Trained": ("Word from training", "Whether training has the output as the answer for some word."),
        "TrainedCount": ("Common answer", "For how many pairs it is the answer (logarithm)."),
    }


def _key(text: str) -> int:
    return xxh3_64_intdigest(text.encode())


def _keys(texts: Iterable[str]) -> Keys:
    return np.fromiter(map(_key, texts), np.uint64)


def _keys_of(corpus: Corpus) -> Keys:
    tokens = np.array(list(corpus.vocabulary), object)[corpus.words].tolist()
    return _keys(" ".join(tokens[start:end]) for start, end in pairwise(corpus.offsets.tolist()))


def _joined(first: Key, second: Key) -> Key:
    """Both are hashes already, so any odd factor will tell their order."""
    return (3 * first + second) & (2**64 - 1)  # type: ignore[return-value]


def _tally(keys: Keys, weights: Floats) -> tuple[Keys, Floats]:
    distinct, numbers = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(numbers, weights, len(distinct)).astype(np.float64)


def _place(key: int, known: Keys) -> int | None:
    place = int(known.searchsorted(np.uint64(key)))
    return place if place < len(known) and known.item(place) == key else None


def _count(key: int, known: Keys, counts: Floats) -> float:
    place = _place(key, known)
    return 0.0 if place is None else counts.item(place)


def _counts(keys: Keys, known: Keys, counts: Floats) -> Floats:
    numbers = numbers_of(keys, known)
    return np.where(numbers, counts[numbers - 1], 0.0) if len(known) else np.zeros(len(keys))
