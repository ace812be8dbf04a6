/* Holds this processor's bodies of simd/window.h to plain loops. It needs no Python, so it runs under an emulator too:

       aarch64-linux-gnu-gcc -O2 -static -I. tests/subword/steps/splitters/window_check.c && qemu-aarch64 a.out */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

typedef ptrdiff_t Py_ssize_t;
#include "leantok/_native/simd/window.h"

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))
#define HAS(mask, i) ((int)((mask) >> (i) & 1))

static int between(int value, int first, int last) { return first <= value && value <= last; }

static void check_classes(SimdLevel level, const uint8_t* text) {
    Window window;
    classify_window(level, text, &window);
    int has_thai = memchr(text, 0xE0, WINDOW_SIZE) != NULL;
    for (int i = 0; i < WINDOW_SIZE; i++) {
        int byte = text[i];
        int wide = between(byte, 0xE0, 0xEF) ? (byte & 15) << 12 | (text[i + 1] & 63) << 6 | (text[i + 2] & 63) : 0;
        int mark = wide == 0xE31 || between(wide, 0xE34, 0xE3A) || between(wide, 0xE47, 0xE4E);
        int han = !has_thai && between(wide, 0x4E00, 0x9F7F), hangul = !has_thai && between(wide, 0xB000, 0xCFFF);
        int caseless = han || hangul || (!mark && (between(wide, 0xE01, 0xE3A) || between(wide, 0xE40, 0xE4E)));
        CHECK(HAS(window.upper, i) == between(byte, 'A', 'Z'));
        CHECK(HAS(window.lower, i) == between(byte, 'a', 'z'));
        CHECK(HAS(window.digit, i) == between(byte, '0', '9'));
        CHECK(HAS(window.space, i) == (byte == ' '));
        CHECK(HAS(window.blank, i) == (byte == ' ' || byte == '\t' || byte == '\v' || byte == '\f'));
        CHECK(HAS(window.newline, i) == (byte == '\n' || byte == '\r'));
        CHECK(HAS(window.apostrophe, i) == (byte == '\''));
        CHECK(HAS(window.slash, i) == (byte == '/'));
        CHECK(HAS(window.continuation, i) == between(byte, 0x80, 0xBF));
        CHECK(HAS(window.mark, i) == mark);
        CHECK(HAS(window.han, i) == han);
        CHECK(HAS(window.caseless, i) == caseless);
        CHECK(HAS(window.unknown, i) == (byte >= 0xC0 && !mark && !caseless));
    }
}

static void check_set_and_offsets(SimdLevel level, const uint8_t* text) {
    AsciiSet set;
    for (size_t row = 0; row < sizeof(set.rows); row++) set.rows[row] = (uint8_t)(rand() % 4 ? rand() : 0xFF);
    uint64_t found = find_ascii(level, text, &set);
    Py_ssize_t offsets[WINDOW_SIZE];
    int count = found ? write_offsets(level, found, 1000, offsets) : 0, seen = 0;
    for (int i = 0; i < WINDOW_SIZE; i++) {
        CHECK(HAS(found, i) == (text[i] < 0x80 && HAS(set.rows[text[i] % 16], text[i] / 16)));
        if (HAS(found, i)) CHECK(offsets[seen++] == 1000 + i);
    }
    CHECK(seen == count);
}

/* Valid UTF-8: ASCII, mixed with characters from near the edges of one of the ranges that a window knows. */
static void make_text(uint8_t* text) {
    static const int edges[] = {0xE00, 0xE40, 0x4E00, 0x9F80, 0xB000, 0xD000, 0x3040};
    int edge = edges[rand() % (sizeof(edges) / sizeof(*edges))], ascii_share = rand() % 5;
    for (int size = 0; size < WINDOW_READS;) {
        int wide = (rand() % 16 ? edge : 0x4E80) - 64 + rand() % 128;
        if (rand() % 4 < ascii_share) {
            text[size++] = rand() % 0x80;
        } else {
            text[size++] = 0xE0 | wide >> 12;
            text[size++] = 0x80 | (wide >> 6 & 63);
            text[size++] = 0x80 | (wide & 63);
        }
    }
}

int main(void) {
    SimdLevel best = leantok_best_simd();
    if (!has_windows(best)) return puts("no windows"), 0;
    uint8_t text[WINDOW_READS + 2];
    for (int trial = 0; trial < 5000; trial++) {
        make_text(text);
        SimdLevel level = best == SIMD_AVX512 && trial % 2 ? SIMD_AVX2 : best;
        check_classes(level, text);
        check_set_and_offsets(level, text);
    }
    puts("agreed");
    return 0;
}
