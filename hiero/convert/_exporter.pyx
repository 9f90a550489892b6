"""From a grammar to the lines of a peer's table, whose forms _importer.pyx shows."""

cimport cython
from libc.math cimport fabs, pow
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair
from libcpp.string cimport string
from libcpp.vector cimport vector

from hiero._core.scan cimport Text, next_token
from hiero._core.table cimport hash_next, pair_key
from hiero.convert._append cimport append_integer, append_link, append_real
from hiero.grammar._syntax cimport parse_link
from hiero.grammar.grammar cimport Grammar, Rule
from hiero.reordering.model cimport ORIENTATIONS, Costs, ReorderingModel, costs_of, log_probability, phrase_pair_key

from hiero.convert.tables import Form
from hiero.errors import HieroError

cdef double WIDEST_LOG = 37  # of a 32-bit float, in which Moses reads a probability


@cython.final
cdef class Exporter:
    """A column for each feature. With `marked`, a flag for each word, one more counts the marked target words.

    The rules come in the order of their source sides' text, as the peers' packers need. Threads may share it.
    """
    cdef Grammar grammar
    cdef ReorderingModel reordering
    cdef bint is_joshua, has_labels
    cdef vector[string] words, labels
    cdef vector[char] marked
    cdef readonly vector[double] scales  # what each column is divided by, to stay in range
    cdef readonly vector[int32_t] unary_rules  # left out of a rule table, since Moses would never apply them
    cdef vector[pair[string, int32_t]] sources  # the text of each group's source side, sorted
    cdef vector[uint64_t] order  # pair_key(place in `sources`, rule)

    def __init__(self, Grammar grammar, form, words, marked=None, ReorderingModel reordering=None):
        self.reordering = reordering
        self.grammar, self.is_joshua, self.has_labels = grammar, form is Form.JOSHUA, form is not Form.MOSES_PHRASES
        self.words = [word.encode() for word in words]
        self.labels = [label.encode() for label in grammar.labels]
        self.marked = [False] * len(words) if marked is None else marked
        self.scales.assign(len(grammar.features) + (marked is not None), 1)
        self.sort_rules()
        if not self.is_joshua:
            self.find_scales()

    def __len__(self):
        """The number of rules to write."""
        return self.order.size()

    cdef int sort_rules(self) except -1:
        cdef vector[int32_t] source, gaps, places = vector[int32_t](self.grammar.group_count, -1)
        cdef string text
        cdef size_t number, place
        for number in range(self.grammar.group_count):
            self.read_source(number, &source, &gaps)
            text.clear()
            for place in range(source.size()):
                self.write_symbol(&text, source[place], _place_in(gaps, place))
            text.append(b"[X] ||| " if self.has_labels and not self.is_joshua else b"||| ")
            if self.is_joshua or gaps.empty() or (self.has_labels and source.size() > 1):
                self.sources.push_back(pair[string, int32_t](text, number))
        sort(self.sources.begin(), self.sources.end())
        for place in range(self.sources.size()):
            places[self.sources[place].second] = place
        for number in range(self.grammar.rule_count):
            if places[self.grammar.rules[number].group] >= 0:
                self.order.push_back(pair_key(places[self.grammar.rules[number].group], number))
            elif self.has_labels:
                self.unary_rules.push_back(number)
        sort(self.order.begin(), self.order.end())
        return 0

    cdef int find_scales(self) except -1:
        cdef vector[double] values
        cdef size_t number, column
        for number in range(self.grammar.rule_count):
            self.read_values(self.grammar.rules + number, &values)
            for column in range(values.size()):
                while fabs(values[column]) > WIDEST_LOG * self.scales[column]:
                    self.scales[column] *= 2
        return 0

    cdef int read_source(self, int32_t group, vector[int32_t]* source, vector[int32_t]* gaps) except -1 nogil:
        """The symbols, and the places of the gaps among them."""
        cdef int32_t node = self.grammar.groups[group].node
        cdef size_t place
        source.clear()
        gaps.clear()
        while node:
            source.insert(source.begin(), self.grammar.nodes[node].symbol)
            node = self.grammar.nodes[node].parent
        for place in range(source.size()):
            if source[0][place] < 0:
                gaps.push_back(place)
        return 0

    cdef int read_values(self, const Rule* rule, vector[double]* values) except -1 nogil:
        cdef const int32_t* features = <const int32_t*>self.grammar.layouts.text(rule.layout).start
        cdef int32_t symbol
        cdef size_t i
        values.assign(self.scales.size(), 0)
        for i in range(rule[1].value_start - rule.value_start):
            values[0][features[i]] += self.grammar.values[rule.value_start + i]
        for symbol in self.grammar.targets[rule.target_start:rule[1].target_start]:
            if symbol >= 0 and self.marked[symbol]:
                values[0][values.size() - 1] += 1
        return 0

    def format(self, size_t first, size_t count, bint only_orientations=False):
        """The lines of `count` rules from the `first`, or as many as there are; or those of a reordering table."""
        cdef vector[int32_t] source, gaps
        cdef vector[double] values
        cdef string out
        cdef const Rule* rule
        cdef size_t i
        with nogil:
            for i in range(first, min(first + count, self.order.size())):
                rule = self.grammar.rules + <uint32_t>self.order[i]
                self.read_source(rule.group, &source, &gaps)
                self.write_sides(&out, self.order[i], source, gaps)
                if only_orientations:
                    self.write_orientations(&out, rule, source)
                else:
                    self.read_values(rule, &values)
                    self.write_values(&out, values)
                    self.write_links(&out, rule, source, gaps)
                    if self.reordering is not None:  # for CreateProbingPT, which packs them with the phrases
                        out.append(b" ||| {{LexRO")
                        self.write_orientations(&out, rule, source)
                        out.append(b"}}")
                out.push_back(c'\n')
        return <bytes>out

    cdef int write_values(self, string* out, const vector[double]& values) except -1 nogil:
        cdef size_t column
        for column in range(values.size()):
            out.push_back(c' ')
            append_real(out, -values[column] if self.is_joshua else pow(10, values[column] / self.scales[column]))
        return 0

    cdef int write_orientations(self, string* out, const Rule* rule, const vector[int32_t]& source) except -1 nogil:
        cdef uint64_t source_key = 0, target_key = 0
        cdef int32_t word, value
        for word in source.const_data()[:source.size()]:
            source_key = hash_next(source_key, self.grammar.words.hash_of(word))
        for word in self.grammar.targets[rule.target_start:rule[1].target_start]:
            target_key = hash_next(target_key, self.grammar.words.hash_of(word))
        cdef Costs costs = costs_of(self.reordering, phrase_pair_key(source_key, target_key))
        for value in range(2 * ORIENTATIONS):
            out.push_back(c' ')
            append_real(out, pow(10, log_probability(costs, value)))
        return 0

    cdef int write_sides(
        self, string* out, uint64_t place, const vector[int32_t]& source, const vector[int32_t]& gaps
    ) except -1 nogil:
        cdef const Rule* rule = self.grammar.rules + <uint32_t>place
        cdef const string* label = &self.labels[self.grammar.groups[rule.group].label]
        cdef int32_t symbol
        if self.is_joshua:
            if rule.target_start == rule[1].target_start:
                raise HieroError(f"Joshua has no rule with an empty target side: {self.grammar[<uint32_t>place]}")
            out.append(b"[").append(label[0]).append(b"] ||| ")
        out.append(self.sources[place >> 32].first)
        for symbol in self.grammar.targets[rule.target_start:rule[1].target_start]:
            self.write_symbol(out, symbol if symbol >= 0 else source[gaps[~symbol]], ~symbol)
        if self.has_labels and not self.is_joshua:
            out.append(b"[").append(label[0]).append(b"] ")
        out.append(b"|||")
        return 0

    cdef int write_symbol(self, string* out, int32_t symbol, int32_t gap) except -1 nogil:
        """A word, or a label and its gap's place among the source's gaps."""
        if symbol >= 0:
            out.append(self.words[symbol]).push_back(c' ')
            return 0
        out.append(b"[" if self.is_joshua else b"[X][").append(self.labels[~symbol])
        if self.is_joshua:
            out.push_back(c',')
            append_integer(out, gap + 1, 1)
        out.append(b"] ")
        return 0

    cdef int write_links(
        self, string* out, const Rule* rule, const vector[int32_t]& source, const vector[int32_t]& gaps
    ) except -1 nogil:
        cdef const int32_t* target = self.grammar.targets + rule.target_start
        cdef Text links = self.grammar.alignments.text(rule.alignment), token
        cdef int64_t i = 0, j = 0
        if self.is_joshua and links.start == links.end:
            return 0
        out.append(b" |||")
        while next_token(&links, &token):
            parse_link(token, &i, &j)
            if source[i] >= 0 and target[j] >= 0:
                append_link(out, i, j)
        if not self.is_joshua:
            for j in range(rule[1].target_start - rule.target_start):
                if target[j] < 0:
                    append_link(out, gaps[~target[j]], j)
            out.append(b" ||| |||")
        return 0


cdef inline int32_t _place_in(const vector[int32_t]& gaps, int32_t place) noexcept nogil:
    cdef size_t before = 0
    while before < gaps.size() and gaps[before] < place:
        before += 1
    return before
