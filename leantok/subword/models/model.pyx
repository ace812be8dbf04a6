"""What every subword model is: a vocabulary, and a way from a chunk of bytes to its IDs.

A kernel overrides `encode`, and `locate` if its tokens are not the chunk's bytes end to end. A class in Python, which
holds the GIL, overrides `tokenize`.
"""

cimport cython

from leantok._native.bitset cimport byte_pair, has_bit
from leantok._native.text cimport is_continuation
from leantok.subword.vocab.tokens cimport token_size


cdef class Scratch:
    cdef void shrink(self, size_t limit) noexcept nogil:
        """Give memory back, if a long chunk has made it grow past `limit` bytes."""


cdef class Model:
    """It reads its own tables from its vocabulary's. `name` is that of its row in the table of models."""

    name = ""

    def __cinit__(self, Vocabulary vocabulary not None):
        self.vocabulary = vocabulary
        self.cache_entries = LARGE_CACHE
        for name in ("piece_scores", "piece_roles"):
            if name in vocabulary.tables:
                vocabulary.view(name)

    def __reduce__(self):
        return type(self), (self.vocabulary,)

    cdef Scratch new_scratch(self):
        return Scratch()

    cdef int encode(self, Scratch scratch, Chunk* chunks, Py_ssize_t count) except -1 nogil:
        cdef Py_ssize_t i
        with gil:
            for i in range(count):
                store_ids(self, chunks + i, self.tokenize(chunks[i].text[:chunks[i].size]))
        return 0

    def tokenize(self, bytes chunk):
        """The IDs of a chunk: at most one for each byte."""
        raise NotImplementedError(f"{type(self).__name__} does not say how to encode a chunk")

    cdef Py_ssize_t locate(self, Scratch scratch, const Chunk* chunk, Extent* extents) except -1 nogil:
        cdef Py_ssize_t i, size, start = 0
        for i in range(chunk.count):
            size = token_size(&self.vocabulary.tokens, chunk.ids[i])
            extents[i] = Extent(start, start + size)
            start += size
        return chunk.count

    def last_seam(self, bytes data not None):
        """The last offset in `data`, at the start of a character, where a cut changes no ID; or 0."""
        cdef const uint8_t* text = data
        cdef Py_ssize_t i
        if self.joined != NULL:
            for i in range(len(data) - 1, 0, -1):
                if not is_continuation(text[i]) and not has_bit(self.joined, byte_pair(text[i - 1], text[i])):
                    return i
        return 0

    @property
    def joined_letters(self):
        """The set of pairs of letters (see letter_pairs.pxd) between which a chunk may not be cut; None for all."""
        return None

    @property
    def reach(self):
        """How many characters `shared_ids` needs on each side; 0 if it allows no cut."""
        return 0

    def shared_ids(self, str left, str right):
        """How many IDs both parts of a chunk give, if it is cut between these stretches; None if it may not be.

        That is 1 inside an unknown token, and else 0. The number in the Scratch is carried over such a cut.
        """
        return None

    @property
    def verbatim_token(self):
        """The ID of an unknown token that tokenizers spells as the text that it stands for, or None."""
        return None

    def with_special_tokens(self):
        """The model to use where all special tokens are allowed, if its own search can also find some."""
        return self

    def pieces(self):
        """The Pieces that it was made from."""
        from leantok.subword.models.pieces import read_pieces

        return read_pieces(self.vocabulary)

    def content(self):
        """The buffers that decide which IDs it gives, in a form that does not depend on the file they came from."""
        sections = self.vocabulary.sections
        return [sections[name] for name in sorted(sections) if name != "token_index"]

    def digest(self):
        """The SHA-256 of its content. A compiled file holds it, so that asking reads none of the tables."""
        if "model_digest" in self.vocabulary.tables:
            return bytes(self.vocabulary.tables["model_digest"])
        with cython.critical_section(self):
            if self.known_digest is None:
                self.known_digest = digest_content(self)
            return self.known_digest


cdef bytes digest_content(Model model):
    from hashlib import sha256

    digest = sha256(f"{model.name} {model.vocabulary.alphabet}".encode())
    for part in model.content():
        digest.update(len(part).to_bytes(8, "little"))
        digest.update(part)
    return digest.digest()


cdef int store_ids(Model model, Chunk* chunk, ids) except -1:
    for number in ids:
        if chunk.count == chunk.size or not 0 <= number < model.vocabulary.tokens.count:
            raise ValueError(f"{type(model).__name__} gave more IDs than bytes, or one that is not in its vocabulary")
        chunk.ids[chunk.count] = number
        chunk.count += 1
    return 0
