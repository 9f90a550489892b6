# Appending to a line of a table. The C library's printf is many times slower.

from libc.math cimport fabs, floor, log10, pow
from libc.stdint cimport int64_t
from libcpp.string cimport string

from hiero._core.scan cimport Text, text_size

cdef enum:
    DIGITS = 7  # about all that a 32-bit float holds


cdef inline int append_text(string* line, Text text) except -1 nogil:
    line.append(text.start, text_size(text))
    return 0


cdef inline int append_integer(string* line, int64_t number, int least_digits) except -1 nogil:
    if number >= 10 or least_digits > 1:
        append_integer(line, number // 10, least_digits - 1)
    line.push_back(c'0' + number % 10)
    return 0


cdef inline int append_link(string* line, int64_t source, int64_t target) except -1 nogil:
    line.push_back(c' ')
    append_integer(line, source, 1)
    line.push_back(c'-')
    return append_integer(line, target, 1)


cdef inline int append_real(string* line, double value) except -1 nogil:
    if value < 0:
        line.push_back(c'-')
    value = fabs(value)
    if value < 1e9 and value == floor(value):
        return append_integer(line, <int64_t>value, 1)
    cdef int magnitude = <int>floor(log10(value))
    cdef int exponent = 0 if -5 <= magnitude < DIGITS else magnitude
    cdef int decimals = DIGITS - 1 - magnitude + exponent
    cdef int64_t unit = <int64_t>pow(10, decimals), digits = <int64_t>(value * pow(10, decimals - exponent) + 0.5)
    append_integer(line, digits // unit, 1)
    if digits % unit:
        line.push_back(c'.')
        append_integer(line, digits % unit, decimals)
        while line.back() == c'0':
            line.pop_back()
    if exponent:
        line.append(b"e-" if exponent < 0 else b"e+")
        append_integer(line, <int64_t>fabs(exponent), 2)
    return 0
