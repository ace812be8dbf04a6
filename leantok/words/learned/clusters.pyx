"""Dividing text into clusters, the stretches that no word boundary can fall inside."""

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from leantok._native.bits cimport GOLDEN_RATIO, mix
from leantok._native.unicode cimport Ll, Lu, category, is_mark
from leantok.words.graphemes cimport (
    DIGIT, EMOJI, HIRAGANA, KATAKANA, LETTER, SPACE, grapheme_end, role_at, role_of
)
from leantok.words.learned.gaps cimport CLASS_BITS, CODE_BITS, CUT, PADDING, Gap, extend_hash
from leantok.words.mixed.repair_spans cimport latin_end, number_end, peek


cdef enum CharacterClass:
    BLANK
    SIGN
    PICTURE
    FIGURE
    CAPITAL
    SMALL
    OTHER_LETTER
    MARK
    TONE
    CONSONANT       # this and the next three: Thai and Lao
    VOWEL_BEFORE
    VOWEL_AFTER
    REPEATER
    HAN_NUMERAL
    ROUND_KANA
    SQUARE_KANA

cdef enum:
    THAI_START = 0x0E00
    SCRIPT_SIZE = 128   # Lao follows Thai, and is laid out as Thai is
    SILENCER = 0x0E4C   # the Thai mark that makes a consonant mute
    PLANE_SHIFT = 11    # where the number of a character's plane goes in its 16-bit code

cdef enum Side:         # the places in a `Window`
    FAR_BEFORE
    BEFORE
    AFTER
    FAR_AFTER


cdef struct Window:     # the four characters around a position, packed as `Gap.characters` and `Gap.classes` are
    uint64_t codes
    uint32_t classes


cdef uint8_t[2 * SCRIPT_SIZE] THAI_CLASSES  # by code point - THAI_START
for letter in range(2 * SCRIPT_SIZE):
    THAI_CLASSES[letter] = class_of_thai(THAI_START + letter)


cdef void find_clusters(Text text, bint joins_spaces, Gaps* gaps) noexcept nogil:
    """Start a record for each gap of `text`, with all that the characters alone tell, and count them.

    `gaps.at` has room for PADDING gaps before it, and for two more than `text` has characters.
    """
    cdef Gap* gap = gaps.at
    cdef Window window = Window(0, 0)
    cdef Py_ssize_t i = 0, end
    cdef uint64_t spelling
    cdef uint32_t kind, newest
    cdef bint is_syllable
    slide(&window, peek(text, 0))
    slide(&window, peek(text, 1))
    memset(gap - PADDING, 0, (PADDING + 1) * sizeof(Gap))
    gap.cut = True
    while i < text.length:
        kind = class_at(window, AFTER)
        is_syllable = CONSONANT <= kind <= VOWEL_AFTER
        end = i + 1 if is_syllable else cluster_end(text, i, kind)
        spelling = 0
        while i < end:
            spelling = (spelling + code_at(window, AFTER)) * GOLDEN_RATIO
            i += 1
            newest = peek(text, i + 1)
            slide(&window, newest)
            end += is_syllable & continues_syllable(window, newest)  # a syllable's end is found as it is read
        gap += 1
        memset(gap, 0, sizeof(Gap))
        gap.offset = <int32_t>end
        gap.cluster = mix(spelling, 0xB7E151628AED2A6BULL)
        gap.prefix = extend_hash((gap - 1).prefix, gap.cluster)
        gap.kind = kind
        gap.characters = window.codes
        gap.classes = <uint16_t>window.classes
        force_cuts(gap - 1, gap, joins_spaces)
    gap.verdict = CUT
    memset(gap + 1, 0, sizeof(Gap))
    gaps.count = gap - gaps.at


cdef inline void force_cuts(Gap* start, Gap* end, bint joins_spaces) noexcept nogil:
    """Cut around whitespace, and between Thai or Lao and a number or a word with case."""
    if end.kind == BLANK and not joins_spaces:
        start.verdict = CUT
        end.verdict = CUT
    if (is_western(start.kind) & is_thai(end.kind)) | (is_thai(start.kind) & is_western(end.kind)):
        start.verdict = CUT


cdef inline bint is_western(uint32_t kind) noexcept nogil:
    return (FIGURE <= kind) & (kind <= SMALL)


cdef inline bint is_thai(uint32_t kind) noexcept nogil:
    return (CONSONANT <= kind) & (kind <= REPEATER)


cdef inline void slide(Window* window, uint32_t character) noexcept nogil:
    """Move the window on by one place, so that `character` is at FAR_AFTER."""
    cdef uint32_t in_thai = character - THAI_START
    cdef uint32_t kind = THAI_CLASSES[in_thai] if in_thai < 2 * SCRIPT_SIZE else class_of_other(character)
    window.codes = window.codes >> CODE_BITS | <uint64_t>code_of(character, kind) << FAR_AFTER * CODE_BITS
    window.classes = window.classes >> CLASS_BITS | kind << FAR_AFTER * CLASS_BITS


cdef inline uint16_t code_at(Window window, Side side) noexcept nogil:
    return <uint16_t>(window.codes >> side * CODE_BITS)


cdef inline uint32_t class_at(Window window, Side side) noexcept nogil:
    return window.classes >> side * CLASS_BITS & (1 << CLASS_BITS) - 1


cdef inline uint16_t code_of(uint32_t character, uint32_t kind) noexcept nogil:
    """What the model sees of a character. All whitespace is alike, and so are all digits."""
    cdef uint32_t plane = character >> CODE_BITS
    return 0 if kind == BLANK else ord("0") if kind == FIGURE else <uint16_t>(character ^ plane << PLANE_SHIFT)


cdef inline bint continues_syllable(Window window, uint32_t far_after) noexcept nogil:
    """Whether the character at AFTER joins the Thai or Lao cluster before it. The rule is looser than newmm's.

    Marks, tones and following vowels join; a consonant joins if a vowel leads it or the next character mutes it.
    The classes that join are a set of bits, because a branch here would be mispredicted at every cluster.
    """
    cdef uint32_t consonant_joins = (class_at(window, BEFORE) == VOWEL_BEFORE) | (far_after == SILENCER)
    cdef uint32_t joining = 1 << MARK | 1 << TONE | 1 << VOWEL_AFTER | consonant_joins << CONSONANT
    return joining >> class_at(window, AFTER) & 1


cdef Py_ssize_t cluster_end(Text text, Py_ssize_t start, uint32_t kind) noexcept nogil:
    """In other scripts, no word ends inside a grapheme cluster, a Latin word, a number or a run of whitespace."""
    cdef Py_ssize_t end = max(grapheme_end(text, start), latin_end(text, start), number_end(text, start))
    while kind == BLANK and end < text.length and role_at(text, end) == SPACE:
        end += 1
    return end


cdef CharacterClass class_of_thai(uint32_t character) noexcept nogil:
    cdef Py_UCS4 thai = THAI_START + character % SCRIPT_SIZE  # for Lao, the Thai character in its place
    if thai <= "ฮ":
        return CONSONANT
    if thai in "เแโใไ":
        return VOWEL_BEFORE
    if thai in "ะาำๅ":
        return VOWEL_AFTER
    if thai in "ฯๆ":
        return REPEATER
    if thai in "\u0e48\u0e49\u0e4a\u0e4b":
        return TONE
    if thai == "฿":
        return SIGN
    return MARK if thai < "๏" else class_of_other(character)


cdef CharacterClass class_of_other(uint32_t character) noexcept nogil:
    cdef int role = role_of(character)
    if role == SPACE or not character:
        return BLANK
    if role < LETTER:
        return FIGURE if role == DIGIT else PICTURE if role == EMOJI else SIGN
    if role == HIRAGANA or role == KATAKANA:
        return ROUND_KANA if role == HIRAGANA else SQUARE_KANA
    if <Py_UCS4>character in "〇零一二两兩三四五六七八九十百千万萬亿億":
        return HAN_NUMERAL
    if is_mark(character):
        return MARK
    return CAPITAL if category(character) == Lu else SMALL if category(character) == Ll else OTHER_LETTER
