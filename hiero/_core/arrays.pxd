# The bridge between NumPy arrays and the raw pointers that kernels work on.

# The data of a C-contiguous array, read-only or not, once its dtype is checked. The caller keeps the array alive.
cdef void* address(array, dtype) except? NULL

# `count` items at `data` as an array: a view that keeps `owner` alive, or a copy if `owner` is None.
cdef object as_array(const void* data, size_t count, dtype, owner)

# Ask for large pages behind memory that is yet to be touched and will be probed at random.
cdef void prefer_large_pages(void* data, size_t size) noexcept nogil


cdef extern from *:
    """
    /* Without the empty statement, GCC drops every call of a function that only prefetches. */
    #define HIERO_PREFETCH(address) do { __builtin_prefetch(address); __asm__ volatile(""); } while (0)
    """
    void prefetch "HIERO_PREFETCH"(const void* address) noexcept nogil
    int lowest_bit "__builtin_ctzll"(unsigned long long bits) noexcept nogil
    int count_bits "__builtin_popcountll"(unsigned long long bits) noexcept nogil
