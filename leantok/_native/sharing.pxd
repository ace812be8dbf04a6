# Python's free-threaded build has no GIL to guard what threads share. There a kernel gives each thread its own copy,
# or takes a `cython.critical_section`. Like the GIL, that is let go whenever the thread waits, so it cannot deadlock;
# and where there is a GIL, it compiles to nothing.

cdef extern from *:
    """
    #ifdef Py_GIL_DISABLED
    #define LEANTOK_FREE_THREADED 1
    #else
    #define LEANTOK_FREE_THREADED 0
    #endif
    """
    const bint FREE_THREADED "LEANTOK_FREE_THREADED"
