"""Numbering labels, ordering unary rules, and looking an input's words up in each grammar."""

from libc.stdint cimport INT32_MAX, uint64_t

from hiero._core.table cimport hash_bytes
from hiero.grammar._gaps cimport list_gaps
from hiero.grammar.grammar cimport Grammar

from hiero.errors import HieroError
from hiero.grammar.builtin import PHRASE_LABEL, STRUCTURE
from hiero.grammar.unary import plan_unary_rules

cdef enum:
    FEW_LABELS = 8  # with more, a rule's next gap looks for its nodes; with fewer, each node tries the rule


cdef class Plan:
    def __init__(self, grammars, glue, str goal, int32_t max_span):
        """`glue` is a grammar for spans from the first node, however long, or None. A `max_span` of 0 is no limit."""
        self.grammars = (STRUCTURE, *grammars) + (() if glue is None else (glue,))
        self.glue = -1 if glue is None else len(self.grammars) - 1
        self.max_span = max_span or INT32_MAX - 1
        self.labels = Vocabulary([PHRASE_LABEL, goal, *[label for each in self.grammars for label in each.labels]])
        self.goal = self.labels.find(goal)
        unary = plan_unary_rules(self.labels, self.grammars)
        self.entry_slots, self.slot_labels = unary.entry_slots, unary.slot_labels
        self.unary_steps.resize(self.slot_labels.size())
        for tail, head, grammar, group in unary.steps:
            self.unary_steps[tail].push_back(UnaryStep(tail, head, grammar, group))
        for number, each in enumerate(self.grammars):
            if len(each.labels) > FEW_LABELS:
                self.gap_lists.resize(len(self.grammars))
                list_gaps(each, self.labels, &self.gap_lists[number])


cdef class Input:
    cdef int read(self, Plan plan, Chart chart) except -1:
        cdef vector[uint64_t] hashes
        cdef uint64_t word_hash
        cdef int32_t start, end, label, number
        cdef bytes spelling
        cdef Grammar grammar
        cdef Trie* trie
        self.glue, self.goal, self.max_span = plan.glue, plan.goal, plan.max_span
        self.slot_labels, self.unary_steps = plan.slot_labels.data(), plan.unary_steps.data()
        self.final, self.empty_arc = chart.lattice.final, -1
        self.first_arcs.clear()
        self.arc_ends.clear()
        for start, end, word, _ in chart.lattice.arcs:
            if not max(0, <int32_t>self.first_arcs.size() - 1) <= start < end <= self.final:
                raise HieroError("a lattice's arcs go forward, and come in the order of their starts")
            self.first_arcs.resize(start + 1, self.arc_ends.size())
            if word is None:
                self.empty_arc = self.arc_ends.size()
            spelling = b"" if word is None else word.encode()  # no grammar has the empty word
            hashes.push_back(hash_bytes(spelling, len(spelling)))
            self.arc_ends.push_back(end)
        self.first_arcs.resize(self.final + 2, self.arc_ends.size())

        self.tries.resize(len(chart.grammars) - 1)
        for number in range(1, <int32_t>len(chart.grammars)):
            grammar, trie = chart.grammars[number], &self.tries[number - 1]
            trie.number, trie.is_glue = number, number == self.glue
            trie.children, trie.nodes, trie.groups = &grammar.children, grammar.nodes, grammar.groups
            trie.gap_lists = NULL
            if <size_t>number < plan.gap_lists.size() and not plan.gap_lists[number].starts.empty():
                trie.gap_lists = &plan.gap_lists[number]
            trie.arc_words.clear()
            for word_hash in hashes:
                trie.arc_words.push_back(grammar.words.find_hash(word_hash))
            trie.own_labels.assign(plan.labels.size, -1)
            trie.entry_slots.clear()
            for word_hash in grammar.labels.all_hashes()[:grammar.labels.size]:
                label = plan.labels.find_hash(word_hash)
                if label < 0:
                    raise HieroError("rules found on demand have a label that no fixed grammar has")
                trie.own_labels[label] = trie.entry_slots.size()
                trie.entry_slots.push_back(plan.entry_slots[label])
        return 0
