from leantok.subword.vocab.tokens cimport Kind

cdef bytes read(spelling, str alphabet, Kind* kind)
