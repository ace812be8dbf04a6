# Binary search in a generated table. It is inline because it is too short to repay a kernel.

from libc.stdint cimport uint32_t, uint64_t

ctypedef fused key_t:
    uint32_t
    uint64_t


cdef inline Py_ssize_t search(const key_t* keys, Py_ssize_t count, key_t key) noexcept nogil:
    """The index of `key` among the rising `keys`, or -1."""
    cdef Py_ssize_t low = 0, high = count, middle
    while low < high:
        middle = (low + high) // 2
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low if low < count and keys[low] == key else -1
