"""Going through the lists of an inverted index of words."""

cimport cython
from libc.math cimport log1p, sqrt
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport partial_sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from hiero._core.scan cimport Text, text_of, text_size
from hiero.text.vocabulary cimport Vocabulary

cdef enum:
    LETTERS_OF_EDIT = 2  # of a swap
    LONGEST_LETTER = 4  # in bytes


@cython.final
cdef class Postings:
    """An n-gram that no word has is numbered -1."""
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] words, spelling_of
    cdef const float[::1] norms
    cdef Vocabulary spellings

    def __init__(self, starts, words, norms, spellings):
        self.starts, self.words, self.norms = starts, words, norms
        self.spelling_of, self.spellings = spellings.words, spellings.vocabulary

    def nearest(self, vector[int32_t] ngrams, size_t most):
        """Words with their cosines to these n-grams, each weighted by its inverse document frequency; highest first."""
        cdef vector[float] products = vector[float](self.norms.shape[0])
        cdef vector[pair[float, int32_t]] found  # by minus the cosine
        cdef double squares = 0
        cdef float square
        cdef int64_t first, end, at
        cdef int32_t ngram
        cdef size_t i
        with nogil:
            for ngram in ngrams:
                first = end = 0
                if ngram >= 0:
                    first, end = self.starts[ngram], self.starts[ngram + 1]
                square = log1p(<double>products.size() / max(end - first, 1)) ** 2
                squares += square
                for at in range(first, end):
                    if not products[self.words[at]]:
                        found.push_back(pair[float, int32_t](0, self.words[at]))
                    products[self.words[at]] += square
            for i in range(found.size()):
                found[i].first = -products[found[i].second] / self.norms[found[i].second]
            most = min(most, found.size())
            partial_sort(found.begin(), found.begin() + most, found.end())
        return [(found[i].second, -found[i].first / sqrt(squares)) for i in range(most)]

    def differing_in_one_place(self, str spelling, ngrams):
        """Of the words with one of the n-grams, or of all: those that differ in two adjacent letters at most."""
        cdef bytes encoded = spelling.encode()
        cdef Text own = text_of(encoded)
        cdef int64_t at
        cdef int32_t ngram, word
        found = set()
        if ngrams is None:
            for word in range(<int32_t>self.spelling_of.shape[0]):
                if _differ_in_one_place(own, self.spellings.text(self.spelling_of[word])):
                    found.add(word)
        for ngram in ngrams or ():
            for at in range(self.starts[max(ngram, 0)], self.starts[ngram + 1]):
                if _differ_in_one_place(own, self.spellings.text(self.spelling_of[self.words[at]])):
                    found.add(self.words[at])
        return sorted(found)


cdef inline bint _differ_in_one_place(Text one, Text other) noexcept nogil:
    if max(text_size(one), text_size(other)) - min(text_size(one), text_size(other)) > LONGEST_LETTER:
        return False
    while one.start < one.end and other.start < other.end and one.start[0] == other.start[0]:
        one.start += 1
        other.start += 1
    while one.start < one.end and other.start < other.end and (one.end - 1)[0] == (other.end - 1)[0]:
        one.end -= 1
        other.end -= 1
    return _letters(one) <= LETTERS_OF_EDIT and _letters(other) <= LETTERS_OF_EDIT


cdef inline int _letters(Text text) noexcept nogil:
    """Those that start in this stretch of UTF-8."""
    cdef int count = 0
    while text.start < text.end:
        count += (text.start[0] & 0xC0) != 0x80
        text.start += 1
    return count
