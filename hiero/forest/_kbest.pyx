"""Lazy k-best derivations (Huang and Chiang 2005, algorithm 3), of all or of distinct strings."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, UINT32_MAX, int64_t, uint32_t, uint64_t
from libcpp.algorithm cimport make_heap, pop_heap, push_heap
from libcpp.string cimport string
from libcpp.utility cimport pair

from hiero._core.scan cimport Text, text_size
from hiero._core.table cimport Table, hash_next, table_intern, table_reset
from hiero.forest.graph cimport Edge, Symbols, target_of
from hiero.grammar.grammar cimport Grammar

from hiero.errors import HieroError

cdef enum:
    DEEPEST = 12_000  # the recursion below must fit a thread's stack
    USUAL_STRINGS = 40  # of all nodes, for each of the goal's
    USUAL_LENGTH = 32
    USUAL_EDGES = 8
    REPEATS_PER_STRING = 1000  # a forest may spell a few strings in countless ways; real text takes under 100

cdef uint64_t BASE = 0x9E3779B97F4A7C15ULL

cdef struct Item:
    int32_t edge
    uint32_t ranks  # where the rank chosen for each tail starts in `_Finder.ranks`
    int32_t raised  # successors raise this tail's rank or a later one's, so each is reached once
    double score
    uint64_t text_hash, text_power  # a polynomial hash of its words, and BASE to their number

cdef struct Frontier:
    vector[pair[double, int32_t]] heap  # score and minus the item, so that ties go to the earlier
    vector[int32_t] found
    int32_t unexpanded  # the last item taken, whose successors are not in the heap yet, or -1


@cython.final
cdef class Paths:
    def __init__(self, Graph graph, size_t count, bint unique, bint exact=False):
        """Unless `exact`, a list of distinct strings ends early where finding more would meet too many repeats."""
        self.graph = graph
        cdef _Finder finder = _Finder(graph, unique)
        finder.repeats_left = INT64_MAX if exact else <int64_t>REPEATS_PER_STRING * min(count, <size_t>UINT32_MAX)
        table_reset(&finder.seen, USUAL_STRINGS * min(count, 100) if unique else 0)
        cdef int32_t goal = graph.first_edges.size() - 1, item
        with nogil:
            finder.find_best_scores()
            while goal >= 0 and self.paths.size() < count:
                item = finder.find(goal, self.paths.size()) - 1
                if item < 0:
                    break
                self.paths.resize(self.paths.size() + 1)
                self.paths.back().edges.reserve(USUAL_LENGTH)
                self.paths.back().words.reserve(USUAL_LENGTH)
                finder.spell(item, &self.paths.back())

    def __len__(self):
        return self.paths.size()

    def edges(self, size_t rank):
        return self.paths.at(rank).edges

    def text(self, size_t rank):
        cdef string joined
        cdef Word word
        cdef Text spelling
        for word in self.paths.at(rank).words:
            spelling = (<Grammar>self.graph.grammars[word.grammar]).words.text(word.number)
            if not joined.empty():
                joined.push_back(c' ')
            joined.append(spelling.start, text_size(spelling))
        return joined.decode()


@cython.final
cdef class _Finder:
    cdef Graph graph
    cdef bint unique
    cdef int64_t repeats_left
    cdef vector[double] best_scores
    cdef vector[int32_t] frontier_of
    cdef vector[Frontier] frontiers
    cdef vector[Item] items
    cdef vector[int32_t] ranks
    cdef Table seen  # of nodes with strings

    def __init__(self, Graph graph, bint unique):
        self.graph, self.unique = graph, unique

    cdef int find_best_scores(self) except -1 nogil:
        cdef size_t count = self.graph.first_edges.size(), node
        cdef vector[int32_t] depths = vector[int32_t](count, 0)
        cdef int32_t number, i
        self.best_scores.assign(count, -INFINITY)
        self.frontier_of.assign(count, -1)
        for node in range(count):
            number = self.graph.first_edges[node]
            while number >= 0:
                self.best_scores[node] = max(self.best_scores[node], self.best_through(number))
                for i in range(self.graph.edges[number].arity):
                    depths[node] = max(depths[node], depths[self.tail(number, i)] + 1)
                number = self.graph.edges[number].next
        if count and depths.back() > DEEPEST:
            raise HieroError(f"derivations nest more than {<int>DEEPEST} rules deep")
        return 0

    cdef inline int32_t tail(self, int32_t edge, int32_t place) noexcept nogil:
        return self.graph.tails[self.graph.edges[edge].tails + place]

    cdef inline double best_through(self, int32_t edge) noexcept nogil:
        cdef double score = self.graph.edges[edge].score
        cdef int32_t i
        for i in range(self.graph.edges[edge].arity):
            score += self.best_scores[self.tail(edge, i)]
        return score

    cdef inline Frontier* frontier(self, int32_t node) noexcept nogil:
        """Opening another node moves it."""
        return &self.frontiers[self.frontier_of[node]]

    cdef int open(self, int32_t node) except -1 nogil:
        self.frontier_of[node] = self.frontiers.size()
        self.frontiers.resize(self.frontiers.size() + 1)
        cdef Frontier* frontier = self.frontier(node)
        cdef int32_t edge = self.graph.first_edges[node]
        frontier.unexpanded = -1
        frontier.heap.reserve(USUAL_EDGES)
        frontier.found.reserve(USUAL_EDGES)
        while edge >= 0:
            frontier.heap.push_back(pair[double, int32_t](self.best_through(edge), -<int32_t>self.items.size()))
            self.items.push_back(Item(edge, self.ranks.size(), 0, frontier.heap.back().first, 0, 1))
            self.ranks.resize(self.ranks.size() + self.graph.edges[edge].arity, 0)
            edge = self.graph.edges[edge].next
        make_heap(frontier.heap.begin(), frontier.heap.end())
        return 0

    cdef int32_t find(self, int32_t node, size_t rank) except -1 nogil:
        """One more than the node's item of this rank, or 0 if it has too few."""
        cdef Frontier* frontier
        cdef int32_t item
        if self.frontier_of[node] < 0:
            self.open(node)
        while self.frontier(node).found.size() <= rank:
            if self.frontier(node).unexpanded >= 0:
                self.expand(node)
            frontier = self.frontier(node)
            if frontier.heap.empty() or (rank and self.repeats_left < 0):
                return 0
            item = frontier.unexpanded = -frontier.heap.front().second
            pop_heap(frontier.heap.begin(), frontier.heap.end())
            frontier.heap.pop_back()
            if not self.unique or self.is_new(node, item):
                self.frontier(node).found.push_back(item)
            else:
                self.repeats_left -= 1
        return self.frontier(node).found[rank] + 1

    cdef inline int32_t child(self, int32_t item, int32_t place) except -1 nogil:
        return self.find(self.tail(self.items[item].edge, place), self.ranks[self.items[item].ranks + place]) - 1

    cdef int expand(self, int32_t node) except -1 nogil:
        cdef int32_t item = self.frontier(node).unexpanded, place, following, current, i
        cdef int32_t edge = self.items[item].edge, arity = self.graph.edges[edge].arity
        cdef uint32_t ranks = self.items[item].ranks
        cdef Frontier* frontier
        cdef double score
        self.frontier(node).unexpanded = -1
        for place in range(self.items[item].raised, arity):
            following = self.find(self.tail(edge, place), self.ranks[ranks + place] + 1) - 1
            if following < 0:
                continue
            current = self.child(item, place)
            score = self.items[item].score + (self.items[following].score - self.items[current].score)
            frontier = self.frontier(node)
            frontier.heap.push_back(pair[double, int32_t](score, -<int32_t>self.items.size()))
            push_heap(frontier.heap.begin(), frontier.heap.end())
            self.items.push_back(Item(edge, self.ranks.size(), place, score, 0, 1))
            for i in range(arity):
                self.ranks.push_back(self.ranks[ranks + i] + (i == place))
        return 0

    cdef int is_new(self, int32_t node, int32_t item) except -1 nogil:
        cdef const Edge* edge = &self.graph.edges[self.items[item].edge]
        cdef Symbols target = target_of(&self.graph.targets[edge.grammar], edge.rule)
        cdef uint64_t text_hash = 0, power = 1
        cdef int32_t symbol, child
        for symbol in target.start[:target.end - target.start]:
            if symbol >= 0:
                text_hash = text_hash * BASE + self.graph.targets[edge.grammar].word_hashes[symbol]
                power *= BASE
            else:
                child = self.child(item, ~symbol)
                text_hash = text_hash * self.items[child].text_power + self.items[child].text_hash
                power *= self.items[child].text_power
        self.items[item].text_hash, self.items[item].text_power = text_hash, power
        cdef size_t known = self.seen.size
        return <size_t>table_intern(&self.seen, hash_next(hash_next(0, node), text_hash)) == known

    cdef int spell(self, int32_t item, Path* path) except -1 nogil:
        cdef const Edge* edge = &self.graph.edges[self.items[item].edge]
        cdef Symbols target = target_of(&self.graph.targets[edge.grammar], edge.rule)
        cdef int32_t symbol
        for symbol in target.start[:target.end - target.start]:
            if symbol >= 0:
                path.words.push_back(Word(edge.grammar, symbol))
            else:
                self.spell(self.child(item, ~symbol), path)
        path.edges.push_back(self.items[item].edge)
        return 0
