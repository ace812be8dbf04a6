/* Ask for huge pages: a table that is read at random otherwise spends much of its time in page walks. */
#pragma once
#include <stddef.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

static inline void leantok_prefer_huge_pages(void* start, size_t size) {
#ifdef MADV_HUGEPAGE
    (void)madvise(start, size, MADV_HUGEPAGE);
#else
    (void)start, (void)size;
#endif
}
