/* The part of window.h that is the same for every instruction set. It is included once for each. */

/* Thai's letters and marks: U+0E01 to U+0E3A, which are E0 B8 xx, and U+0E40 to U+0E4E, which are E0 B9 xx. */
WINDOW_TARGET LEANTOK_INLINE void classify_thai(uint64_t leads, Bytes64 second, Bytes64 third, Window* window) {
    uint64_t low = leads & equal(second, 0xB8) & within(third, 0x81, 0xBA);
    uint64_t high = leads & equal(second, 0xB9) & within(third, 0x80, 0x8E);
    uint64_t vowel_marks = low & (equal(third, 0xB1) | within(third, 0xB4, 0xBA));
    uint64_t tone_marks = high & within(third, 0x87, 0x8E);
    window->mark = vowel_marks | tone_marks;
    window->caseless = (low | high) & ~window->mark;
}

/* Han from U+4E00 (E4 B8 80) to U+9F7F (E9 BD BF), and Hangul from U+B000 to U+CFFF (EB and EC). */
WINDOW_TARGET LEANTOK_INLINE void classify_han_and_hangul(Bytes64 first, Bytes64 second, Window* window) {
    window->han = (equal(first, 0xE4) & within(second, 0xB8, 0xBF)) | within(first, 0xE5, 0xE8) |
                  (equal(first, 0xE9) & within(second, 0x80, 0xBD));
    window->caseless = window->han | within(first, 0xEB, 0xEC);
}

WINDOW_TARGET static void classify(const uint8_t* text, Window* window) {
    Bytes64 first = load_bytes(text);
    window->upper = within(first, 'A', 'Z');
    window->lower = within(first, 'a', 'z');
    window->digit = within(first, '0', '9');
    window->space = equal(first, ' ');
    window->newline = equal(first, '\n') | equal(first, '\r');
    window->blank = window->space | (within(first, '\t', '\f') & ~window->newline);
    window->apostrophe = equal(first, '\'');
    window->slash = equal(first, '/');
    window->caseless = window->mark = window->han = window->continuation = window->unknown = 0;
    uint64_t beyond_ascii = high_bits(first);
    if (!beyond_ascii) return;

    window->continuation = within(first, 0x80, 0xBF);
    uint64_t thai_leads = equal(first, 0xE0);
    if (thai_leads) /* text is seldom in both, so one of the two is left to the look-up */
        classify_thai(thai_leads, load_bytes(text + 1), load_bytes(text + 2), window);
    else
        classify_han_and_hangul(first, load_bytes(text + 1), window);
    window->unknown = beyond_ascii & ~(window->continuation | window->caseless | window->mark);
}

WINDOW_TARGET static uint64_t find_members(const uint8_t* text, const AsciiSet* set) {
    return among(load_bytes(text), set);
}
