from leantok.bpe.model cimport Kind

cdef bytes read(spelling, bint sentencepiece, Kind* kind)
