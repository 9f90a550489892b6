"""Lines of tokens to word numbers."""

from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from hiero._core.arrays cimport as_array
from hiero._core.scan cimport Text, next_line, next_token, text_of
from hiero.text.vocabulary cimport Vocabulary

import numpy as np


def encode_block(bytes block, Vocabulary vocabulary):
    """Return the words of all the block's lines, and each line's length."""
    cdef Text rest = text_of(block), line, token
    cdef vector[int32_t] words
    cdef vector[int64_t] lengths
    cdef size_t before
    with nogil:
        while next_line(&rest, &line):
            before = words.size()
            while next_token(&line, &token):
                words.push_back(vocabulary.add_text(token))
            lengths.push_back(words.size() - before)
    return (
        as_array(words.data(), words.size(), np.int32, None),
        as_array(lengths.data(), lengths.size(), np.int64, None),
    )
