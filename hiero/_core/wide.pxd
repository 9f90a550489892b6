# A function of this type is also compiled for AVX2 and AVX-512, and the processor picks. The sums are the same.
cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
    #define WIDE_VOID __attribute__((target_clones("avx512f", "avx2", "default"), flatten)) void
    #else
    #define WIDE_VOID void
    #endif
    """
    ctypedef void wide_void "WIDE_VOID"
