"""Addresses that stay whole: URLs, e-mail addresses, mentions and hashtags.

Each function returns the end of the one at `start`, or `start`.
"""

from libc.stdint cimport uint32_t
from libc.string cimport strstr

from leantok._native.text cimport char_at
from leantok.words.graphemes cimport DIGIT, HAN, LATIN, LETTER, SPACE, THAI, grapheme_end, role_at, role_of
from leantok.words.mixed.repair_spans cimport WIDE_COLON, is_digit_at, is_one_of, latin_end, peek

cdef enum:
    MAX_NAME = 128      # of a mailbox, a scheme, a host, a hashtag or a URL's bracketed part; it keeps searches linear
    MAX_NICKNAME = 20   # of a mention in Han, kana or Hangul, which have no space to end it sooner
    MAX_DOMAIN = 5      # letters of a common domain
    LOWER_CASE = 32     # the bit that makes an ASCII letter small

cdef const char* COMMON_DOMAINS = ".com.org.net.edu.gov.info.io.ai.dev.ly.th.cn.tw.hk.jp.kr.uk."


cdef inline bint is_ascii_letter(uint32_t character) noexcept nogil:
    return c'a' <= character | LOWER_CASE <= c'z'


cdef inline bint is_ascii_alphanumeric(uint32_t character) noexcept nogil:
    return is_ascii_letter(character) or c'0' <= character <= c'9'


cdef Py_ssize_t mention_end(Text text, Py_ssize_t start) noexcept nogil:
    cdef Py_ssize_t i, end = start
    cdef bint ended, named = False  # `@100` is a price
    if is_ascii_alphanumeric(peek(text, start - 1)):
        return start
    if role_at(text, start + 1) > THAI:  # in Thai, the sign before a word is read "at"
        end = name_end(text, start + 1)
        ended = role_at(text, end) == SPACE or peek(text, end) == c':' or peek(text, end) == WIDE_COLON
        return end if ended and end - start <= MAX_NICKNAME else start
    for i in range(start + 1, start + MAX_NAME):
        if is_ascii_alphanumeric(peek(text, i)) or peek(text, i) == c'_':
            named |= is_ascii_letter(peek(text, i))
            end = i + 1
        elif peek(text, i) != c'.' or end != i:  # one dot may stand inside a name
            break
    return end if named and role_at(text, end) != LATIN else start


cdef Py_ssize_t hashtag_end(Text text, Py_ssize_t start) noexcept nogil:
    if is_ascii_alphanumeric(peek(text, start - 1)):  # as in `C#`
        return start
    cdef Py_ssize_t i, end = name_end(text, start + 1)
    cdef uint32_t roles = 0
    for i in range(start + 1, end):
        roles |= 1U << role_at(text, i)
    if roles < 1 << LETTER or end - start >= MAX_NAME:
        return start
    if roles >> THAI == 1 << (HAN - THAI) and peek(text, end) == char_at(text, start):
        return end + 1  # a Chinese topic has the sign at both ends
    if role_at(text, start + 1) == DIGIT and role_at(text, start - 1) != SPACE:
        return start    # a number, and what it counts
    return end


cdef Py_ssize_t name_end(Text text, Py_ssize_t start) noexcept nogil:
    """A run of letters, digits and underscores, up to the limit."""
    cdef Py_ssize_t end = start
    while end < start + MAX_NAME and (role_at(text, end) >= DIGIT or peek(text, end) == c'_'):
        end = grapheme_end(text, end)
    return end


cdef Py_ssize_t address_end(Text text, Py_ssize_t start) noexcept nogil:
    """An e-mail address, or a URL that has a scheme, starts with `www.` or ends its host in a common domain."""
    cdef Py_ssize_t end = start, host
    if not is_ascii_alphanumeric(char_at(text, start)):
        return start
    while is_ascii_alphanumeric(peek(text, end)) and end < start + MAX_NAME:
        end += 1
    if not is_one_of(peek(text, end), "._%+-@:"):  # a plain word or number, as nearly always
        return start
    while end < start + MAX_NAME and (is_ascii_alphanumeric(peek(text, end)) or is_one_of(peek(text, end), "._%+-")):
        end += 1
    if peek(text, end) == ord("@"):
        host = host_end(text, end + 1)
        return host if host > end + 1 else start
    if spells(text, end, "://"):
        return path_end(text, end + 3) if latin_end(text, start) == end else start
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
        if (character | LOWER_CASE if is_ascii_letter(character) else character) != <uint32_t>lower[0]:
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
    cdef char[MAX_DOMAIN + 3] label     # between two dots, and with a final zero
    cdef Py_ssize_t i, dot = end - 1
    while char_at(text, dot) != ord("."):
        dot -= 1
    if end - dot > MAX_DOMAIN + 1:
        return False
    for i in range(dot, end):
        label[i - dot] = <char>(char_at(text, i) | LOWER_CASE)
    label[end - dot] = ord(".")
    label[end - dot + 1] = 0
    return strstr(COMMON_DOMAINS, label) != NULL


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
