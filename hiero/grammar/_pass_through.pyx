"""Rules that copy a word. Each sentence gets its own, so this is compiled."""

from libc.stdint cimport int32_t

from hiero._core.scan cimport text_of
from hiero.grammar.grammar cimport GrammarBuilder

from hiero.grammar.builtin import PASS_THROUGH, PHRASE_LABEL


def pass_through_grammar(words):
    cdef GrammarBuilder builder = GrammarBuilder()
    cdef int32_t label = builder.labels.add(PHRASE_LABEL), feature = builder.features.add(PASS_THROUGH)
    cdef int32_t layout = builder.add_layout(&feature, 1), number
    cdef float one = 1
    for word in words:
        number = builder.words.add(word)
        if <size_t>number == builder.rules.size():
            builder.add_rule(builder.add_group(label, &number, 1), &number, 1, layout, &one, text_of(b"0-0"))
    return builder.finish()
