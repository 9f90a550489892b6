"""Formatting the lines of an ARPA file."""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

import numpy as np

cdef enum:
    BLOCK = 16  # words are copied in whole blocks, which is faster than copying their exact length
    LONGEST_NUMBER = 12

# With the 0 that ends any bytes object, there is a byte to spare for copying four at once.
cdef bytes THREE_DIGIT_NUMBERS = b"".join([b"%03d" % number for number in range(1000)])
cdef const char* DIGITS = THREE_DIGIT_NUMBERS


cdef inline char* put_number(char* out, double value) noexcept nogil:
    """Six decimals at most. Anything beyond 999 in size, which only log 0 is, is written as 999."""
    cdef uint32_t millionths = <uint32_t>(min(fabs(value), 999.0) * 1e6 + 0.5)
    cdef uint32_t whole = millionths // 1000000U, fraction = millionths % 1000000U
    cdef int zeros = (whole < 10) + (whole < 100)
    out[0] = c'-'
    out += value < 0 and millionths > 0
    memcpy(out, &DIGITS[3 * whole + zeros], 4)
    out += 3 - zeros
    if not fraction:
        return out
    out[0] = c'.'
    memcpy(out + 1, &DIGITS[3 * (fraction // 1000U)], 4)
    memcpy(out + 4, &DIGITS[3 * (fraction % 1000U)], 4)
    return out + 7


cdef class LineFormatter:
    cdef const uint8_t[::1] characters
    cdef const uint32_t[::1] offsets

    def __init__(self, vocabulary):
        parts = vocabulary.to_parts()
        self.characters, self.offsets = np.pad(parts["characters"], (0, BLOCK)), parts["offsets"]

    def lines(self, const int32_t[:, ::1] words, const float[::1] probabilities, const float[::1] backoffs):
        """The n-grams' lines as an array of bytes. A back-off of 0 is left out."""
        if not len(words):
            return np.empty(0, np.uint8)
        cdef const char* characters = <const char*>&self.characters[0]
        cdef const uint32_t* offset = &self.offsets[0]
        cdef const int32_t* word = &words[0, 0]
        cdef size_t count = len(words), length = words.shape[1], ngram, at
        cdef size_t room = count * (length + 2 * LONGEST_NUMBER + 2) + BLOCK
        cdef int64_t size, copied
        cdef const char* spelling
        with nogil:
            for at in range(count * length):
                room += offset[word[at] + 1] - offset[word[at]]
        result = np.empty(room, np.uint8)
        cdef uint8_t[::1] text = result
        cdef char* start = <char*>&text[0]
        cdef char* out = start
        with nogil:
            for ngram in range(count):
                out = put_number(out, probabilities[ngram])
                for at in range(length):
                    spelling, size = characters + offset[word[at]], offset[word[at] + 1] - offset[word[at]]
                    out[0] = c' ' if at else c'\t'
                    copied = 0
                    while copied < size:
                        memcpy(out + 1 + copied, spelling + copied, BLOCK)
                        copied += BLOCK
                    out += 1 + size
                word += length
                if backoffs[ngram] != 0:
                    out[0] = c'\t'
                    out = put_number(out + 1, backoffs[ngram])
                out[0] = c'\n'
                out += 1
        return result[:out - start]
