from cpython.exc cimport PyErr_CheckSignals


cdef inline int check_interrupt() except -1 nogil:
    """Raise KeyboardInterrupt after Ctrl-C. It takes the GIL, so call it every few milliseconds of work, no oftener.

    Only the main thread receives signals: give other threads short tasks, and they stop between two.
    """
    with gil:
        return PyErr_CheckSignals()
