"""From the trace of a translation to what can be said of it: unknown, dropped and doubtful words, and confidence."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from hiero.text.files import split_tokens
from hiero.text.subwords import joined, whole_words
from hiero.text.vocabulary import Vocabulary
from hiero.translator.alternatives import Alternative
from hiero.translator.choice import Choice
from hiero.translator.confidence import Confidence, search_evidence
from hiero.translator.counterparts import Counterparts
from hiero.translator.coverage import unmet
from hiero.translator.result import Result, Sentence, Span, Word
from hiero.translator.slots import MARK
from hiero.translator.trace import Search, SentenceTrace, Token, Trace

_TRUST_IN_TRAINING = 0.9  # two people seldom translate a sentence in just the same way
_LEAST_LISTED = 50
_LONG_SENTENCE = 300  # characters; few that are fitted on have more
_RARE = 5  # occurrences: too few to show whether a word may be left out
_DOUBT_OF_UNSUPPORTED = 0.5  # of a word that training never gave for its source words


@dataclass(frozen=True, eq=False)
class Assessor:
    confidence: Confidence
    source_words: Sequence[Vocabulary]  # that the model or the user has rules for
    target_words: Sequence[Vocabulary]
    knows_whole: Callable[[str], bool]  # of a word that is cut into pieces, which may all be known though it is not
    counterparts: Counterparts | None = None

    def result(self, line: str, translation: str, trace: Trace, alternatives: Sequence[Alternative] = ()) -> Result:
        sentences = [self._sentence(line, translation, each) for each in trace.sentences]
        sizes = [len(sentence.source.text) for sentence in sentences]
        weighted = (sentence.confidence * size for sentence, size in zip(sentences, sizes, strict=True))
        confidence = math.fsum(weighted) / sum(sizes) if any(sizes) else 1.0
        unknown = dict.fromkeys(span.text for sentence in sentences for span in sentence.unknown)
        dropped = dict.fromkeys(span.text for sentence in sentences for span in sentence.dropped)
        return Result(translation, min(confidence, 1.0), list(unknown), list(dropped), list(alternatives), sentences)

    def _sentence(self, line: str, translation: str, trace: SentenceTrace) -> Sentence:
        def spans(tokens: Sequence[Token]) -> list[Span]:
            return list(dict.fromkeys(_span(line, token.start, token.end) for token in tokens))

        lists = [search.choice.widened(_LEAST_LISTED) for search in trace.searches]
        unknown, dropped = (
            {at for search in trace.searches for place in find(search, trace.source) for at in search.places[place]}
            for find in (self._unknown, self._dropped)
        )
        for places, word in _cut_words(trace.source) if trace.searches else ():
            unknown.update(() if self.knows_whole(word) else places)
            dropped.difference_update(() if dropped.issuperset(places) else places)
        agreement, linked, words = _agreement(lists), defaultdict(list), []
        for i, j in trace.links:
            linked[j].append(i)
        for place, token in enumerate(trace.target):
            sources = [trace.source[i] for i in linked[place]]
            doubt = self._doubt(token, sources, agreement) if unknown.isdisjoint(linked[place]) else 1.0
            words.append(Word(_span(translation, token.start, token.end), spans(sources), doubt, token.fixed, place))
        unknown_words, dropped_words = (spans([trace.source[at] for at in sorted(each)]) for each in (unknown, dropped))
        evidence = self._evidence(trace, lists, words, unknown_words) if any(lists) else {}
        return Sentence(
            _span(line, *trace.source_span),
            _span(translation, *trace.target_span),
            "search" if not trace.recalled else "correction" if trace.recalled.pair else "training",
            self.confidence.of(evidence) if evidence else 0.0 if lists else trust_in(trace),
            words,
            unknown_words,
            dropped_words,
            evidence,
            trace,
        )

    def _unknown(self, search: Search, tokens: Sequence[Token]) -> Iterator[int]:
        """The places of words that no rule has, or that were copied though the target language lacks them."""
        given = set(search.choice.words)
        for at, word in _open_words(search, tokens):
            is_copied = word in given and not any(word in known for known in self.target_words)
            if is_copied or not any(word in known for known in self.source_words):
                yield at

    def _dropped(self, search: Search, tokens: Sequence[Token]) -> Iterator[int]:
        """The places of words that left no trace, and seldom do that. A link alone does not keep a negation."""
        choice = search.choice
        given, linked = set(words := choice.words), {at for at, _ in choice.links}
        lost = unmet(choice.needs, words)
        for at, word in _open_words(search, tokens):
            if at in lost and (lost[at].negates or at not in linked):
                yield at
            elif at not in linked and self.counterparts and word not in given:
                entry = self.counterparts.entry(word)
                if 0 < entry.occurrences < _RARE and entry.counterparts and given.isdisjoint(entry.counterparts):
                    yield at

    def _doubt(self, token: Token, sources: Sequence[Token], agreement: Mapping[str, float]) -> float:
        """The chance that a likely translation lacks it, and more if training has too little to say for it."""
        if token.fixed:
            return 0.0
        doubt = 1 - min(agreement.get(token.token, 1), 1)
        if self.counterparts and sources and any(map(str.isalpha, token.token)):
            entries = [self.counterparts.entry(source.token) for source in sources]
            support = max(entry.occurrences * entry.counterparts.get(token.token, 0) for entry in entries)
            if any(entry.occurrences for entry in entries):
                doubt += (1 - doubt) * _DOUBT_OF_UNSUPPORTED / (1 + support)
        return doubt

    def _evidence(
        self, trace: SentenceTrace, lists: Sequence[Choice], words: Sequence[Word], unknown: Sequence[Span]
    ) -> dict[str, float]:
        """Shares of the text are counted in characters, as chrF counts."""
        source = [word for search in trace.searches for _, word in _open_words(search, trace.source)]
        size, letters = max(len(source), 1), max(sum(len(word.span.text) for word in words), 1)
        fidelities = [self.counterparts.entry(word).fidelity for word in source] if self.counterparts else [1.0] * size
        return search_evidence(lists) | {
            "bias": 1.0,
            "doubt": sum(word.doubt * len(word.span.text) for word in words) / letters,
            "unknown": sum(len(span.text) for span in unknown) / max(trace.source_span[1] - trace.source_span[0], 1),
            "lost": min(sum(choice.loss for choice in lists) / size, 1),
            "fidelity": sum(fidelities) / size,
            "shortness": 1 / size,
            "length": math.log(min(letters, _LONG_SENTENCE)),
        }


def trust_in(sentence: SentenceTrace) -> float:
    """As far as it was recalled."""
    return _TRUST_IN_TRAINING if sentence.recalled and not sentence.recalled.pair else 1.0


def _span(text: str, start: int, end: int) -> Span:
    return Span(text[start:end], start, end)


def _cut_words(tokens: Sequence[Token]) -> Iterator[tuple[range, str]]:
    """The places and the whole of each word that was searched in pieces."""
    start = 0
    for run in whole_words([token.token for token in tokens]):
        if len(run) > 1 and not tokens[start].fixed:
            yield range(start, start + len(run)), joined(run)
        start += len(run)


def _open_words(search: Search, tokens: Sequence[Token]) -> Iterator[tuple[int, str]]:
    """Those with a letter, which were the search's to translate."""
    for at, word in enumerate(search.source):
        if any(map(str.isalpha, word)) and MARK not in word and any(not tokens[i].fixed for i in search.places[at]):
            yield at, word


def _agreement(lists: Sequence[Choice]) -> dict[str, float]:
    """For each word, the probability that a translation has it."""
    agreement: dict[str, float] = {}
    for choice in lists:
        if selection := choice.selection:
            own = defaultdict[str, float](float)
            for text, probability in zip(selection.candidates.texts, selection.probabilities.tolist(), strict=True):
                for word in set(split_tokens(text)):
                    own[word] += probability
            agreement |= {word: max(own[word], agreement.get(word, 0)) for word in choice.words}
    return agreement
