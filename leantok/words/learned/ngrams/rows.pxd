from libc.stdint cimport int32_t, uint32_t, uint64_t

from leantok.words.learned.ngrams.units cimport Units


cdef enum:
    TEXT_TEMPLATES = 4      # the kinds of feature that a unit has
    ALL_TEMPLATES = 8       # with a dictionary
    WAYS = 4                # entries in a bucket


cdef struct Table:
    const uint64_t* entries
    uint64_t buckets


# Both take the units from -1 to `units.count`, in which the text's ends are features too.
cdef void find_features(Units units, int templates, uint32_t* features) noexcept nogil
cdef void score_features(
    Table table, const uint32_t* features, int templates, Py_ssize_t count, int32_t* scores
) noexcept nogil
