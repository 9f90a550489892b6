"""Rules that copy a word. Each sentence gets its own, so this is compiled."""

from libc.stdint cimport int32_t

from hiero._core.scan cimport text_of
from hiero.grammar.grammar cimport GrammarBuilder
from hiero.text.vocabulary cimport Vocabulary

from hiero.grammar.builtin import PASS_THROUGH, PHRASE_LABEL

_LABELS, _FEATURES = Vocabulary([PHRASE_LABEL]), Vocabulary([PASS_THROUGH])


def pass_through_grammar(words):
    cdef GrammarBuilder builder = GrammarBuilder(_LABELS, _FEATURES)
    cdef int32_t label = 0, feature = 0, layout = builder.add_layout(&feature, 1), number
    cdef float one = 1
    builder.reserve(len(words), len(words))
    for word in words:
        number = builder.words.add(word)
        if <size_t>number == builder.rules.size():
            builder.add_rule(builder.add_group(label, &number, 1), &number, 1, layout, &one, text_of(b"0-0"))
    return builder.finish()
