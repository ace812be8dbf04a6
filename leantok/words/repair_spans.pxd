# The stretches of text that stay whole. Each function returns the end of the one at `start`, or `start`.

from libc.stdint cimport uint32_t
from libc.string cimport strchr, strstr

from leantok._native.text cimport Text, char_at, subtext
from leantok.words.graphemes cimport DIGIT, LATIN, grapheme_end, role_at, role_of
from leantok.words.lexicon cimport Walk, Words, advance, at_word, start_walk


cdef enum:
    KEYCAP = 0x20E3
    EMOJI_STYLE = 0xFE0F
    WIDE_ZERO = 0xFF10
    WIDE_COMMA = 0xFF0C
    WIDE_STOP = 0xFF0E
    WIDE_COLON = 0xFF1A
    LOOKAHEAD = 4       # characters that settle whether a number goes on: a point, a digit, and a keycap's two
    MAX_NAME = 128      # of a mailbox, a scheme, a host, or a URL's bracketed part; it keeps the search for them linear


cdef inline uint32_t peek(Text text, Py_ssize_t i) noexcept nogil:
    return char_at(text, i) if <size_t>i < <size_t>text.length else 0


cdef inline bint is_one_of(uint32_t character, const char* characters) noexcept nogil:
    return 0 < character < 128 and strchr(characters, <int>character) != NULL


cdef inline bint is_ascii_letter(uint32_t character) noexcept nogil:
    return (character | 32) - ord("a") < 26U


cdef inline bint is_ascii_alphanumeric(uint32_t character) noexcept nogil:
    return is_ascii_letter(character) or character - ord("0") < 10U


cdef inline bint is_keycap(Text text, Py_ssize_t i) noexcept nogil:
    return peek(text, i + 1 + (peek(text, i + 1) == EMOJI_STYLE)) == KEYCAP


cdef inline bint is_digit_at(Text text, Py_ssize_t i) noexcept nogil:
    return role_at(text, i) == DIGIT and not is_keycap(text, i)


cdef inline bint separates_digits(Text text, Py_ssize_t i) noexcept nogil:
    """Whether `text[i]`, which follows a digit, is the point, comma or colon inside a number or a time."""
    cdef uint32_t character = peek(text, i)
    if character == WIDE_COMMA:  # between narrow digits it ends a clause
        return peek(text, i + 1) - WIDE_ZERO < 10U and is_digit_at(text, i + 1)
    if is_one_of(character, ".,:") or character == WIDE_STOP or character == WIDE_COLON:
        return is_digit_at(text, i + 1)
    return False


cdef inline Py_ssize_t number_end(Text text, Py_ssize_t start) noexcept nogil:
    cdef Py_ssize_t end = start
    while is_digit_at(text, end) or (end > start and separates_digits(text, end)):
        end = grapheme_end(text, end)
    return end


cdef inline Py_ssize_t latin_end(Text text, Py_ssize_t start) noexcept nogil:
    cdef Py_ssize_t end = start
    while role_at(text, end) == LATIN:
        end = grapheme_end(text, end)
    return end


cdef inline Py_ssize_t user_word_end(const Words* words, Text text, Py_ssize_t start) noexcept nogil:
    """The longest of `words` that does not end inside a grapheme cluster, a Latin word or a number."""
    cdef Walk walk = start_walk(words)
    cdef Py_ssize_t following, i = start, end = start, whole = start
    cdef Text near
    while i < text.length and advance(words, &walk, char_at(text, i)):
        i += 1
        if at_word(words, &walk):
            near = subtext(text, 0, min(i + LOOKAHEAD, text.length))  # or each match would read a long run to its end
            while whole < i:
                following = max(grapheme_end(near, whole), latin_end(near, whole), number_end(near, whole))
                if following > i:
                    break
                whole = following
            if whole == i:
                end = i
    return end


cdef inline Py_ssize_t address_end(Text text, Py_ssize_t start) noexcept nogil:
    """An e-mail address, or a URL that has a scheme, starts with `www.` or ends its host in a common domain."""
    cdef Py_ssize_t end = start, host
    if not is_ascii_alphanumeric(char_at(text, start)):
        return start
    while end < start + MAX_NAME and (is_ascii_alphanumeric(peek(text, end)) or is_one_of(peek(text, end), "._%+-")):
        end += 1
    if peek(text, end) == ord("@"):
        host = host_end(text, end + 1)
        return host if host > end + 1 else start
    if spells(text, end, "://"):
        return max(path_end(text, end + 3), end + 3) if latin_end(text, start) == end else start
    host = host_end(text, start)
    if host == start or not (spells(text, start, "www.") or ends_in_common_domain(text, host)):
        return start
    if peek(text, host) == ord("/") or (peek(text, host) == ord(":") and is_digit_at(text, host + 1)):
        return path_end(text, host)
    return host


cdef inline bint spells(Text text, Py_ssize_t i, const char* lower) noexcept nogil:
    cdef uint32_t character
    while lower[0]:
        character = peek(text, i)
        if (character | 32 if is_ascii_letter(character) else character) != <uint32_t>lower[0]:
            return False
        lower += 1
        i += 1
    return True


cdef inline Py_ssize_t host_end(Text text, Py_ssize_t start) noexcept nogil:
    """Two or more labels with dots between them."""
    cdef Py_ssize_t i = start, end = start
    cdef bint dotted = False
    cdef uint32_t character
    for i in range(start, start + MAX_NAME):
        character = peek(text, i)
        if is_ascii_alphanumeric(character):
            if dotted:
                end = i + 1
        elif character == ord(".") and i > start and is_ascii_alphanumeric(peek(text, i + 1)):
            dotted = True
        elif character != ord("-"):
            break
    return start if role_at(text, end) == LATIN else end


cdef inline bint ends_in_common_domain(Text text, Py_ssize_t end) noexcept nogil:
    cdef char[8] label
    cdef Py_ssize_t i, dot = end - 1
    while char_at(text, dot) != ord("."):
        dot -= 1
    if end - dot > 6:
        return False
    for i in range(dot, end):
        label[i - dot] = <char>(char_at(text, i) | 32)
    label[end - dot], label[end - dot + 1] = ord("."), 0
    return strstr(".com.org.net.edu.gov.info.io.ai.dev.ly.th.cn.tw.hk.jp.kr.uk.", label) != NULL


cdef inline Py_ssize_t path_end(Text text, Py_ssize_t start) noexcept nogil:
    """The rest of a URL, without the punctuation of the sentence or a bracket that it did not open."""
    cdef Py_ssize_t i, end = start, depth = 0
    cdef uint32_t character
    for i in range(start, text.length):
        character = char_at(text, i)
        if i - end > MAX_NAME:
            break
        if is_one_of(character, "(["):
            depth += 1
        elif is_one_of(character, ")]") and depth:
            depth -= 1
        elif not (
            is_ascii_alphanumeric(character) or role_of(character) == LATIN
            or is_one_of(character, "/#%&=_~+-@$*.,:;!?'")
        ):
            break
        if not depth and not is_one_of(character, ".,:;!?'*"):
            end = i + 1
    return end
