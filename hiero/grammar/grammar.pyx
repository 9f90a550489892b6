"""The grammar store; grammar.pxd describes its layout."""

cimport cython
from libc.stdint cimport UINT32_MAX

from hiero._core.arrays cimport address, as_array
from hiero._core.scan cimport text_of, text_size
from hiero._core.table cimport Slot, pair_key, table_array, table_claim, table_find, table_reset, table_view

import numpy as np

from hiero.errors import HieroError
from hiero.grammar.rule import Gap
from hiero.grammar.rule import Rule as RuleObject
from hiero.store import check_array, wrong_array

cdef enum:
    USUAL_LENGTH = 4
    USUAL_VALUES = 10

_VOCABULARIES = ("words", "labels", "features", "layouts", "alignments")


@cython.final
cdef class Grammar:
    """A read-only sequence of rules."""

    def __init__(self):
        raise TypeError("make a Grammar with read_grammar or Grammar.from_rules")

    @property
    def node_count(self):
        """Of the trie."""
        return <size_t>_arrays_of(self.storage)["nodes"].nbytes // sizeof(TrieNode)

    def __len__(self):
        return self.rule_count

    def __iter__(self):
        return (self[number] for number in range(self.rule_count))

    def __getitem__(self, Py_ssize_t number):
        if not 0 <= number < len(self):
            raise IndexError(number)
        cdef const Rule* rule = self.rules + number
        cdef const int32_t* features = <const int32_t*>self.layouts.text(rule.layout).start
        cdef int32_t node = self.groups[rule.group].node, symbol
        cdef size_t i
        symbols = []
        while node:
            symbols.append(self.nodes[node].symbol)
            node = self.nodes[node].parent
        source, gaps = [], []
        for symbol in reversed(symbols):
            if symbol < 0:
                gaps.append(Gap(self.labels[~symbol], len(gaps) + 1))
            source.append(self.words[symbol] if symbol >= 0 else gaps[len(gaps) - 1])
        target = [
            self.words[symbol] if symbol >= 0 else gaps[~symbol]
            for symbol in self.targets[rule.target_start:rule[1].target_start]
        ]
        values = {}
        for i in range(rule[1].value_start - rule.value_start):
            name = self.features[features[i]]
            values[name] = values.get(name, 0.0) + self.values[rule.value_start + i]
        links = [tuple(map(int, link.split("-"))) for link in self.alignments[rule.alignment].split()]
        label = self.labels[self.groups[rule.group].label]
        return RuleObject(label, tuple(source), tuple(target), values, tuple(links))

    def unary_groups(self):
        """(group, label, label of the gap) for each group whose source side is a lone gap."""
        cdef const Slot* child
        cdef int32_t label, group
        found = []
        for label in range(<int32_t>len(self.labels)):
            child = table_find(&self.children, pair_key(0, ~label))
            group = self.nodes[child.value.integer].group if child else -1
            while group >= 0:
                found.append((group, self.labels[self.groups[group].label], self.labels[label]))
                group = self.groups[group].next
        return found

    def rules_for(self, sentence, max_span):
        """The rules to parse a sentence with: for a whole grammar, all of them."""
        return self

    def to_parts(self):
        vocabularies = (self.words, self.labels, self.features, self.layouts, self.alignments)
        parts = {name: each.to_parts() for name, each in zip(_VOCABULARIES, vocabularies)}
        return {"arrays": _arrays_of(self.storage)} | parts

    @staticmethod
    def from_parts(parts):
        cdef Grammar grammar = Grammar.__new__(Grammar)
        grammar.words, grammar.labels, grammar.features, grammar.layouts, grammar.alignments = [
            Vocabulary.from_parts(parts[name]) for name in _VOCABULARIES
        ]
        arrays = grammar.storage = parts["arrays"]
        _check_arrays(arrays)
        table_view(&grammar.children, arrays["children"])
        grammar.nodes = <TrieNode*>address(arrays["nodes"], np.int32)
        grammar.groups = <Group*>address(arrays["groups"], np.int32)
        grammar.rules = <Rule*>address(arrays["rules"], np.int32)
        grammar.targets = <int32_t*>address(arrays["targets"], np.int32)
        grammar.values = <float*>address(arrays["values"], np.float32)
        grammar.group_count = <size_t>arrays["groups"].nbytes // sizeof(Group)
        grammar.rule_count = <size_t>arrays["rules"].nbytes // sizeof(Rule) - 1
        check_array("targets", arrays["targets"], np.int32, grammar.rules[grammar.rule_count].target_start)
        check_array("values", arrays["values"], np.float32, grammar.rules[grammar.rule_count].value_start)
        return grammar

    @staticmethod
    def from_rules(rules):
        builder = GrammarBuilder()
        for rule in rules:
            builder.add(rule)
        return builder.finish()


cdef int _check_arrays(dict arrays) except -1:
    check_array("children", arrays["children"], np.uint64, None)
    for name, size in ("nodes", sizeof(TrieNode)), ("groups", sizeof(Group)), ("rules", sizeof(Rule)):
        check_array(name, arrays[name], np.int32, None)
        if arrays[name].nbytes % size or (name != "groups" and not len(arrays[name])):
            raise wrong_array(name, "cut short")
    check_array("targets", arrays["targets"], np.int32, None)
    check_array("values", arrays["values"], np.float32, None)
    return 0


@cython.final
cdef class GrammarBuilder:
    def __cinit__(self, Vocabulary labels=None, Vocabulary features=None):
        """`labels` and `features` are not copied. Builders may share them if they have every name that is used."""
        self.labels = Vocabulary() if labels is None else labels
        self.features = Vocabulary() if features is None else features
        self.words, self.layouts, self.alignments = Vocabulary(), Vocabulary(), Vocabulary()
        table_reset(&self.children, 32)
        self.nodes.push_back(TrieNode(0, 0, -1, 0, 0))

    cdef int reserve(self, size_t groups, size_t rules) except -1 nogil:
        """Make room in an empty builder."""
        self.nodes.reserve(2 * groups)
        self.groups.reserve(groups)
        self.rules.reserve(rules + 1)
        self.targets.reserve(USUAL_LENGTH * rules)
        self.values.reserve(USUAL_VALUES * rules)
        return table_reset(&self.children, 2 * groups)

    cdef int32_t add_group(self, int32_t label, const int32_t* source, size_t length) except -1 nogil:
        cdef int32_t node = 0, child, symbol, group
        for symbol in source[:length]:
            child = table_claim(&self.children, pair_key(node, symbol), self.nodes.size()).value.integer
            if <size_t>child == self.nodes.size():
                self.nodes.push_back(TrieNode(0, 0, -1, node, symbol))
                if symbol >= 0:
                    self.nodes[node].word_bits |= symbol_bit(symbol)
                else:
                    self.nodes[node].label_bits |= symbol_bit(~symbol)
            node = child
        group = self.nodes[node].group
        while group >= 0 and self.groups[group].label != label:
            group = self.groups[group].next
        if group < 0:
            group = self.groups.size()
            self.groups.push_back(Group(label, node, self.nodes[node].group))
            self.nodes[node].group = group
        return group

    cdef int32_t add_layout(self, const int32_t* features, size_t count) except -1 nogil:
        return self.layouts.add_text(Text(<const char*>features, <const char*>(features + count)))

    cdef int add_rule(
        self, int32_t group, const int32_t* target, size_t length, int32_t layout, const float* values, Text alignment
    ) except -1 nogil:
        cdef size_t count = text_size(self.layouts.text(layout)) // sizeof(int32_t)
        if self.targets.size() + length >= UINT32_MAX or self.values.size() + count >= UINT32_MAX:
            raise HieroError("a grammar holds at most 2^32 target symbols and as many feature values; filter it")
        self.rules.push_back(
            Rule(group, self.targets.size(), self.values.size(), layout, self.alignments.add_text(alignment))
        )
        self.targets.insert(self.targets.end(), <int32_t*>target, <int32_t*>target + length)
        self.values.insert(self.values.end(), <float*>values, <float*>values + count)
        return 0

    def add(self, rule):
        self._check_open()
        places = {gap.number: place for place, gap in enumerate(rule.gaps)}
        cdef vector[int32_t] source = [
            ~self.labels.add(symbol.label) if isinstance(symbol, Gap) else self.words.add(symbol)
            for symbol in rule.source
        ]
        cdef vector[int32_t] target = [
            ~places[symbol.number] if isinstance(symbol, Gap) else self.words.add(symbol) for symbol in rule.target
        ]
        cdef vector[int32_t] features = [self.features.add(name) for name in rule.features]
        cdef vector[float] values = list(rule.features.values())
        alignment = " ".join([f"{i}-{j}" for i, j in rule.alignment]).encode()
        self.add_rule(
            self.add_group(self.labels.add(rule.label), source.data(), source.size()),
            target.data(),
            target.size(),
            self.add_layout(features.data(), features.size()),
            values.data(),
            text_of(alignment),
        )

    def finish(self):
        """Hand the arrays to a Grammar, without a copy. Nothing can be added afterwards."""
        self._check_open()
        self.finished = True
        self.rules.push_back(Rule(-1, self.targets.size(), self.values.size(), 0, 0))
        cdef Grammar grammar = Grammar.__new__(Grammar)
        grammar.words, grammar.labels, grammar.features = self.words, self.labels, self.features
        grammar.layouts, grammar.alignments = self.layouts, self.alignments
        grammar.children.slots, grammar.children.capacity = self.children.slots, self.children.capacity
        grammar.nodes, grammar.groups, grammar.rules = self.nodes.data(), self.groups.data(), self.rules.data()
        grammar.targets, grammar.values, grammar.storage = self.targets.data(), self.values.data(), self
        grammar.group_count, grammar.rule_count = self.groups.size(), self.rules.size() - 1
        return grammar

    def _check_open(self):
        if self.finished:
            raise ValueError("the grammar is finished")


cdef dict _arrays_of(storage):
    if isinstance(storage, dict):
        return storage
    cdef GrammarBuilder built = storage
    return {
        "children": table_array(&built.children, built),
        "nodes": as_array(built.nodes.data(), built.nodes.size() * sizeof(TrieNode) // 4, np.int32, built),
        "groups": as_array(built.groups.data(), built.groups.size() * sizeof(Group) // 4, np.int32, built),
        "rules": as_array(built.rules.data(), built.rules.size() * sizeof(Rule) // 4, np.int32, built),
        "targets": as_array(built.targets.data(), built.targets.size(), np.int32, built),
        "values": as_array(built.values.data(), built.values.size(), np.float32, built),
    }
