from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

# Kernels hold a link as `pair_key(source, target)`, which sorts as links do. This makes rows of (source, target).
cdef object link_array(const vector[uint64_t]& keys)
