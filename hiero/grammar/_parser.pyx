"""cdec's rule format: `[X] ||| ne [X,1] pas ||| not [X,1] ||| Name=value ... ||| 0-0 2-0`."""

cimport cython
from libc.string cimport memcmp

from hiero._core.scan cimport is_space, next_line, next_token, parse_index, parse_real, text_of, text_size, text_string
from hiero.grammar._syntax cimport is_bracketed, is_separator, needs_escape, next_in_field, parse_link

from hiero.errors import InputError

cdef enum:
    MOST_SYMBOLS = 1000
    UNNUMBERED = 0


cdef inline Text _unescaped(Text token) noexcept:
    token.start += token.start[0] == c'\\' and needs_escape(token)
    return token


cdef inline int64_t _parse_gap(Text token, Text* label) noexcept:
    """The number in `[X,1]`, UNNUMBERED for `[X]`, or -1 for anything else."""
    if not is_bracketed(token):
        return -1
    cdef const char* at = token.start + 1
    while at[0] != c',' and at[0] != c'[' and at[0] != c']':
        at += 1
    label[0] = Text(token.start + 1, at)
    if at == label.start or (at[0] != c',' and at + 1 < token.end):
        return -1
    return (parse_index(Text(at + 1, token.end - 1)) or -1) if at[0] == c',' else UNNUMBERED


@cython.final
cdef class RuleParser:
    def __init__(self, path, GrammarBuilder builder=None):
        self.path, self.builder = path, builder or GrammarBuilder()

    def parse_block(self, int64_t first_line, bytes block):
        cdef Text rest = text_of(block), line
        self.head = Text(NULL, NULL)
        self.line_number = first_line
        while next_line(&rest, &line):
            self.parse_line(line)
            self.line_number += 1

    cdef int fail(self, str cause, Text token) except -1:
        raise InputError(self.path, self.line_number, cause.format(text_string(token)[:60]))

    cdef int parse_line(self, Text line) except -1:
        """Return the rule's group plus one, or 0 for a comment or a blank line."""
        cdef size_t size = text_size(self.head)
        cdef Text token, links, rest = line
        if 0 < size < text_size(line) and is_space(line.start[size]) and memcmp(line.start, self.head.start, size) == 0:
            line.start += size
        elif not next_token(&rest, &token) or token.start[0] == c'#':
            return 0
        else:
            self.head.start = line.start
            self.parse_head(&line)
            self.head.end = line.start
        self.parse_target(&line)
        self.parse_features(&line)
        self.parse_alignment(line, &links)
        cdef int32_t layout = self.builder.add_layout(self.features.data(), self.features.size())
        self.builder.add_rule(self.group, self.target.data(), self.target.size(), layout, self.values.data(), links)
        return self.group + 1

    cdef int parse_head(self, Text* line) except -1:
        cdef Text token, label
        cdef int64_t number
        next_token(line, &token)
        if _parse_gap(token, &label) != UNNUMBERED:
            self.fail("a rule starts with a label such as [X], not '{}'", token)
        cdef int32_t left_side = self.builder.labels.add_text(label)
        if not next_token(line, &token) or not is_separator(token):
            self.fail("expected ||| after the label, not '{}'", token)
        self.source.clear()
        self.gap_numbers.clear()
        self.gap_labels.clear()
        while next_in_field(line, &token):
            if self.source.size() == MOST_SYMBOLS:
                self.fail(f"a source side has at most {<int>MOST_SYMBOLS} symbols", token)
            number = _parse_gap(token, &label)
            if number < 0:
                self.source.push_back(self.builder.words.add_text(_unescaped(token)))
                continue
            if number == UNNUMBERED:
                number = self.gap_numbers.size() + 1
            if _place_of(self.gap_numbers, number) >= 0:
                self.fail("the number of gap {} is used twice in the source side", token)
            self.gap_numbers.push_back(number)
            self.gap_labels.push_back(self.builder.labels.add_text(label))
            self.source.push_back(~self.gap_labels.back())
        if not is_separator(token):
            self.fail("the rule has no target side", token)
        if self.source.empty():
            self.fail("the source side is empty", token)
        self.group = self.builder.add_group(left_side, self.source.data(), self.source.size())
        return 0

    cdef int parse_target(self, Text* line) except -1:
        cdef Text token, label
        cdef int64_t number, place
        cdef size_t used = 0
        cdef bint labelled
        self.target.clear()
        self.gap_used.assign(self.gap_numbers.size(), False)
        while next_in_field(line, &token):
            number = _parse_gap(token, &label)
            labelled = number != UNNUMBERED
            if not labelled:
                number = parse_index(label)
            if number <= 0:
                self.target.push_back(self.builder.words.add_text(_unescaped(token)))
                continue
            place = _place_of(self.gap_numbers, number)
            if place < 0 or (labelled and self.builder.labels.add_text(label) != self.gap_labels[place]):
                self.fail("the target's gap {} is not in the source side", token)
            if self.gap_used[place]:
                self.fail("gap {} stands twice in the target side", token)
            self.gap_used[place] = True
            used += 1
            self.target.push_back(~place)
        if used < self.gap_numbers.size():
            self.fail("a gap of the source side is missing from the target side", token)
        return 0

    cdef int parse_features(self, Text* line) except -1:
        cdef Text token
        cdef const char* value_start
        cdef float value
        self.features.clear()
        self.values.clear()
        while next_in_field(line, &token):
            value_start = token.end
            while value_start > token.start and (value_start - 1)[0] != c'=':
                value_start -= 1
            if value_start == token.start + 1 or not parse_real(Text(value_start, token.end), &value):
                self.fail("'{}' is neither Name=value nor a finite number", token)
            if value_start > token.start:
                self.features.push_back(self.builder.features.add_text(Text(token.start, value_start - 1)))
            else:
                while self.unnamed.size() <= self.values.size():
                    self.unnamed.push_back(-1)
                if self.unnamed[self.values.size()] < 0:
                    self.unnamed[self.values.size()] = self.builder.features.add(f"PhraseModel_{self.values.size()}")
                self.features.push_back(self.unnamed[self.values.size()])
            self.values.push_back(value)
        return 0

    cdef int parse_alignment(self, Text line, Text* links) except -1:
        cdef Text token
        cdef int64_t source_place = 0, target_place = 0
        links[0] = Text(line.start, line.start)
        while next_in_field(&line, &token):
            if not parse_link(token, &source_place, &target_place):
                self.fail("'{}' is not a link such as 0-1", token)
            if <size_t>source_place >= self.source.size() or <size_t>target_place >= self.target.size():
                self.fail("the link {} is out of range", token)
            if links.start == links.end:
                links.start = token.start
            links.end = token.end
        return 0


cdef inline int64_t _place_of(const vector[int32_t]& numbers, int64_t number) noexcept:
    cdef size_t place
    for place in range(numbers.size()):
        if numbers[place] == number:
            return place
    return -1
