# The protocol between EM and a model of where links go.
#
# EM fills a Grid with lexical scores. The model turns them into link posteriors, and adds the expected counts of
# its own events (jumps, fertilities, rule uses) to an array, from which `updated` makes the next model.

cdef enum:
    LONGEST = 500  # words a side

# One direction of a sentence pair: the words of one side, each explained by a word of the other or by none.
cdef struct Direction:
    int generated
    int given
    float* cells  # a row for each generated word, a column for each given word
    float* nulls  # the score of each generated word when nothing explains it

cdef struct Grid:
    Direction sides[2]  # target given source, then source given target


cdef class Model:
    cdef readonly float null_probability  # that a word has no link
    cdef readonly object weights

    cdef int infer(self, Grid* grid, double* events) except -1 nogil
