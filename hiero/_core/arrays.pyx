from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_FillInfo, PyBuffer_Release, PyObject_GetBuffer
from posix.mman cimport madvise

import mmap

import numpy as np

cdef int LARGE_PAGE_ADVICE = getattr(mmap, "MADV_HUGEPAGE", mmap.MADV_NORMAL)
cdef size_t LARGE_PAGE = 1 << 21


cdef class _Bytes:
    """Exposes memory that another object owns."""
    cdef const void* data
    cdef size_t size
    cdef object owner

    def __getbuffer__(self, Py_buffer* buffer, int flags):
        PyBuffer_FillInfo(buffer, self, <void*>self.data, self.size, False, flags)


cdef void* address(array, dtype) except? NULL:
    cdef Py_buffer buffer
    if array.dtype != dtype:
        raise TypeError(f"expected an array of {np.dtype(dtype)}, not of {array.dtype}")
    PyObject_GetBuffer(array, &buffer, PyBUF_C_CONTIGUOUS)
    cdef void* data = buffer.buf
    PyBuffer_Release(&buffer)
    return data


cdef object as_array(const void* data, size_t count, dtype, owner):
    if count == 0:
        return np.empty(0, dtype)
    cdef _Bytes memory = _Bytes.__new__(_Bytes)
    memory.data = data
    memory.size = count * np.dtype(dtype).itemsize
    memory.owner = owner
    array = np.frombuffer(memory, dtype)
    return array.copy() if owner is None else array


cdef void prefer_large_pages(void* data, size_t size) noexcept nogil:
    cdef size_t first = (<size_t>data + LARGE_PAGE - 1) & ~(LARGE_PAGE - 1)
    cdef size_t last = (<size_t>data + size) & ~(LARGE_PAGE - 1)
    if first < last:
        madvise(<void*>first, last - first, LARGE_PAGE_ADVICE)
