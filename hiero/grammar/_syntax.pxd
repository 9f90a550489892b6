# The tokens of a line of a grammar, which the peers' tables share.

from libc.stdint cimport int64_t
from libc.string cimport memchr, memcmp

from hiero._core.scan cimport Text, next_token, parse_index, text_size


cdef inline bint is_separator(Text token) noexcept nogil:
    return text_size(token) == 3 and memcmp(token.start, b"|||", 3) == 0


cdef inline bint is_bracketed(Text token) noexcept nogil:
    return text_size(token) >= 2 and token.start[0] == c'[' and (token.end - 1)[0] == c']'


cdef inline bint next_in_field(Text* line, Text* token) noexcept nogil:
    return next_token(line, token) and not is_separator(token[0])


cdef inline bint needs_escape(Text word) noexcept nogil:
    while word.start < word.end and word.start[0] == c'\\':
        word.start += 1
    return is_separator(word) or is_bracketed(word)


cdef inline bint parse_link(Text token, int64_t* source, int64_t* target) noexcept nogil:
    cdef const char* dash = <const char*>memchr(token.start, c'-', text_size(token))
    if not dash:
        return False
    source[0], target[0] = parse_index(Text(token.start, dash)), parse_index(Text(dash + 1, token.end))
    return source[0] >= 0 and target[0] >= 0
