# Cutting bytes into lines, tokens and numbers. Tokens are parted by ASCII white space and by nothing else.

from libc.float cimport FLT_MAX
from libc.math cimport pow
from libc.stdint cimport int64_t
from libc.string cimport memchr

cdef struct Text:
    const char* start
    const char* end


cdef inline Text text_of(bytes data) noexcept:
    cdef const char* start = data
    return Text(start, start + len(data))


cdef inline size_t text_size(Text text) noexcept nogil:
    return text.end - text.start


cdef inline str text_string(Text text):
    return text.start[:text_size(text)].decode("utf-8", "replace")


cdef inline bint is_space(char c) noexcept nogil:
    return <unsigned char>c <= c' ' and (c == c' ' or c'\t' <= c <= c'\r')


cdef inline bint is_digit(char c) noexcept nogil:
    return c'0' <= c <= c'9'


cdef inline bint next_line(Text* rest, Text* line) noexcept nogil:
    """Move the first line of `rest` into `line`; false when there is none."""
    if rest.start == rest.end:
        return False
    cdef const char* end = <const char*>memchr(rest.start, c'\n', text_size(rest[0]))
    line.start = rest.start
    line.end = end if end else rest.end
    rest.start = end + 1 if end else rest.end
    return True


cdef inline bint next_token(Text* rest, Text* token) noexcept nogil:
    """Move the first token of `rest` into `token`; false when there is none."""
    cdef const char* at = rest.start
    while at < rest.end and is_space(at[0]):
        at += 1
    token.start = at
    while at < rest.end and not is_space(at[0]):
        at += 1
    token.end = rest.start = at
    return token.start < at


cdef inline int64_t parse_index(Text text) noexcept nogil:
    """The value of one to nine digits, or -1."""
    cdef int64_t value = 0
    if not 0 < text_size(text) <= 9:
        return -1
    while text.start < text.end:
        if not is_digit(text.start[0]):
            return -1
        value = 10 * value + (text.start[0] - c'0')
        text.start += 1
    return value


cdef inline bint parse_real(Text text, float* result) noexcept nogil:
    """Read a whole token as a finite decimal number, whatever the locale."""
    cdef const char* at = text.start
    cdef double value = 0, scale = 1
    cdef int64_t exponent
    cdef bint negative = at < text.end and at[0] == c'-', has_digits = False, shrinks
    at += negative or (at < text.end and at[0] == c'+')
    while at < text.end and is_digit(at[0]):
        value = 10 * value + (at[0] - c'0')
        has_digits = True
        at += 1
    if at < text.end and at[0] == c'.':
        at += 1
        while at < text.end and is_digit(at[0]):
            value = 10 * value + (at[0] - c'0')
            scale *= 10
            has_digits = True
            at += 1
    value /= scale
    if at < text.end:
        if at[0] | 32 != c'e' or at + 1 == text.end:
            return False
        shrinks = at[1] == c'-'
        exponent = parse_index(Text(at + 1 + (shrinks or at[1] == c'+'), text.end))
        if exponent < 0:
            return False
        value *= pow(10, -exponent if shrinks else exponent)
    result[0] = <float>(-value if negative else value)
    return has_digits and value <= FLT_MAX
