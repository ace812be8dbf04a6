# Reading the automaton that packed_tokens.py makes. `read_label` is inline because it runs for every character.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from leantok._native.text cimport is_continuation, read_utf8, utf8_width
from leantok.subword.vocab.vocabulary cimport Vocabulary
from leantok.words.lexicon.automaton cimport PAGE_BITS, Arc, Automaton, label_of, make_arc


cdef inline int open_automaton(Vocabulary vocabulary, uint32_t root_base, size_t rank_count,
                               Automaton* automaton) except -1:
    """It will find no token whose rank is `rank_count` or more."""
    cdef size_t page, label_pages, highest = 0
    automaton.arcs = <const Arc*>vocabulary.section("arcs", sizeof(Arc), &automaton.arc_count)
    automaton.pages = <const uint16_t*>vocabulary.section("pages", sizeof(uint16_t), &automaton.page_count)
    automaton.labels = <const uint32_t*>vocabulary.section("labels", sizeof(uint32_t) << PAGE_BITS, &label_pages)
    for page in range(automaton.page_count):
        highest = max(highest, automaton.pages[page])
    automaton.root = make_arc(0, 0, root_base)
    automaton.rank_count = rank_count
    return vocabulary.require(highest < label_pages and 0 < automaton.arc_count < 1 << 30, "automaton")


cdef inline const uint8_t* read_label(const Automaton* automaton, bint by_byte, const uint8_t* text,
                                      const uint8_t* stop, uint32_t* label) noexcept nogil:
    """Returns the end of the character. A byte that begins no whole character counts as one that no token has."""
    cdef uint32_t character = text[0]
    cdef Py_ssize_t size = 1
    if character >= 0x80 and not by_byte:
        if is_continuation(character) or utf8_width(character) > stop - text:
            label[0] = 0
            return text + 1
        size = read_utf8(text, &character)
    label[0] = label_of(automaton, character)
    return text + size
